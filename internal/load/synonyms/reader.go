// Package synonyms reads the JSON, JSONL and YAML evals of tools that have no
// reader of their own, by a table of the names that they give to the same things.
package synonyms

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"sync"

	"gopkg.in/yaml.v3"

	"github.com/evals/evals/internal/load/labels"
	"github.com/evals/evals/internal/load/layout"
	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/load/source"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/text/plain"
)

// A Reader reads the files of one load. The zero value is ready to use.
type Reader struct {
	// NoteKeys are the keys that the settings say hold no check.
	NoteKeys []string

	rubrics sync.Map // path to rubricFile
}

// Recognize takes JSON, JSONL and YAML with a usual name or in a usual place.
func (*Reader) Recognize(at source.Location) source.Likelihood {
	switch {
	case layout.FormatOf(at.Name) < layout.JSON:
	case strings.EqualFold(at.Name, "evals.json"), at.InEvals && layout.HasWord(at.Name, layout.EvalWords), at.TopOfEvals && layout.HasUsualName(at.Name):
		return source.Certain
	case at.InEvals:
		return source.Likely
	case at.InSideFolder, at.Dir == ".", at.Name == "criteria.json", layout.HasUsualName(at.Name):
		return source.Possible
	}
	return source.Unrecognized
}

// Read passes over data that only looks like evals.
func (r *Reader) Read(s *source.File) source.Result {
	checklist := path.Base(s.Path) == "criteria.json" && strings.Contains(s.Text, `"weighted_checklist"`)
	if checklist {
		s.Likelihood = source.Certain
	}
	if s.Likelihood != source.Certain && !mayHoldCases(s.Text) {
		return source.Result{}
	}
	f, problems := r.parse(s)
	if checklist && len(problems) == 0 && !f.holdsCases() {
		return source.Result{Problems: []spec.Problem{s.Warnf(1, "the checklist is not run; put its prompt in a task.md beside it")}}
	}
	if labels.Are(f.root) || len(problems) == 0 && (f.isSchemaOrResults() || f.isRubric()) {
		return source.Result{}
	}
	if f.holdsCases() {
		f.readSuite()
		f.place(problems)
		return source.ResultOf(f.suite)
	}
	if s.Likelihood == source.Certain {
		problems = append(problems, f.typos()...)
	}
	if len(problems) > 0 && (s.Likelihood == source.Certain || promptKey.MatchString(s.Text) && gradingKey.MatchString(s.Text)) {
		suite := s.NewSuite(problems...)
		suite.Target = s.Owners.EnclosingSkill(s.Path)
		return source.ResultOf(suite)
	}
	return f.warnOfNoCases(problems)
}

func (r *Reader) parse(s *source.File) (*fileDecoder, []spec.Problem) {
	f := &fileDecoder{File: s, reader: r, format: layout.FormatOf(s.Path), suite: s.NewSuite(), corrections: map[string]knownKey{}, warned: map[string]bool{}}
	parse := node.ParseJSON
	switch f.format {
	case layout.JSONLines:
		parse = node.ParseJSONLines
	case layout.YAML:
		parse = node.ParseYAML
	}
	root, errs := parse(s.Text)
	f.root.Node = root
	f.findCases()
	return f, s.SyntaxProblems(errs)
}

// A fileDecoder is a file in another tool's format, on its way to a suite.
type fileDecoder struct {
	*source.File
	reader *Reader
	format layout.Format
	root   node.Value
	suite  *spec.Suite

	entries     []caseEntry
	unknownKeys []looseKey // the keys around the cases that mean nothing to us
	routerKeys  []looseKey

	// shared holds the errors that every case gets.
	shared   []spec.Problem
	rubrics  []spec.Rubric
	defaults []caseField // the numbers that the file gives every case
	// usesRubrics is set even if the rubrics could not be found.
	usesRubrics bool
	hasPrompts  bool                // some case has a plain one
	corrections map[string]knownKey // the keys already met, and what each may be a typo of
	warned      map[string]bool
	declared    string // the skill that the file names
	triggerSet  *bool  // see isAboutTriggers
}

// typos returns the errors for mistyped keys around the cases.
func (f *fileDecoder) typos() (problems []spec.Problem) {
	for _, loose := range f.unknownKeys {
		if meant, typo := f.correction(loose.key.Value, fileKeys); typo {
			problems = append(problems, f.Errorf(loose.key.Line, didYouMeanKey, plain.Word(loose.key.Value), meant.name))
		}
	}
	return problems
}

// unreadAround returns the errors for keys that stand around cases.
func (f *fileDecoder) unreadAround(keys []looseKey) (problems []spec.Problem) {
	for _, loose := range keys {
		problems = append(problems, f.unread(loose, fileKeys)...)
	}
	return problems
}

