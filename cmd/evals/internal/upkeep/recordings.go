package upkeep

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evals/evals/discover"
	"github.com/evals/evals/internal/project/config"
	"github.com/evals/evals/internal/sys/repo"
	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/tape/pack"
	"github.com/evals/evals/internal/text/plain"
)

// A fate says why a recording goes, or why it is spared though it may be unused.
// It is zero for one that is in use.
type fate struct {
	goes bool
	why  string
}

func goes(why string) fate { return fate{true, why} }

func spared(format string, args ...any) fate { return fate{why: fmt.Sprintf(format, args...)} }

// A folder is what one [tape.Recordings] holds.
type folder struct {
	dir                          string // the one above it
	recordings, journals, shared []string
}

// addRecordings plans the removal of what is surely unused, and of what the
// retired gave. It was all paid for, so any doubt spares it.
func (pr *Pruning) addRecordings(c *discover.Catalog, scope string, stripped map[*discover.Suite]bool, retired Retired) error {
	usages := map[string]evalFiles{}
	for _, suite := range c.Suites {
		dir, name := filepath.Split(c.Abs(suite.Path))
		if dir = filepath.Clean(dir); usages[dir] == nil {
			usages[dir] = evalFiles{}
		}
		usages[dir][name] = usageOf(suite, dir, stripped[suite])
	}
	for _, f := range foldersIn(scope) {
		if err := pr.addFolder(f, usages[f.dir].withLabels(f.dir), retired); err != nil {
			return err
		}
	}
	return nil
}

func (pr *Pruning) addFolder(f *folder, files evalFiles, retired Retired) error {
	if err := checkRetired(f.dir, retired.Variants); err != nil {
		return err
	}
	headers := map[string]tape.Header{}
	for _, file := range f.recordings {
		if h, ours := tape.ReadHeader(file); ours {
			headers[file] = h
		}
	}
	recorded := slices.Collect(maps.Values(headers))
	tests, thinner := newGoTests(f.dir, recorded), &tape.Thinner{Dir: f.dir, Models: retired.Models, Variants: retired.Variants}
	after := map[string][]byte{} // of each recording that changes; nil if it goes
	for _, file := range f.recordings {
		h, ours := headers[file]
		var its fate
		switch {
		case !ours:
			pr.spare(file, "it is not a recording that this release can read")
			continue
		case h.Test != "":
			its = tests.fateOf(h)
		default:
			its = files.fateOf(file, h, recorded)
		}
		var err error
		if its.goes {
			after[file], err = nil, errors.Join(pr.add(file, its.why, nil), pr.addJournals(f, file))
		} else {
			pr.spare(file, its.why)
			err = pr.thin(thinner, file, after)
		}
		if err != nil {
			return err
		}
	}
	for _, journal := range f.journals {
		if !slices.Contains(f.recordings, recordingOf(journal)) { // it has no header to say whose it is
			pr.spare(journal, "it holds the answers of a run that was cut short, which the next record run takes up; delete it if its case is gone")
		}
	}
	return pr.addShared(f, after)
}

// checkRetired refuses a variant that the settings of dir still have.
func checkRetired(dir string, variants []string) error {
	if len(variants) == 0 {
		return nil
	}
	settings, err := config.Load(dir)
	if err != nil {
		return fmt.Errorf("cannot tell which variants are in use: %w", err)
	}
	for _, name := range variants {
		if _, live := settings.Variants[name]; live {
			return fmt.Errorf("the settings still have the variant %q: take it out of them first", name)
		}
	}
	return nil
}

