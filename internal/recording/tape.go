package recording

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"sync"

	"github.com/evals/evals/internal/sys/atomicfile"
	"github.com/evals/evals/internal/text/textfile"
)

// A Mode says what a [Tape] does.
type Mode int

// The modes.
const (
	Off           Mode = iota // neither replay nor save
	Replay                    // replay, and save nothing
	RecordMissing             // replay what is fresh, and save the rest
	RecordAll                 // replay nothing, and save everything
)

// A Tape is the recording of one case. Its file is opened when first needed.
type Tape struct {
	Mode     Mode
	Dir      string // the folder that EvalFile is relative to
	EvalFile string
	Key      string // names the case within EvalFile
	DryRun   bool   // saves nothing, whatever the mode
	Shelf    *Shelf

	mu      sync.Mutex
	opened  bool
	err     error
	found   map[string]Take // as the file was when opened
	stored  map[string]Take
	renewed map[string]bool // under RecordAll, the takes that have been started afresh
}

var errNewer = errors.New("upgrade evaltest to read it")

// Saves reports whether new answers are stored.
func (t *Tape) Saves() bool { return !t.DryRun && (t.Mode == RecordMissing || t.Mode == RecordAll) }

func (t *Tape) path() string {
	return Path(filepath.Join(t.Dir, filepath.FromSlash(t.EvalFile)), t.Key)
}

// Find returns the take of that name, which may be empty, and whether the case
// has a recording at all.
func (t *Tape) Find(name string) (take Take, exists bool, err error) {
	if t.Mode == Off {
		return Take{}, false, nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if err := t.open(); err != nil || t.Mode == RecordAll {
		return Take{}, false, err
	}
	return t.stored[name], len(t.stored) > 0, nil
}

// MaySave says why a new answer would be lost, so that none is paid for.
func (t *Tape) MaySave() error {
	if !t.Saves() {
		return nil
	}
	return t.Shelf.ready(filepath.Dir(t.path()))
}

// Update changes the take of that name and saves the file at once, so that an
// interrupted run keeps what it paid for.
func (t *Tape) Update(name string, change func(*Take)) error {
	if !t.Saves() {
		return nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if err := t.open(); err != nil {
		return err
	}
	take := t.stored[name]
	if t.Mode == RecordAll && !t.renewed[name] {
		take, t.renewed[name] = Take{}, true
	}
	change(&take)
	t.stored[name] = take
	return t.write()
}

// Revert undoes the updates to the take of that name.
func (t *Tape) Revert(name string) error {
	if !t.Saves() {
		return nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.stored, name)
	if take, ok := t.found[name]; ok {
		t.stored[name] = take
	}
	if len(t.stored) == 0 {
		return os.Remove(t.path())
	}
	return t.write()
}

func (t *Tape) write() error {
	data, err := encode(file{version, filepath.Base(t.EvalFile), t.Key, t.stored})
	if err != nil {
		return err
	}
	if err = atomicfile.Write(t.path(), data); err != nil {
		t.Shelf.failed.CompareAndSwap(nil, &err)
	}
	return err
}

func (t *Tape) open() error {
	if t.opened {
		return t.err
	}
	t.opened, t.stored, t.renewed = true, map[string]Take{}, map[string]bool{}
	path := t.path()
	takes, err := read(path)
	name := Folder + "/" + filepath.Base(path)
	switch {
	case err == nil:
		t.found, t.stored = takes, maps.Clone(takes)
	case errors.Is(err, fs.ErrNotExist):
	case errors.Is(err, errNewer):
		t.err = fmt.Errorf("the recording %s %w", name, err)
	case t.Mode != RecordAll:
		t.err = fmt.Errorf("the recording %s is damaged (%w); restore it, or delete it and record the case again", name, err)
	}
	return t.err
}

func read(path string) (map[string]Take, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return decode(data)
}

func decode(data []byte) (map[string]Take, error) {
	var f file
	err := json.Unmarshal([]byte(textfile.Decode(data)), &f)
	switch {
	case f.Version > version: // set even where a later field did not fit
		return nil, fmt.Errorf("has format version %d, and this release reads up to %d; %w", f.Version, version, errNewer)
	case err != nil:
		return nil, err
	case f.Version < 1:
		return nil, errors.New("it has no version")
	case len(f.Takes) == 0:
		return nil, errors.New("it has no takes")
	}
	for name, take := range f.Takes {
		if take.Run != nil && len(take.Run.Turns) == 0 {
			return nil, fmt.Errorf("%q has no turns", name)
		}
	}
	return f.Takes, nil
}
