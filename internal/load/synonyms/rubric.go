package synonyms

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/evals/evals/internal/load/layout"
	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/load/source"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/text/suggest"
	"github.com/evals/evals/internal/text/textfile"
)

// isRubric is true of a file of criteria that has no prompts. In evals.json or
// x_evals.json, those are cases whose prompts are missing.
func (f *fileDecoder) isRubric() bool {
	words := layout.Words(layout.Stem(f.Path))
	if len(f.entries) == 0 || len(words) > 0 && words[len(words)-1] == "evals" || f.taskFile() != "" {
		return false
	}
	named := slices.Contains(words, "rubric") || slices.Contains(words, "rubrics")
	return !slices.ContainsFunc(f.entries, func(e caseEntry) bool {
		onlyCriteria := e.has(holdsCriteria) && !e.has(func(field caseField) bool { return field.role == unknownRole })
		return e.hasPrompt() || !named && !onlyCriteria
	})
}

// A rubricFile is a rubric as read once for all the suites that name it.
type rubricFile struct {
	spec.Rubric
	problems []spec.Problem
}

// readRubrics reads the files that repo_criteria names.
func (f *fileDecoder) readRubrics(names node.Value) {
	for name := range names.Items() {
		f.usesRubrics = true
		file, err := f.findRubric(name.Word())
		if err != nil {
			f.share(f.Errorf(name.Line, "%v", err))
			continue
		}
		cached, ok := f.reader.rubrics.Load(file)
		if !ok {
			cached, _ = f.reader.rubrics.LoadOrStore(file, f.reader.readRubric(f.File, file))
		}
		rubric := cached.(rubricFile)
		f.share(rubric.problems...)
		if !slices.ContainsFunc(f.rubrics, func(r spec.Rubric) bool { return r.Path == file }) {
			f.rubrics = append(f.rubrics, rubric.Rubric)
		}
	}
}

// findRubric looks from each folder above the suite, and then for the one
// package that has the path, which need not be above it.
func (f *fileDecoder) findRubric(name string) (string, error) {
	file, err := f.Locate("rubric", name, f.Folders())
	if err == nil || name == "" {
		return file, err
	}
	suffix := "/" + path.Clean(strings.ReplaceAll(name, `\`, "/"))
	var matches []string
	for _, file := range f.Owners.FilesNamed(path.Base(suffix)) {
		if strings.HasSuffix(strings.ReplaceAll(f.Catalog.Abs(file), `\`, "/"), suffix) && f.Catalog.Holds(f.Catalog.Abs(file)) {
			matches = append(matches, file)
		}
	}
	switch len(matches) {
	case 0:
		return "", err
	case 1:
		return matches[0], nil
	}
	return "", fmt.Errorf("the rubric %s could be %s or %s; give its path from the repository's root",
		plain.Quote(name, 200), plain.Line(matches[0]), plain.Line(matches[1]))
}

func (r *Reader) readRubric(from *source.File, file string) rubricFile {
	rubric := rubricFile{Rubric: spec.Rubric{Path: file}}
	s, err := from.Open(file)
	if err != nil {
		rubric.problems = []spec.Problem{s.Errorf(1, "cannot read the rubric: %s", textfile.Cause(err))}
		return rubric
	}
	f, problems := r.parse(s)
	switch kind := f.root.Get("type"); suggest.Fold(kind.Word()) {
	case "audit":
		rubric.Audit = true
	case "", "content":
	default:
		problems = append(problems, s.Errorf(kind.Line, "unknown type of rubric %s%s", plain.Word(kind.Word()), suggest.Hint(kind.Word(), []string{"audit", "content"})))
	}
	problems = append(problems, f.unreadAround(f.unknownKeys)...)
	for _, entry := range f.entries {
		group := caseDecoder{Case: &spec.Case{}, file: f, entry: entry, seen: map[spec.Criterion]bool{}}
		for _, field := range entry.fields {
			if field.role == unknownRole {
				group.reportUnknown(field, caseKeys)
			} else {
				group.readGrading(field)
			}
		}
		if len(group.Checks) > 0 || group.Skip != "" {
			group.fail(entry.Line, "a rubric holds only sentences; move its checks to the cases")
		}
		rubric.Criteria, problems = append(rubric.Criteria, group.Criteria...), append(problems, group.Problems...)
	}
	if len(rubric.Criteria) == 0 && len(problems) == 0 {
		problems = []spec.Problem{s.Errorf(1, `the rubric has no criteria; list them as {"evals": [{"id": ..., "expected_repo_state": [...]}]}`)}
	}
	rubric.problems = slices.Concat(problems, f.suite.Problems)
	return rubric
}
