// Package custom admits what the host's code gives, a reader's suites or cases
// built in Go, by the rules that the built-in formats follow.
package custom

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"sync"

	"github.com/evals/evals/internal/load/native"
	"github.com/evals/evals/internal/load/source"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/sys/repo"
	"github.com/evals/evals/internal/text/plain"
)

// A Reader is a discover.Reader, which describes the methods.
type Reader interface {
	Recognize(path string) bool
	Read(file *File) ([]spec.Suite, error)
}

// ErrSkipFile leaves a file to the next reader.
var ErrSkipFile = errors.New("the file is not in this reader's format")

// Adapt makes one of the loader's readers of the host's. Each call holds lock.
func Adapt(reader Reader, tree source.Tree, checks *native.Checks, lock sync.Locker) source.Reader {
	return &adapter{reader: reader, tree: tree, checks: checks, lock: lock, panics: map[string]error{}}
}

type adapter struct {
	reader Reader
	tree   source.Tree
	checks *native.Checks

	lock   sync.Locker
	panics map[string]error // those of Recognize by file, kept for Read to report
}

func (a *adapter) Recognize(at source.Location) source.Likelihood {
	a.lock.Lock()
	defer a.lock.Unlock()
	file, claimed := path.Join(at.Dir, at.Name), true
	err := recovered(func() error {
		claimed = a.reader.Recognize(a.fromRoot(file))
		return nil
	})
	if err != nil {
		a.panics[file] = err
	}
	if !claimed {
		return source.Unrecognized
	}
	return source.Certain
}

func (a *adapter) Read(file *source.File) source.Result {
	read, err := a.call(file)
	switch {
	case errors.Is(err, ErrSkipFile):
		return source.Result{}
	case err == nil && len(read) == 0:
		err = errors.New("no suite was returned; return discover.ErrSkipFile for a file that holds no evals")
	}
	if err != nil {
		read = []spec.Suite{{Problems: []spec.Problem{file.Errorf(1, "the reader %T: %s", a.reader, plain.Line(err.Error()))}}}
	}
	var result source.Result
	v := newValidator() // one for the file, since its suites share their recordings
	for _, suite := range read {
		adopt(file, &suite)
		v.suite(&suite)
		result.Suites = append(result.Suites, &suite)
	}
	return result
}

// call runs the host's Read. The lock must be free before an owner is looked
// for, since that may walk the repository and call Recognize.
func (a *adapter) call(file *source.File) (suites []spec.Suite, err error) {
	a.lock.Lock()
	defer a.lock.Unlock()
	if err := a.panics[file.Path]; err != nil {
		return nil, err
	}
	given := &File{
		Path: a.fromRoot(file.Path), Dir: a.tree.FolderOf(file.Path), Data: slices.Clone(file.Data), Text: file.Text,
		decoder: native.NewDecoder(file, a.checks),
	}
	err = recovered(func() (err error) {
		suites, err = a.reader.Read(given)
		return err
	})
	return detached(suites), err
}

// fromRoot gives a file the same path whichever folder is being loaded.
func (a *adapter) fromRoot(file string) string { return repo.Rel(a.tree.Root, a.tree.Abs(file)) }

func recovered(call func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	return call()
}

// detached copies the lists that the loader changes, since a reader may share
// one between cases, or use it again for its next file.
func detached(suites []spec.Suite) []spec.Suite {
	suites = slices.Clone(suites)
	for i := range suites {
		suite := &suites[i]
		suite.Cases, suite.Problems = slices.Clone(suite.Cases), slices.Clone(suite.Problems)
		for j := range suite.Cases {
			c := &suite.Cases[j]
			c.Fixtures, c.Problems = slices.Clone(c.Fixtures), slices.Clone(c.Problems)
			c.Checks, c.Criteria = slices.Clone(c.Checks), slices.Clone(c.Criteria)
		}
	}
	return suites
}
