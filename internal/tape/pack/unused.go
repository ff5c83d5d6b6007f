package pack

import (
	"errors"
	"io/fs"
	"path/filepath"
	"regexp"

	"github.com/tidwall/gjson"

	"github.com/evals/evals/internal/text/lazyregexp"
)

// errUnknown means that there is no telling which shared files are in use.
var errUnknown = errors.New("damaged, or of a newer version")

// Unused lists the shared files of dir, a .recordings folder, that no recording
// uses other than those for which gone is true. It lists none if a recording
// that stays is damaged or of a newer version. Every path starts with dir.
//
// It holds the lock of [Update], so gone must not call that.
func Unused(dir string, gone func(path string) bool) ([]string, error) {
	unlock, err := lock(dir) // an update writes shared files before their user
	if err != nil {
		return nil, err
	}
	defer unlock()

	s := store(dir)
	sums, err := s.list()
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	users, err := s.findUsers(gone)
	if errors.Is(err, errUnknown) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var unused []string
	for _, sum := range sums {
		if users[sum] == nil {
			unused = append(unused, s.path(sum))
		}
	}
	return unused, nil
}

type set map[string]bool

// findUsers maps each digest to the recordings that use it.
func (s store) findUsers(skip func(path string) bool) (map[string]set, error) {
	users := map[string]set{}
	// With the separator, a store that is a symbolic link is followed.
	return users, filepath.WalkDir(string(s)+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		isJSON := filepath.Ext(path) == ".json"
		switch {
		case err != nil || entry.IsDir():
			return err
		case !isJSON && entry.Type()&fs.ModeSymlink != 0:
			return errUnknown // it may be a folder of recordings
		case !isJSON, filepath.Dir(path) == s.shared() && digestIn(path) != "", skip != nil && skip(path):
			return nil
		}
		sums, err := references(path)
		for sum := range sums {
			addUser(users, sum, path)
		}
		return err
	})
}

func addUser(users map[string]set, sum, path string) {
	if users[sum] == nil {
		users[sum] = set{}
	}
	users[sum][path] = true
}

// reference matches in compact JSON. A string cannot hold a bare quote, and a
// key of the document would have gained a "$".
var reference = lazyregexp.New(regexp.QuoteMeta("{"+sharedKey) + `:"(\w+)"`)

// references returns the digests that the recording at path uses, if it exists.
func references(path string) (set, error) {
	data, err := ReadFile(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case errors.Is(err, ErrTooLarge):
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
