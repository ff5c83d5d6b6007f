// Package opener opens the files that a promptfoo config names, each only once.
package opener

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"github.com/evals/evals/internal/load/source"
	"github.com/evals/evals/internal/sys/private"
	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/text/textfile"
)

// An Opener refuses private files, since their text would reach a model or a
// report. It may be used concurrently.
type Opener struct {
	Config *source.File

	private *private.Rule
	mu      sync.Mutex
	opened  map[[2]string]result
}

type result struct {
	file *source.File
	err  error
}

// New returns the opener for a config.
func New(config *source.File) *Opener {
	return &Opener{Config: config, private: private.New(config.Catalog.Root), opened: map[[2]string]result{}}
}

// Open opens name from the config's folder.
func (o *Opener) Open(name string) (*source.File, error) {
	return o.OpenIn(path.Dir(o.Config.Path), name)
}

// OpenIn opens name from dir, a path in the catalog.
func (o *Opener) OpenIn(dir, name string) (*source.File, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	r, ok := o.opened[[2]string{dir, name}]
	if !ok {
		r.file, r.err = o.read(o.Config.Catalog.Abs(dir), name)
		o.opened[[2]string{dir, name}] = r
	}
	return r.file, r.err
}

func (o *Opener) read(dir, name string) (*source.File, error) {
	tree, quoted := o.Config.Catalog, plain.Quote(name, 200)
	if _, err := os.Stat(filepath.Join(dir, filepath.FromSlash(strings.ReplaceAll(name, `\`, "/")))); os.IsNotExist(err) && !source.IsAbsolute(name) {
		return nil, fmt.Errorf("there is no file %s; add it, or correct the path", quoted)
	}
	found, err := o.Config.Locate("file", name, []string{dir})
	if err != nil {
		return nil, err
	}
	if is, err := o.private.Under(tree.Root)(tree.Abs(found)); err != nil {
		return nil, err
	} else if is {
		return nil, fmt.Errorf("the file %s is ignored by git or named like a secret, and so is never read into a case", quoted)
	}
	file, err := o.Config.Open(found)
	if err != nil {
		return nil, fmt.Errorf("cannot read the file %s: %s", quoted, textfile.Cause(err))
	}
	return file, nil
}
