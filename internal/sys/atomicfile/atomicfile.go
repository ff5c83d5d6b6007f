// Package atomicfile replaces files whole or not at all.
package atomicfile

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// TempPattern matches the file that a killed [Write] can leave behind.
const TempPattern = ".evals-*.tmp"

// Write puts data at path, making its folder if need be. A file that is there
// already keeps its permissions.
func Write(path string, data []byte) error {
	if err := write(path, data); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, causeOf(err))
	}
	return nil
}

// causeOf drops the temporary name, which would only puzzle a reader.
func causeOf(err error) error { return cmp.Or(errors.Unwrap(err), err) }

// Probe says why nothing can be written in dir, which must exist, if that is so.
func Probe(dir string) error {
	temp, err := os.CreateTemp(dir, TempPattern)
	if err == nil {
		defer os.Remove(temp.Name())
		_, err = temp.WriteString("\n")
		err = cmp.Or(err, temp.Close())
	}
	if err != nil {
		return fmt.Errorf("cannot write in %s: %w", dir, causeOf(err))
	}
	return nil
}

// Sweep removes what killed writes have left in dir. It spares a file that is
// new enough to be another process's write.
func Sweep(dir string) {
	names, _ := fs.Glob(os.DirFS(dir), TempPattern) // the pattern is valid
	for _, name := range names {
		path := filepath.Join(dir, name)
		if info, err := os.Lstat(path); err == nil && time.Since(info.ModTime()) > time.Minute {
			_ = os.Remove(path) // it does no harm where it is
		}
	}
}

func write(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	mode := fs.FileMode(0o644)
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
	}
	temp, err := os.CreateTemp(filepath.Dir(path), TempPattern)
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	_, err = temp.Write(data)
	if err := cmp.Or(err, temp.Sync(), temp.Close(), os.Chmod(temp.Name(), mode)); err != nil {
		return err
	}
	return os.Rename(temp.Name(), path)
}
