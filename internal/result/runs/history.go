package runs

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"

	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/result/stored"
	"github.com/evals/evals/internal/text/plain"
)

func appendHistory(resultsDir string, entry Entry) error {
	line, err := stored.Line(entry)
	if err != nil {
		return err
	}
	// The lock has a file of its own, since Windows bars writes to a locked one.
	lock := flock.New(filepath.Join(resultsDir, lockFile), flock.SetPermissions(0o666))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()

	file, err := os.OpenFile(filepath.Join(resultsDir, historyFile), os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	if endsMidLine(file) {
		line = append([]byte("\n"), line...)
	}
	_, err = file.Write(line)
	return errors.Join(err, file.Close())
}

// endsMidLine reports whether a writer was killed before it ended its line.
func endsMidLine(file *os.File) bool {
	info, err := file.Stat()
	if err != nil || info.Size() == 0 {
		return false
	}
	var last [1]byte
	_, err = file.ReadAt(last[:], info.Size()-1)
	return err != nil || last[0] != '\n'
}

// readHistory returns the entries in the file at path, which need not exist. A
// line that cannot be read costs only itself, and is named in the warning.
func readHistory(path string) (entries []Entry, warning string, err error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, "", nil
	} else if err != nil {
		return nil, "", err
	}
	var unread []int
	for i, line := range bytes.Split(data, []byte("\n")) {
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		var entry Entry
		switch err := stored.Decode(fmt.Sprintf("%s:%d", path, i+1), line, "history", historyVersion, &entry); {
		case errors.Is(err, stored.ErrNewer):
			return nil, "", err
		case err != nil || entry.ID == "":
			unread = append(unread, i+1)
		default:
			entries = append(entries, entry)
		}
	}
	if len(unread) > 0 {
		warning = fmt.Sprintf("%s:%d: left out %s that cannot be read", path, unread[0], plain.Count(len(unread), "line"))
	}
	return entries, warning, nil
}

// History returns the entries of a folder and test, oldest first, with the shards
// of each run added up. Single tasks from the command line are left out.
func (s *Store) History(id result.Identity) []Entry {
	var history []Entry
	for _, set := range slices.Backward(intoSets(s.records)) {
		if set[0].Identity == id && !set[0].AdHoc {
			history = append(history, addUp(set))
		}
	}
	return history
}

// Identities returns those that have a history, in order.
func (s *Store) Identities() []result.Identity {
	var ids []result.Identity
	for _, r := range s.records {
		if isEvalRun(r) {
			ids = append(ids, r.Identity)
		}
	}
	slices.SortFunc(ids, result.Identity.Compare)
	return slices.Compact(ids)
}

// Retired reports whether id's reports have all been deleted while its folder
// has others, as after a test is renamed.
func (s *Store) Retired(id result.Identity) bool {
	kept := slices.DeleteFunc(slices.Clone(s.records), func(r *record) bool { return r.path == "" || r.AdHoc || r.Dir != id.Dir })
	return len(kept) > 0 && !slices.ContainsFunc(kept, func(r *record) bool { return r.Test == id.Test })
}

func addUp(set []*record) Entry {
	sum := set[0].Entry
	sum.Shard, sum.Groups, sum.Partial = 0, nil, whyPartial(set)
	for _, r := range set {
		sum.Dirty = sum.Dirty || r.Dirty
		for _, group := range r.Groups {
			sum.add(group)
		}
	}
	slices.SortFunc(sum.Groups, func(a, b Group) int { return cmp.Compare(a.Name, b.Name) })
	return sum
}
