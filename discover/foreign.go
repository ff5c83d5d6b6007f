package discover

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"gopkg.in/yaml.v3"
)

// A foreignFile is a file in another tool's format, on its way to a suite.
type foreignFile struct {
	*source
	loader *loader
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
	hints       int
	declared    string // the skill that the file names
	triggerSet  *bool  // see speaksOfTriggers
}

func (l *loader) readForeign(s *source, file candidate) reading {
	if file.likelihood != certain && !mayHoldCases(s.text) {
		return reading{}
	}
	f, problems := l.parseForeign(s, file.format)
	if len(problems) == 0 && (f.isSchemaOrResults() || f.isRubric()) {
		return reading{}
	}
	if f.holdsCases(file) {
		f.readSuite()
		f.place(problems)
		return reading{suite: f.suite}
	}
	if file.likelihood == certain {
		problems = append(problems, f.slips()...)
	}
	if len(problems) > 0 && (file.likelihood == certain || promptKey.MatchString(s.text) && gradingKey.MatchString(s.text)) {
		r := failed(s, problems...)
		r.suite.Target = l.enclosingSkill(s.path)
		return r
	}
	return f.doubt(file, problems)
}

func (l *loader) parseForeign(s *source, format format) (*foreignFile, []Problem) {
	var root *yaml.Node
	var problems []Problem
	switch format {
	case jsonLinesFormat:
		root, problems = parseJSONLines(s, s.text)
	case yamlFormat:
		root, problems = parseYAML(s, s.text)
	default:
		root, problems = parseJSON(s, s.text, 1)
	}
	f := &foreignFile{source: s, loader: l, format: format, root: datum{root}, suite: &Suite{Path: s.path, Name: fileStem(s.path)}}
	f.findCases()
	return f, problems
}

// mayHoldCases spares parsing the data files that lie among evals.
func mayHoldCases(text string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(strings.Fields("prompt quer question task input trigger eval case scenario expect criteria checklist rubric positive should"),
		func(word string) bool { return strings.Contains(text, word) })
}

// These judge a file that could not be parsed.
var (
	promptKey  = regexp.MustCompile(`(?i)\b(prompt|query|question|task|input|positive_triggers|should_trigger)["'”]?\s*:`)
	gradingKey = regexp.MustCompile(`(?i)\b(expect\w*|assert\w*|\w*should_\w+|rubric|judge|ground_truth|distractors|case_id)["'”]?\s*:`)
)

// doubt names a file that gave no cases, if it looks as though it should have.
func (f *foreignFile) doubt(file candidate, problems []Problem) reading {
	message := "no cases were read from this file, since it has no list of objects with a prompt and something to check"
	switch {
	case file.likelihood == possible, file.likelihood == likely && !promptKey.MatchString(f.text) && !f.listsOutcomes():
		return reading{}
	case len(problems) > 0:
		problem := problems[0]
		problem.Severity, problem.Message = Warning, "no cases were read from this file: "+problem.Message
		return reading{problems: []Problem{problem}}
	case f.root.isNull() || len(f.root.Content) == 0 && !f.root.isText():
		message = "the file holds no cases"
	}
	return reading{problems: []Problem{f.warnf(1, "%s", message)}}
}

// listsOutcomes is true of a list whose items say what should happen, whatever
// they call their prompts.
func (f *foreignFile) listsOutcomes() bool {
	return slices.ContainsFunc(f.entries, func(e caseEntry) bool { return e.Node != f.root.Node && e.has(grades) })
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
	f.findOwner()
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
			f.warnOnce(key.Value, key.Line, `the key %s is unknown, and is ignored; start it with "_" if it is a note`, quoteWord(key.Value))
		}
		f.remember(key.Value, meant)
	}
	if meant.name == "" {
		return nil
	}
	return pointerTo(f.errorf(key.Line, didYouMeanKey, quoteWord(key.Value), meant.name))
}

func pointerTo[T any](value T) *T { return &value }
