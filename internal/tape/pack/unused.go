package pack

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"github.com/tidwall/gjson"
)

// errUnknown means that there is no telling which shared files are in use.
var errUnknown = errors.New("damaged, or of a newer version")

// Unused lists the shared files of dir, a .recordings folder, that no recording
// uses other than those for which gone is true. It lists none if a recording
// that stays is damaged or of a newer version. Every path starts with dir.
func Unused(dir string, gone func(path string) bool) ([]string, error) {
	s := store(dir)
	entries, err := os.ReadDir(s.shared())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	used := set{}
	err = s.walk(func(path string) error {
		if gone != nil && gone(path) {
			return nil
		}
		sums, err := references(path)
		for sum := range sums {
			used[sum] = true
		}
		return err
	})
	if errors.Is(err, errUnknown) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var unused []string
	for _, entry := range entries {
		if sum := digestIn(entry.Name()); sum != "" && !used[sum] {
			unused = append(unused, s.path(sum))
		}
	}
	return unused, nil
}

type set map[string]bool

// walk visits each recording.
func (s store) walk(visit func(path string) error) error {
	// With the separator, a store that is a symbolic link is followed.
	return filepath.WalkDir(string(s)+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || entry.IsDir():
			return err
		case filepath.Dir(path) == s.shared() && digestIn(path) != "":
			return nil
		case filepath.Ext(path) == ".json":
			return visit(path)
		case entry.Type()&fs.ModeSymlink != 0:
			return errUnknown // it may be a folder of recordings
		}
		return nil
	})
}

// reference matches in compact JSON. A string cannot hold a bare quote, and a
// key of the document would have gained a "$".
var reference = regexp.MustCompile(regexp.QuoteMeta("{"+sharedKey) + `:"(\w+)"`)

// references returns the digests that the recording at path uses, if it exists.
func references(path string) (set, error) {
	data, err := readFile(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case errors.Is(err, errTooLarge):
		return nil, errUnknown
	case err != nil:
		return nil, err
	}
	root, err := parse(data)
	if err != nil {
		return nil, errUnknown
	}
	if v := root.Get("version"); v.Type != gjson.Number || v.Num > version {
		return nil, errUnknown
	}
	if !isCurrent(root) {
		return nil, nil
	}
	sums := set{}
	for _, match := range reference.FindAllStringSubmatch(root.Raw, -1) {
		sums[match[1]] = true
	}
	return sums, nil
}
