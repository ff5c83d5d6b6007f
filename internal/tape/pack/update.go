package pack

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/evals/evals/internal/sys/atomicfile"
)

// Update replaces the document at path with what edit makes of [Read]'s result,
// or removes the file if that is nil. An error from edit changes nothing and is
// returned as it is. Shared files go with the last recording that uses them.
//
// Other updates, in any process, wait for edit, so it must not call Update
// or [Unused].
func Update(path string, edit func(doc []byte, err error) ([]byte, error)) error {
	abs, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	s := storeOf(abs)
	unlock, err := lock(cmp.Or(string(s), filepath.Dir(abs)))
	if err != nil {
		return err
	}
	defer unlock()

	old, readErr := Read(path)
	doc, err := edit(bytes.Clone(old), readErr)
	if err != nil || readErr == nil && bytes.Equal(doc, old) {
		return err
	}
	if doc == nil {
		return s.remove(abs)
	}
	root, err := parse(doc)
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	var p packer
	if s != "" {
		p.shared = map[string]string{}
	}
	if isCurrent(root) {
		if root.Raw == string(old) {
			return nil
		}
		if doc, err = p.file(root.Raw, outside); err != nil {
			return fmt.Errorf("cannot write %s: %w", path, err)
		}
	}
	return s.save(abs, doc, p.shared)
}

func (s store) remove(path string) error {
	used, _ := references(path) // what a damaged file used is left to Unused
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if s != "" {
		s.census().release(path, used)
		s.removeEmpty(filepath.Dir(path))
	}
	return nil
}

// save works in an order in which a killed process leaves no dangling reference.
func (s store) save(path string, data []byte, shared map[string]string) error {
	if s == "" {
		return atomicfile.Write(path, data)
	}
	c := s.census()
	dropped, _ := references(path)
	for sum, value := range shared {
		if err := c.claim(path, sum, value, !dropped[sum]); err != nil {
			return err
		}
		delete(dropped, sum)
	}
	if err := atomicfile.Write(path, data); err != nil {
		return err
	}
	c.release(path, dropped)
	return nil
}