// thin plans what goes from a recording that stays, and notes the result in after.
//
// A retired model is matched exactly, as asked for or as reported. Its runs go with
// their verdicts, unless another model did part of the work; a retired judge's
// verdicts go alone. A run whose test is gone goes only if another has the same
// answers.
func (pr *Pruning) thin(thinner *tape.Thinner, file string, after map[string][]byte) error {
	th, err := thinner.Thin(file)
	if err != nil {
		if len(thinner.Models)+len(thinner.Variants) > 0 { // otherwise it is for a run to report
			pr.spare(file, "its runs cannot be read: "+err.Error())
		}
		return nil
	}
	for _, test := range th.Spared {
		pr.spare(file, test+" is gone, but under another name it would still replay its runs; a record run takes them over, and --model drops them")
	}
	for _, name := range slices.Compact(th.Named) {
		pr.spare(file, fmt.Sprintf("its test's package still spells %q, so that variant may be in use", name))
	}
	var reasons []string
	if th.Retired > 0 {
		reasons = append(reasons, fmt.Sprintf("it has %s of the variant %s", plain.Count(th.Retired, "run"), strings.Join(thinner.Variants, " or ")))
	}
	if th.Answers > 0 {
		reasons = append(reasons, fmt.Sprintf("it has %s from %s", plain.Count(th.Answers, "answer"), strings.Join(thinner.Models, " or ")))
	}
	if th.Copies > 0 {
		reasons = append(reasons, fmt.Sprintf("it has %s whose test is gone, and whose answers another run holds", plain.Count(th.Copies, "run")))
	}
	if len(reasons) == 0 {
		return nil
	}
	after[file] = th.Doc
	return pr.add(file, strings.Join(reasons, "; "), th.Doc)
}

// addJournals plans the removal of the journals of a recording whose case is gone.
func (pr *Pruning) addJournals(f *folder, recording string) (err error) {
	for _, journal := range f.journals {
		if recordingOf(journal) == recording {
			err = errors.Join(err, pr.add(journal, "its recording goes", nil))
		}
	}
	return err
}

func recordingOf(journal string) string {
	trial := strings.TrimSuffix(journal, tape.JournalExt)
	return strings.TrimSuffix(trial, filepath.Ext(trial)) + ".json"
}

// add plans to give file the document doc, or to delete it if that is nil.
func (pr *Pruning) add(file, reason string, doc []byte) error {
	if info, err := os.Stat(file); err == nil && info.Size() > pack.MaxSize {
		pr.spare(file, fmt.Sprintf("%s, but it is %v and so damaged; delete it by hand", reason, pack.ErrTooLarge))
		return nil
	}
	before, err := os.ReadFile(file)
	e := Edit{Path: repo.Rel(pr.project.Catalog.Dir, file), Action: Rewrite, Reason: reason, before: before, after: doc}
	if doc == nil {
		e.Action = Delete
	}
	pr.Edits = append(pr.Edits, e)
	return err
}

func (pr *Pruning) spare(file, why string) {
	if why != "" {
		pr.Spared = append(pr.Spared, repo.Rel(pr.project.Catalog.Dir, file)+": "+why)
	}
}

// foldersIn follows no link.
func foldersIn(scope string) (folders []*folder) {
	byDir := map[string]*folder{}
	at := func(recordings string) *folder {
		dir := filepath.Dir(recordings)
		if byDir[dir] == nil {
			byDir[dir] = &folder{dir: dir}
			folders = append(folders, byDir[dir])
		}
		return byDir[dir]
	}
	// What cannot be read is not deleted, so there is no error to return.
	_ = filepath.WalkDir(scope+string(filepath.Separator), func(file string, entry fs.DirEntry, err error) error {
		switch dir := filepath.Dir(file); {
		case err != nil, entry.IsDir() && slices.Contains([]string{".git", "node_modules", "vendor"}, entry.Name()):
			return fs.SkipDir
		case !entry.Type().IsRegular():
		case pack.IsShared(file):
			f := at(filepath.Dir(dir))
			f.shared = append(f.shared, file)
		case filepath.Base(dir) != tape.Recordings:
		case filepath.Ext(file) == ".json":
			f := at(dir)
			f.recordings = append(f.recordings, file)
		case filepath.Ext(file) == tape.JournalExt:
			f := at(dir)
			f.journals = append(f.journals, file)
		}
		return nil
	})
	return folders
}
