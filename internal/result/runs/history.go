package runs

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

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

	file, err := os.OpenFile(filepath.Join(resultsDir, HistoryFile), os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o666)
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

// ReadHistory returns the entries in the file at path, which need not exist. A
// line that cannot be read costs only itself, and is named in the warning.
func ReadHistory(path string) (entries []Entry, warning string, err error) {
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
