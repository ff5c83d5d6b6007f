package discover

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"time"

	"gopkg.in/yaml.v3"

	"github.com/evals/evals/internal/text/plain"
)

// A synonymReader reads the files of one load. The zero value is ready to use.
type synonymReader struct {
	rubrics sync.Map // path to rubricFile
}

// Recognize takes JSON, JSONL and YAML with a usual name or in a usual place.
func (*synonymReader) Recognize(at location) likelihood {
	switch {
	case formatOf(at.name) < jsonFormat:
	case strings.EqualFold(at.name, "evals.json"), at.inEvals && nameHas(at.name, evalWords), at.topOfEvals && hasUsualName(at.name):
		return certain
	case at.inEvals:
		return likely
	case at.inSideFolder, at.dir == ".", at.name == "criteria.json", hasUsualName(at.name):
		return possible
	}
	return unrecognized
}

// Read passes over data that only looks like evals.
func (r *synonymReader) Read(s *source) reading {
	if s.likelihood != certain && !mayHoldCases(s.text) {
		return reading{}
	}
	f, problems := r.parse(s)
	if len(problems) == 0 && (f.isSchemaOrResults() || f.isRubric()) {
		return reading{}
	}
	if f.holdsCases() {
		f.readSuite()
		f.place(problems)
		return reading{suite: f.suite}
	}
	if s.likelihood == certain {
		problems = append(problems, f.slips()...)
	}
	if len(problems) > 0 && (s.likelihood == certain || promptKey.MatchString(s.text) && gradingKey.MatchString(s.text)) {
		result := s.failed(problems...)
		result.suite.Target = s.owners.enclosingSkill(s.path)
		return result
	}
	return f.doubt(problems)
}

func (r *synonymReader) parse(s *source) (*foreignFile, []Problem) {
	f := &foreignFile{source: s, reader: r, format: formatOf(s.path), suite: &Suite{Path: s.path, Name: fileStem(s.path)}}
	parse := parseJSON
	switch f.format {
	case jsonLinesFormat:
		parse = parseJSONLines
	case yamlFormat:
		parse = parseYAML
	}
	root, errs := parse(s.text)
	f.root.Node = root
	f.findCases()
	return f, s.syntaxProblems(errs)
}

// A foreignFile is a file in another tool's format, on its way to a suite.
type foreignFile struct {
	*source
	reader *synonymReader
	format format
	root   datum
	suite  *Suite

	entries []caseEntry
	strays  []datum // the keys around the cases that mean nothing to us

	// shared holds the errors that every case gets.
	shared  []Problem
	rubrics []Rubric
	// usesRubrics is set even if the rubrics could not be found.
	usesRubrics bool
	hasPrompts  bool                // some case has a plain one
	unknown     map[string]knownKey // the keys already met, and what each may be a slip for
	declared    string              // the skill that the file names
	triggerSet  *bool               // see speaksOfTriggers
}

// slips returns the errors for mistyped keys around the cases.
func (f *foreignFile) slips() (problems []Problem) {
	for _, key := range f.strays {
		if problem := f.unknownKey(key, fileKeys); problem != nil {
			problems = append(problems, *problem)
		}
	}
	return problems
}

