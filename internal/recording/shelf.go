package recording

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"
	"sync/atomic"

	"github.com/evals/evals/internal/sys/atomicfile"
)

// A Shelf is what the tapes of one run share: whether they can be written.
type Shelf struct {
	folders sync.Map              // of func() error, by path
	failed  atomic.Pointer[error] // the first failure to save
}

// ready says why an answer could not be saved in dir. Each folder is tried once.
func (s *Shelf) ready(dir string) error {
	if err := s.failed.Load(); err != nil {
		return fmt.Errorf("nothing more is paid for, because a recording could not be saved: %w", *err)
	}
	try, _ := s.folders.LoadOrStore(dir, sync.OnceValue(func() error { return prepare(dir) }))
	if err := try.(func() error)(); err != nil {
		return fmt.Errorf("nothing is paid for that cannot be recorded: %w", err)
	}
	return nil
}

func prepare(dir string) error {
	switch err := os.Mkdir(dir, 0o777); {
	case err == nil:
		defer os.Remove(dir) // the run may have nothing to put in it
	case !errors.Is(err, fs.ErrExist):
		return fmt.Errorf("cannot make %s: %w", dir, errors.Unwrap(err))
	}
	atomicfile.Sweep(dir)
	// Another shard's process may have made the folder, and just removed it again.
	if err := atomicfile.Probe(dir); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
