package runs

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/evals/evals/internal/stored"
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
