package discover

import (
	"path"
	"slices"
	"strings"

	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/text/suggest"
	"github.com/evals/evals/internal/text/textfile"
)

// isRubric is true of a file of criteria that has no prompts. In evals.json or
// x_evals.json, those are cases whose prompts are missing.
func (f *foreignFile) isRubric() bool {
	words := nameWords(fileStem(f.path))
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
	Rubric
	problems []Problem
}

// readRubrics reads the files that repo_criteria names.
func (f *foreignFile) readRubrics(names datum) {
	for name := range names.items() {
		f.usesRubrics = true
		file, problem := f.findRubric(name)
		if f.share(problem); problem != nil {
			continue
		}
		cached, ok := f.reader.rubrics.Load(file)
		if !ok {
			cached, _ = f.reader.rubrics.LoadOrStore(file, f.reader.readRubric(f.source, file))
		}
		rubric := cached.(rubricFile)
		for _, problem := range rubric.problems {
			f.share(&problem)
		}
		if !slices.ContainsFunc(f.rubrics, func(r Rubric) bool { return r.Path == file }) {
			f.rubrics = append(f.rubrics, rubric.Rubric)
		}
	}
}

// findRubric looks from each folder above the suite, and then for the one
// package that has the path, which need not be above it.
func (f *foreignFile) findRubric(name datum) (string, *Problem) {
	file, problem := f.locate("rubric", name.word(), name.Line, f.catalog.foldersAbove(f.path))
	if problem == nil || name.word() == "" {
		return file, problem
	}
	suffix := "/" + path.Clean(strings.ReplaceAll(name.word(), `\`, "/"))
	var matches []string
	for _, file := range f.owners.filesNamed(path.Base(suffix)) {
		if strings.HasSuffix(strings.ReplaceAll(f.catalog.Abs(file), `\`, "/"), suffix) && f.catalog.holds(f.catalog.Abs(file)) {
			matches = append(matches, file)
		}
	}
	switch len(matches) {
	case 0:
		return "", problem
	case 1:
		return matches[0], nil
	}
	return "", pointerTo(f.errorf(name.Line, "the rubric %s could be %s or %s; give its path from the repository's root",
		plain.Quote(name.word(), 200), plain.Line(matches[0]), plain.Line(matches[1])))
}

func (r *synonymReader) readRubric(from *source, file string) rubricFile {
	rubric := rubricFile{Rubric: Rubric{Path: file}}
	s, err := from.open(file)
	if err != nil {
		rubric.problems = []Problem{s.errorf(1, "cannot read the rubric: %s", textfile.Cause(err))}
		return rubric
	}
	f, problems := r.parse(s)
	switch kind := f.root.get("type"); suggest.Fold(kind.word()) {
	case "audit":
		rubric.Audit = true
	case "", "content":
	default:
		problems = append(problems, s.errorf(kind.Line, "unknown type of rubric %s%s", plain.Word(kind.word()), suggest.Hint(kind.word(), []string{"audit", "content"})))
	}
	for _, entry := range f.entries {
		group := foreignCase{Case: &Case{}, file: f, entry: entry}
		for _, field := range entry.fields {
			if field.role == unknownRole {
				group.report(f.unknownKey(field.key, caseKeys))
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
		problems = []Problem{s.errorf(1, `the rubric has no criteria; list them as {"evals": [{"id": ..., "expected_repo_state": [...]}]}`)}
	}
	rubric.problems = slices.Concat(problems, f.suite.Problems)
	return rubric
}
