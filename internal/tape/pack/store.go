package pack

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/evals/evals/internal/sys/atomicfile"
	"github.com/evals/evals/internal/text/digest"
)

const (
	rootFolder   = ".recordings"
	sharedFolder = ".shared"
)

// store is the path of a .recordings folder. It is empty for a recording that
// a walk of one would not find, which then shares nothing.
type store string

func storeOf(path string) store {
	dir, _ := filepath.Abs(path) // if it fails, so does opening path
	for filepath.Ext(path) == ".json" && dir != filepath.Dir(dir) {
		if dir = filepath.Dir(dir); filepath.Base(dir) == rootFolder {
			return store(dir)
		}
	}
	return ""
}

// IsShared reports whether path names a shared file, and so no recording.
func IsShared(path string) bool {
	dir := filepath.Dir(path)
	return filepath.Base(dir) == sharedFolder && filepath.Base(filepath.Dir(dir)) == rootFolder && digestIn(path) != ""
}

// digestIn returns the digest that a file is named for, if any.
func digestIn(path string) string {
	if sum, ok := strings.CutSuffix(filepath.Base(path), ".json"); ok && isDigest(sum) {
		return sum
	}
	return ""
}

func isDigest(s string) bool { return len(s) == 16 && strings.Trim(s, "0123456789abcdef") == "" }

func (s store) shared() string { return filepath.Join(string(s), sharedFolder) }

func (s store) path(sum string) string { return filepath.Join(s.shared(), sum+".json") }

// read returns a shared value as compact JSON.
func (s store) read(sum string) (string, error) {
	data, err := ReadFile(s.path(sum))
	if errors.Is(err, os.ErrNotExist) {
		return "", fmt.Errorf("%s is missing", s.path(sum))
	} else if err != nil {
		return "", err
	}
	var u unpacker
	if root, err := parse(data); err != nil || u.value(root, inline, nil) != nil || digest.Of(string(u.out)) != sum {
		return "", fmt.Errorf("%s is damaged", s.path(sum))
	}
	return string(u.out), nil
}

// removeEmpty removes dir and the folders above it, the store's included,
// until one is not empty.
func (s store) removeEmpty(dir string) {
	for ; len(dir) >= len(s); dir = filepath.Dir(dir) {
		// Remove would unlink a symbolic link to a folder that is in use.
		if info, err := os.Lstat(dir); err != nil || !info.IsDir() || os.Remove(dir) != nil {
			return
		}
	}
}

// write makes sure that value has its shared file.
func (s store) write(sum, value string) error {
	if _, err := s.read(sum); err == nil {
		return nil
	}
	data, err := new(packer).file(value, inline)
	if err != nil {
		return err
	}
	return atomicfile.Write(s.path(sum), data)
}

// list returns the digests of the shared files.
func (s store) list() ([]string, error) {
	entries, err := os.ReadDir(s.shared())
	var sums []string
	for _, entry := range entries {
		if sum := digestIn(entry.Name()); sum != "" {
			sums = append(sums, sum)
		}
	}
	return sums, err
}