// place puts each syntax problem, such as a repeated key, on the case that
// holds it, and the rest on the suite.
func (f *fileDecoder) place(problems []spec.Problem) {
	cases := f.suite.Cases
	for _, problem := range problems {
		i, exact := slices.BinarySearchFunc(cases, problem.Line, func(c spec.Case, line int) int { return c.Line - line })
		if !exact {
			i--
		}
		if i >= 0 && problem.Line <= lastLine(f.entries[i].Node) {
			cases[i].Problems = append(cases[i].Problems, problem)
		} else {
			f.suite.Problems = append(f.suite.Problems, problem)
		}
	}
}

func lastLine(n *yaml.Node) int {
	if len(n.Content) == 0 {
		return n.Line
	}
	return lastLine(n.Content[len(n.Content)-1])
}

func (f *fileDecoder) readSuite() {
	f.readSettings()
	f.readRubrics(f.root.Get("repocriteria"))
	declared := f.declaredTarget()
	declared.SpansSkills = f.usesRubrics || slices.ContainsFunc(f.entries, func(e caseEntry) bool { return e.routes(f) })
	if declared.Kind == spec.Skill {
		f.declared = declared.Name
	}
	f.share(f.Owners.Assign(f.File, f.suite, declared)...)
	f.share(f.unreadAround(f.unknownKeys)...)

	f.hasPrompts = slices.ContainsFunc(f.entries, caseEntry.hasPrompt)
	suite := f.suite
	suite.Cases = make([]spec.Case, len(f.entries))
	for i, entry := range f.entries {
		suite.Cases[i] = spec.Case{Line: entry.Line, Problems: slices.Clip(f.shared)}
		f.readCase(&suite.Cases[i], entry)
	}
	if slices.ContainsFunc(suite.Cases, func(c spec.Case) bool { return c.Meta == nil }) {
		suite.Rubrics = f.rubrics
	}
}

// readSettings reads the file's own keys.
func (f *fileDecoder) readSettings() {
	suite, root := f.suite, f.root
	setting := func(keys ...string) node.Value { return cmp.Or(root.Get(keys...), root.Get("meta").Get(keys...)) }
	suite.TestData = root.Get("testdata").IsTrue()
	suite.Model, suite.JudgeModel = setting("modelid", "model").Word(), setting("judgemodel").Word()
	if f.entries[0].Value != root { // else these keys are the case's
		suite.Name = cmp.Or(root.Get("name").Word(), suite.Name)
		for glob := range root.Get("inputs").Items() {
			if glob.IsText() {
				suite.Inputs = append(suite.Inputs, glob.Word())
			}
		}
	}
	for _, names := range [][2]string{{"timeout", "timeout"}, {"casetimeoutms", "timeout_ms"}, {"trials", "trials"}} {
		if value := setting(names[0]); !value.IsNull() {
			f.defaults = append(f.defaults, caseField{knownKey: caseKeys.lookup(names[1]), key: value, value: value})
		}
	}
}

func (f *fileDecoder) declaredTarget() source.Declaration {
	id := f.root.Get("targetid", "target")
	if prefix, name, ok := strings.Cut(id.Word(), ":"); ok {
		switch kind := spec.TargetKind(strings.ToLower(prefix)); {
		case kind == spec.Hook && name == "cursor":
			return source.Declaration{Kind: spec.Hook, Name: "cursor-workspace", Line: id.Line}
		case kind == spec.Skill, kind == spec.Command, kind == spec.Agent, kind == spec.Hook:
			return source.Declaration{Kind: kind, Name: strings.TrimSpace(name), Line: id.Line}
		}
	}
	for i, key := range []string{"commandname", "agentname", "hookplugin"} {
		if name := f.root.Get(key); name.Word() != "" {
			return source.Declaration{Kind: []spec.TargetKind{spec.Command, spec.Agent, spec.Hook}[i], Name: name.Word(), Line: name.Line}
		}
	}
	if names := slices.Collect(f.root.Get("skillname", "skill", "skills", "targetid").Items()); len(names) == 1 {
		return source.Declaration{Kind: spec.Skill, Name: names[0].Word(), Line: names[0].Line}
	}
	return source.Declaration{}
}

// few is how many errors around a case are copied to it.
const few = 10

// share gives each error to every case. A warning, or an error past the first
// few, changes nothing for them and goes on the suite.
func (f *fileDecoder) share(problems ...spec.Problem) {
	for _, problem := range problems {
		if problem.Severity == spec.Error && len(f.shared) < few {
			f.shared = append(f.shared, problem)
		} else {
			f.suite.Problems = append(f.suite.Problems, problem)
		}
	}
}

// warnOnce adds a warning to the suite, unless one about the same thing is there.
func (f *fileDecoder) warnOnce(about string, line int, format string, args ...any) {
	if !f.warned[about] {
		f.warned[about] = true
		f.suite.Problems = append(f.suite.Problems, f.Warnf(line, format, args...))
	}
}

func pointerTo[T any](value T) *T { return &value }
