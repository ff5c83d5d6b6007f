package tape

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/evals/evals/internal/tape/pack"
	"github.com/evals/evals/internal/text/digest"
	"github.com/evals/evals/internal/text/jsonenc"
)

// JournalExt ends the name of a file that holds a trial's answers, one a line,
// from when they are paid for until the trial is saved. If the process is
// killed, the next run that records takes them up.
const JournalExt = ".partial"

type journalLine struct {
	Now time.Time `json:"now,omitzero"`
	*answer
}

func (t *Trial) journalPath() string {
	id := t.identity()
	sum := digest.Of(id.Package, id.Test, id.Variant, strconv.Itoa(id.Trial))
	return strings.TrimSuffix(t.recording.path(), ".json") + "." + sum[:8] + JournalExt
}

func (t *Trial) journal(e *entry) error {
	// Only the trial's end can say whether the replay of a masked answer must fail.
	if !t.saves() || !e.answered() || e.heldKey {
		return nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	line, err := jsonenc.Marshal(journalLine{t.now, &e.answer}, "")
	if err == nil {
		t.journaled = true
		err = appendLine(t.journalPath(), bytes.TrimSpace(line))
	}
	return t.recording.Store.noteFailure(err)
}

func appendLine(path string, line []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	_, err = f.Write(append([]byte("\n"), line...)) // a line that was cut short must not run into this one
	return errors.Join(err, f.Close())
}

func readJournal(t *Trial) []*run {
	data, err := pack.ReadFile(t.journalPath())
	if errors.Is(err, pack.ErrTooLarge) { // no recording could hold it, and what is added would be lost too
		_ = os.Remove(t.journalPath())
	}
	if err != nil {
		return nil
	}
	t.journaled = true
	r := &run{identity: t.identity(), Incomplete: true}
	for text := range bytes.Lines(data) {
		if line := (journalLine{answer: &answer{}}); json.Unmarshal(text, &line) == nil {
			r.Now, r.Answers = line.Now, append(r.Answers, line.answer)
		}
	}
	return []*run{r}
}

func (t *Trial) removeJournal() error {
	if !t.journaled {
		return nil
	}
	if err := os.Remove(t.journalPath()); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	_ = os.Remove(filepath.Dir(t.journalPath())) // only if that left it empty
	return nil
}
