// Package runs keeps results on disk. A results folder holds a folder for each
// run, with its report and files, and a history with a line for each run.
package runs

import (
	"crypto/rand"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/result/stored"
	"github.com/evals/evals/internal/sys/atomicfile"
	"github.com/evals/evals/internal/text/lazyregexp"
)

// DefaultFolder is the results folder inside a folder of evals.
const DefaultFolder = ".results"

// Folder returns the default results folder for the runs of dir. Cases written
// in Go keep theirs under the package's testdata.
func Folder(dir string, inGo bool) string {
	if inGo {
		dir = filepath.Join(dir, "testdata")
	}
	return filepath.Join(dir, DefaultFolder)
}

// The files of a results folder.
const (
	ReportFile  = "report.json"
	HistoryFile = "history.jsonl"
	lockFile    = ".history.lock"
	ignoreFile  = ".gitignore"
)

// IDPattern matches the id of a run, which names its folder.
// An id sorts by time. Its random part keeps apart the runs of one second, even
// those from different machines.
var IDPattern = lazyregexp.New(`^\d{8}T\d{6}Z-[0-9a-f]{8}$`)

func newID(run *result.Run) string {
	var random [4]byte
	_, _ = rand.Read(random[:]) // it never fails
	return fmt.Sprintf("%s-%x", IDPrefix(run.Started), random)
}

// IDPrefix returns how the id of a run that started at t begins.
func IDPrefix(t time.Time) string { return t.UTC().Format("20060102T150405Z") }

// Save stores run in a new folder inside resultsDir, sets its ID, and adds it
// to the history. Any number of processes may save to one place at once.
func Save(resultsDir string, run *result.Run) (folder string, err error) {
	run.Version, run.ID, run.TestKnown = result.Version, newID(run), true
	folder = filepath.Join(resultsDir, run.ID)
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return "", fmt.Errorf("cannot save the results: %w", err)
	}
	if err := hideFromGit(resultsDir, folder); err != nil {
		return "", err
	}
	saveFiles(folder, run)
	if err := stored.Write(filepath.Join(folder, ReportFile), run); err != nil {
		return "", err
	}
	if err := appendHistory(resultsDir, Summarize(run)); err != nil {
		return folder, fmt.Errorf("cannot add the run to the history: %w", err)
	}
	return folder, nil
}

// Load reads one report.
func Load(path string) (*result.Run, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var run result.Run
	if err := stored.Decode(path, data, "report", result.Version, &run); err != nil {
		return nil, err
	}
	if run.Dir == "" {
		return nil, fmt.Errorf(`%s: not a report: it has no "dir"`, path)
	}
	for i, c := range run.Cases {
		if c == nil || !c.Outcome.Valid() {
			return nil, fmt.Errorf("%s: the report is damaged: case %d has no valid outcome", path, i+1)
		}
		if c.Cause == result.Stale && c.Changed == "" { // older reports have it only in words
			_, c.Changed, _ = strings.Cut(c.Summary, "the recording is stale: ")
		}
	}
	placeFiles(filepath.Dir(path), &run)
	return &run, nil
}

// hideFromGit makes the results folder ignore itself. In a folder that others
// use too, that would hide their files, so only the run's own folder does.
func hideFromGit(resultsDir, folder string) error {
	entries, err := os.ReadDir(resultsDir)
	if err != nil {
		return fmt.Errorf("cannot save the results: %w", err)
	}
	path := filepath.Join(resultsDir, ignoreFile)
	if slices.ContainsFunc(entries, foreign) {
		path = filepath.Join(folder, ignoreFile)
	}
	if _, err := os.Lstat(path); err == nil {
		return nil
	}
	// Another process may be writing the same file, which only Windows minds.
	err = atomicfile.Write(path, []byte("*\n"))
	if _, missing := os.Stat(path); missing == nil {
		return nil
	}
	return err
}

// foreign reports whether something in a results folder is not ours.
func foreign(entry fs.DirEntry) bool {
	name := entry.Name()
	return !IDPattern.MatchString(name) && !temporary(name) && name != HistoryFile && name != lockFile && name != ignoreFile
}

func temporary(name string) bool {
	matched, _ := filepath.Match(atomicfile.TempPattern, name)
	return matched
}
