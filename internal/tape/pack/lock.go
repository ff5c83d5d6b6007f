package pack

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/gofrs/flock"

	"github.com/evals/evals/internal/text/digest"
)

// mutexes queue goroutines, each of which would hold a thread while it waited
// for the file.
var mutexes sync.Map // lock file's name to *sync.Mutex

// lock excludes other writers of a folder, under any of its names, provided
// that they have the same user and temporary folder.
func lock(dir string) (unlock func(), err error) {
	if dir, err = filepath.Abs(dir); err != nil {
		return nil, err
	}
	// A lock file cannot be removed safely, so all folders share 256 of them.
	name := fmt.Sprintf("evals-%d-%s.lock", os.Getuid(), digest.Of(strings.ToLower(resolve(dir)))[:2])
	entry, _ := mutexes.LoadOrStore(name, new(sync.Mutex))
	mutex := entry.(*sync.Mutex)
	mutex.Lock()
	file := flock.New(filepath.Join(os.TempDir(), name))
	if err := file.Lock(); err != nil {
		mutex.Unlock()
		return nil, fmt.Errorf("cannot lock %s: %w", dir, err)
	}
	return func() {
		_ = file.Unlock() // exiting releases it too
		mutex.Unlock()
	}, nil
}

// resolve follows symbolic links in as much of path as exists.
func resolve(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if dir := filepath.Dir(path); dir != path {
		return filepath.Join(resolve(dir), filepath.Base(path))
	}
	return path
}
