// Package claudeplugin reads the cases of `claude plugin eval`. Each is a folder
// with a prompt.md, a case.yaml or both, and becomes a suite of one case.
package claudeplugin

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/evals/evals/internal/load/layout"
	"github.com/evals/evals/internal/load/source"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/sys/repo"
	"github.com/evals/evals/internal/text/lazyregexp"
	"github.com/evals/evals/internal/text/textfile"
)

const (
	promptFile    = "prompt.md"
	caseFile      = "case.yaml"
	gradersFolder = "graders"
	mocksFolder   = "mocks"
	resultsFolder = "results"
)

// A Reader reads what cases share only once, so it serves one catalog.
type Reader struct {
	plugins sync.Map // func() *plugin, by folder
	mocks   sync.Map // func() *mockFolder, by folder
	digests sync.Map // of what scaffolds use, by path
}

// NewReader returns a reader that has read nothing yet.
func NewReader() *Reader { return &Reader{} }

func once[T any](cache *sync.Map, key string, read func() T) T {
	get, _ := cache.LoadOrStore(key, sync.OnceValue(read))
	return get.(func() T)()
}

// Recognize implements [source.Reader]. A plugin may keep its cases anywhere.
func (*Reader) Recognize(at source.Location) source.Likelihood {
	switch {
	case at.Name != promptFile && at.Name != caseFile:
		return source.Unrecognized
	case at.InEvals:
		return source.Likely
	}
	return source.Possible
}

// taken is the result for a file that gives no suite, and that no other reader may have.
var taken = source.Result{Suites: []*spec.Suite{}}

// Read implements [source.Reader].
func (r *Reader) Read(file *source.File) source.Result {
	dir := file.Catalog.FolderOf(file.Path)
	if !IsCase(file.Catalog.Abs(file.Path)) {
		return source.Result{}
	}
	if path.Base(file.Path) == caseFile && file.Catalog.File == "" && layout.Exists(dir, promptFile) {
		return taken // by the suite of prompt.md
	}
	d := &caseDecoder{decoder: decoder{file: file}, reader: r, dir: dir, suite: file.NewSuite()}
	d.home, d.evals = homeOf(file)
	if top, _, _ := strings.Cut(repo.Rel(d.evals, dir), "/"); top == resultsFolder || top == mocksFolder {
		return taken
	}
	d.decode()
	return source.ResultOf(d.suite)
}

var (
	hasVersion   = lazyregexp.New(`(?m)^(?:\{\s*|  )?"?schema_version"?\s*:`)
	hasExecution = lazyregexp.New(`(?m)^(?:execution\s*:|\s*"execution"\s*:)`)
	hasGrader    = lazyregexp.New(`(?m)(?:^|[\s{,])"?type"?\s*:\s*["']?(?:llm|tool_used|regex|tool_order|file_exists|baseline)\b`)
	hasSetting   = lazyregexp.New(`(?m)^(?:max_turns|allowed_tools|timeout_seconds|runs|expected_outcome|append_system_prompt)\s*:`)
)

// IsCase reports whether the file at an absolute path makes its folder a case.
// It parses nothing, so that a case with a mistake in it is still one.
func IsCase(file string) bool {
	if name := filepath.Base(file); name != promptFile && name != caseFile {
		return false
	}
	dir := filepath.Dir(file)
	read := func(name string) string {
		text, _ := textfile.Read(filepath.Join(dir, name)) // what cannot be read says nothing
		return text
	}
	graders, yaml, prompt := markdownIn(filepath.Join(dir, gradersFolder)), read(caseFile), read(promptFile)
	marks := 0
	for _, has := range []bool{hasVersion.MatchString(yaml), hasExecution.MatchString(yaml), hasGrader.MatchString(yaml), yaml != "" && prompt != ""} {
		if has {
			marks++
		}
	}
	if marks >= 2 || slices.ContainsFunc(graders, func(name string) bool { return hasGrader.MatchString(read(path.Join(gradersFolder, name))) }) {
		return true
	}
	front, _, _, _ := textfile.Frontmatter(prompt)
	home, inPlugin := repo.Above(dir, manifestFile)
	inEvals := slices.ContainsFunc(strings.Split(repo.Rel(home, dir), "/"), layout.IsEvalsFolder)
	if moved := movedEvals(home); inPlugin && moved != "" {
		inEvals = inEvals || repo.Contains(moved, dir)
	}
	set := hasSetting.MatchString(front)
	return inPlugin && inEvals && (set || marks > 0 || len(graders) > 0) || set && len(graders) > 0
}

func isCaseFolder(dir string) bool { return IsCase(filepath.Join(dir, promptFile)) }

// HoldsCase reports whether dir, or a folder directly in it, is a case.
func HoldsCase(dir string) bool {
	entries, _ := os.ReadDir(dir) // what cannot be read holds none
	return isCaseFolder(dir) || slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.IsDir() && isCaseFolder(filepath.Join(dir, e.Name())) })
}

// markdownIn lists the markdown files directly in dir, less a README and what editors leave.
func markdownIn(dir string) (names []string) {
	entries, _ := os.ReadDir(dir) // most have no such folder
	for _, entry := range entries {
		name := entry.Name()
		if !entry.IsDir() && strings.EqualFold(path.Ext(name), ".md") && name[0] != '.' && !strings.EqualFold(name, "readme.md") {
			names = append(names, name)
		}
	}
	return names
}

// claimFolder keeps all that is in the case's folder from the other readers.
func (d *caseDecoder) claimFolder() {
	entries, _ := os.ReadDir(d.dir) // the case's own file was just read
	for _, entry := range entries {
		switch file := d.rel(filepath.Join(d.dir, entry.Name())); {
		case file == d.file.Path, slices.Contains(layout.OutputFolders, entry.Name()), slices.Contains(d.suite.Datasets, file):
		case entry.Name() == gradersFolder:
			d.suite.Datasets = append(d.suite.Datasets, file)
		default:
			d.suite.Uses = append(d.suite.Uses, file)
		}
	}
}

// assign gives the suite to the one of its skills that its place points at, if any.
func (d *caseDecoder) assign() {
	d.file.Owners.Assign(d.file, d.suite, source.Declaration{Kind: spec.Skill, SpansSkills: len(d.c.Skills) != 1})
	if t := d.suite.Target; t != nil && !slices.Contains(d.c.Skills, path.Dir(t.Path)) {
		d.suite.Target = nil
	}
}