// place puts each syntax problem, such as a repeated key, on the case that
// holds it, and the rest on the suite.
func (f *foreignFile) place(problems []Problem) {
	cases := f.suite.Cases
	for _, problem := range problems {
		i, exact := slices.BinarySearchFunc(cases, problem.Line, func(c Case, line int) int { return c.Line - line })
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

func (f *foreignFile) readSuite() {
	timeout := f.readSettings()
	f.readRubrics(f.root.get("repocriteria"))
	declared := f.declaredTarget()
	declared.spansSkills = f.usesRubrics || slices.ContainsFunc(f.entries, func(e caseEntry) bool { return e.routes(f) })
	if declared.kind == Skill {
		f.declared = declared.name
	}
	f.share(f.owners.assign(f.source, f.suite, declared))
	f.inheritGraders()
	for _, problem := range f.slips() {
		f.share(&problem)
	}

	f.hasPrompts = slices.ContainsFunc(f.entries, caseEntry.hasPrompt)
	suite := f.suite
	suite.Cases = make([]Case, len(f.entries))
	for i, entry := range f.entries {
		suite.Cases[i] = Case{Line: entry.Line, Timeout: timeout, Problems: slices.Clip(f.shared)}
		f.readCase(&suite.Cases[i], entry)
	}
	if slices.ContainsFunc(suite.Cases, func(c Case) bool { return c.Meta == nil }) {
		suite.Rubrics = f.rubrics
	}
}

// readSettings reads the file's own keys, and returns the time for each case.
func (f *foreignFile) readSettings() time.Duration {
	suite, root := f.suite, f.root
	setting := func(keys ...string) datum { return cmp.Or(root.get(keys...), root.get("meta").get(keys...)) }
	suite.TestData = root.get("testdata").isTrue()
	suite.Model, suite.JudgeModel = setting("modelid", "model").word(), setting("judgemodel").word()
	if f.entries[0].datum != root { // else these keys are the case's
		suite.Name = cmp.Or(root.get("name").word(), suite.Name)
		for glob := range root.get("inputs").items() {
			if glob.isText() {
				suite.Inputs = append(suite.Inputs, glob.word())
			}
		}
	}
	timeout, problem := f.duration(setting("casetimeoutms"), "ms")
	f.share(problem)
	return timeout
}

func (f *foreignFile) declaredTarget() declaration {
	id := f.root.get("targetid", "target")
	if prefix, name, ok := strings.Cut(id.word(), ":"); ok {
		switch kind := TargetKind(strings.ToLower(prefix)); {
		case kind == Hook && name == "cursor":
			return declaration{kind: Hook, name: "cursor-workspace", line: id.Line}
		case kind == Skill, kind == Command, kind == Agent, kind == Hook:
			return declaration{kind: kind, name: strings.TrimSpace(name), line: id.Line}
		}
	}
	for i, key := range []string{"commandname", "agentname", "hookplugin"} {
		if name := f.root.get(key); name.word() != "" {
			return declaration{kind: []TargetKind{Command, Agent, Hook}[i], name: name.word(), line: name.Line}
		}
	}
	if names := slices.Collect(f.root.get("skillname", "skill", "skills", "targetid").items()); len(names) == 1 {
		return declaration{kind: Skill, name: names[0].word(), line: names[0].Line}
	}
	return declaration{}
}

// share gives an error to every case. A warning, or an error past the first
// few, changes nothing for them and goes on the suite.
func (f *foreignFile) share(problem *Problem) {
	const few = 10
	switch {
	case problem == nil:
	case problem.Severity == Error && len(f.shared) < few:
		f.shared = append(f.shared, *problem)
	default:
		f.suite.Problems = append(f.suite.Problems, *problem)
	}
}

// warnOnce adds a warning to the suite, unless one about the same thing is there.
func (f *foreignFile) warnOnce(about string, line int, format string, args ...any) {
	if _, done := f.unknown[about]; !done {
		f.remember(about, knownKey{})
		f.suite.Problems = append(f.suite.Problems, f.warnf(line, format, args...))
	}
}

func (f *foreignFile) remember(name string, meant knownKey) {
	if f.unknown == nil {
		f.unknown = map[string]knownKey{}
	}
	f.unknown[name] = meant
}

const didYouMeanKey = "unknown key %s; did you mean %q?"

// unknownKey returns an error for a slip, which loses something that its author
// meant to check. Any other key gets one warning a file.
func (f *foreignFile) unknownKey(key datum, table keyTable) *Problem {
	meant, seen := f.unknown[key.Value]
	if !seen {
		if meant, _ = table.meant(key.Value); meant.name == "" {
			f.warnOnce(key.Value, key.Line, `the key %s is unknown, and is ignored; start it with "_" if it is a note`, plain.Word(key.Value))
		}
		f.remember(key.Value, meant)
	}
	if meant.name == "" {
		return nil
	}
	return pointerTo(f.errorf(key.Line, didYouMeanKey, plain.Word(key.Value), meant.name))
}

func pointerTo[T any](value T) *T { return &value }
