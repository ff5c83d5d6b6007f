package manifest

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"gopkg.in/yaml.v3"

	"github.com/evals/evals/internal/text/lazyregexp"
	"github.com/evals/evals/internal/text/textfile"
)

// HistoryFile is a stream of YAML documents, one [Event] each.
const HistoryFile = ".evals/manifest.history.yml"

// An Event is one command's changes. It is a stored format, like [Manifest].
type Event struct {
	Version int       `json:"version"           yaml:"version"`
	Date    time.Time `json:"date"              yaml:"date"`
	Commit  string    `json:"commit,omitempty"  yaml:"commit,omitempty"`
	Command string    `json:"command"           yaml:"command"`
	Targets []Step    `json:"targets,omitempty" yaml:"targets,omitempty"`
	Written []string  `json:"written,omitempty" yaml:"written,omitempty"`
	Deleted []string  `json:"deleted,omitempty" yaml:"deleted,omitempty"`
}

// A Step is a change to one entry of the manifest.
type Step struct {
	ID          string `json:"id"                     yaml:"id"`
	Change      Change `json:"change"                 yaml:"change"`
	ContentHash string `json:"content_hash,omitempty" yaml:"content_hash,omitempty"`
}

// Step returns d as the history records its acceptance.
func (d Delta) Step() Step {
	step := Step{ID: d.ID, Change: d.Change}
	if d.Target != nil {
		step.ContentHash = d.Target.ContentHash
	}
	return step
}

// Append adds e to the history in base. It does not read what is there, so
// nothing there can stop it.
func Append(base string, e Event) error {
	e.Version, e.Date = version, time.Now().UTC().Truncate(time.Second)
	file, err := os.OpenFile(filepath.Join(base, filepath.FromSlash(HistoryFile)), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	// The blank line ends a last line that a killed writer left open.
	_, err = file.Write(append([]byte("\n---\n"), encode(e)...))
	return errors.Join(err, file.Close())
}

var documentStart = lazyregexp.New(`(?m)^---[ \t]*$`)

// History returns the events in base, oldest first. A document that cannot be
// read costs only itself, and is named in a warning.
func History(base string) (events []Event, warnings []string, err error) {
	text, err := textfile.Read(filepath.Join(base, filepath.FromSlash(HistoryFile)))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil, nil
	}
	line := 1
	for _, document := range documentStart.Split(text, -1) {
		var e *Event
		unread := yaml.Unmarshal([]byte(document), &e)
		switch {
		case e == nil && unread == nil: // blank, or only comments
		case e != nil && e.Version > version:
			warnings = append(warnings, fmt.Sprintf("%s:%d: this document is of version %d; update evals to read it", HistoryFile, line, e.Version))
		case unread != nil || e.Version < 1 || e.Command == "":
			warnings = append(warnings, fmt.Sprintf("%s:%d: this document is damaged, and is left out", HistoryFile, line))
		default:
			events = append(events, *e)
		}
		line += strings.Count(document, "\n")
	}
	return events, warnings, err
}
