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
// Other updates, in any process, wait for edit, so it must not call Update.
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
	before, _ := references(path) // what a damaged file used is left to Unused
	if doc == nil {
		err = remove(path)
	} else {
		err = save(path, s, doc, old)
	}
	if err != nil || s == "" {
		return err
	}
	s.collect(abs, before)
	if doc == nil {
		s.removeEmpty(filepath.Dir(abs))
	}
	return nil
}

func remove(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func save(path string, s store, doc, old []byte) error {
	root, err := parse(doc)
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	if !isCurrent(root) {
		return atomicfile.Write(path, doc)
	}
	if root.Raw == string(old) {
		return nil
	}
	var p packer
	if s != "" {
		p.shared = map[string]string{}
	}
	data, err := p.file(root.Raw, outside)
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	// In this order, a killed process leaves no dangling reference.
	if err := s.write(p.shared); err != nil {
		return err
	}
	return atomicfile.Write(path, data)
}
