package discover

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"gopkg.in/yaml.v3"

	"github.com/evals/evals/internal/sys/repo"
	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/text/suggest"
)

// The keys of a *.eval.yaml. schema/eval.schema.json lists the same ones.
var (
	evalSuiteKeys    = []string{"name", "description", "agent", "flow", "trigger", "judge", "inputs", "defaults", "cases", "$schema"}
	evalJudgeKeys    = []string{"model", "effort"}
	evalDefaultKeys  = slices.Concat([]string{"expect", "fixtures", "workspace"}, runKeys)
	evalCaseKeys     = slices.Concat([]string{"name", "description", "task", "expect_first", "follow_ups", "should_trigger", "skip", "_meta"}, evalDefaultKeys)
	evalFollowUpKeys = []string{"task", "expect"}
	evalFixtureKeys  = []string{"path", "from", "content"}
)

// A evalYAMLReader reads *.eval.yaml.
type evalYAMLReader struct{ Checks *checkVocabulary }

// Recognize takes the ending wherever it is.
func (evalYAMLReader) Recognize(at location) likelihood {
	if formatOf(at.name) == evalYAMLFormat {
		return certain
	}
	return unrecognized
}

type evalDecoder struct{ *nativeReader }

// Read always gives a suite, since the ending is ours alone.
func (reader evalYAMLReader) Read(s *source) reading {
	suite := &Suite{Path: s.path, Name: fileStem(fileStem(s.path))}
	r := evalDecoder{newNativeReader(s, reader.Checks)}
	root, unplaced := r.parse(s.text)
	if root == nil {
		return r.done(suite, unplaced)
	}
	f := r.fields("the file", root, evalSuiteKeys...)
	r.evalHeader(suite, f)
	var defaults Case
	if n := f["defaults"]; n != nil {
		r.evalSettings(&defaults, r.fields("defaults", n, evalDefaultKeys...))
	}
	var items []*yaml.Node
	if n := f["cases"]; n != nil {
		items = r.items("cases", n)
	}
	if len(items) == 0 {
		r.errorf(root.Line, `the file has no cases; list them under "cases:"`)
	}
	shared := r.take()
	for _, item := range items {
		suite.Cases = append(suite.Cases, r.evalCase(&defaults, item))
	}
	return r.done(suite, append(shared, unreported(unplaced, shared, suite.Cases)...))
}

// unreported returns the parser's problems that are not on the line of one of ours.
func unreported(parsers, shared []Problem, cases []Case) []Problem {
	reported := map[int]bool{}
	note := func(problems []Problem) {
		for _, p := range problems {
			reported[p.Line] = reported[p.Line] || p.Severity == Error
		}
	}
	note(shared)
	for i := range cases {
		note(cases[i].Problems)
	}
	return slices.DeleteFunc(parsers, func(p Problem) bool { return reported[p.Line] })
}

func (r evalDecoder) evalHeader(suite *Suite, f nativeFields) {
	r.subject(suite, f)
	if f["agent"] != nil && f["flow"] != nil {
		r.errorf(f["agent"].Line, "the file names both an agent and a flow; keep one")
	}
	if n := f["trigger"]; n != nil {
		suite.Manual = r.choice("trigger", n, "deploy", "manual") == "manual"
	}
	if n := f["judge"]; n != nil {
		judge := r.fields("judge", n, evalJudgeKeys...)
		suite.JudgeModel, suite.JudgeEffort = r.optional(judge, "model"), r.optional(judge, "effort")
	}
	if n := f["inputs"]; n != nil {
		for _, item := range r.items("inputs", n) {
			glob := path.Clean(r.filled("an input", item))
			if !fs.ValidPath(glob) || !doublestar.ValidatePattern(glob) {
				r.mismatch("inputs", item, "globs from the repository's root")
			}
			suite.Inputs = append(suite.Inputs, glob)
		}
	}
}

// evalSettings applies the keys that a case shares with defaults.
func (r evalDecoder) evalSettings(c *Case, f nativeFields) {
	r.runSettings(c, f)
	r.expectList(c, f["expect"], 0)
	if n := f["fixtures"]; n != nil {
		for _, item := range r.items("fixtures", n) {
			c.Fixtures = append(c.Fixtures, r.evalFixture(item))
		}
	}
	if n := f["workspace"]; n != nil {
		c.Workspace, c.StartDir = Empty, ""
		if kind := Workspace(r.choice("workspace", n, "empty", string(Repo), string(Worktree))); kind == Repo || kind == Worktree {
			c.Workspace, c.StartDir = kind, r.moduleDir()
		}
	}
}

// moduleDir is the folder of the nearest go.mod, from the repository's root.
func (r evalDecoder) moduleDir() string {
	catalog := r.source.catalog
	if dir, ok := repo.Above(catalog.Abs(path.Dir(r.source.path)), "go.mod"); ok && repo.Contains(catalog.Root, dir) {
		return repo.Rel(catalog.Root, dir)
	}
	return "."
}

func (r evalDecoder) evalCase(defaults *Case, item *yaml.Node) Case {
	c := caseFrom(defaults, item.Line)
	f := r.fields("a case", item, evalCaseKeys...)
	if n := f["task"]; n != nil {
		c.Prompt = r.filled("task", n)
	}
	if c.Name = r.optional(f, "name"); c.Name == "" {
		c.Name = plain.Cut(strings.Join(strings.Fields(c.Prompt), " "), 60)
	}
	r.evalSettings(&c, f)
	r.expectList(&c, f["expect_first"], 1)
	if n := f["follow_ups"]; n != nil {
		r.followUps(&c, n)
	}
	if n := f["should_trigger"]; n != nil {
		c.Trigger = &Trigger{Should: r.truth("should_trigger", n)}
	}
	c.Skip = r.optional(f, "skip")
	if skip, isFlag := truthOf(c.Skip); isFlag {
		if c.Skip = ""; skip {
			c.Skip = "the case is marked skip"
		}
	}
	if n := f["_meta"]; n != nil {
		c.Generated = r.generated(n)
	}
	r.complete(&c, f["task"] != nil, len(c.Checks)+len(c.Criteria) > 0 || c.Trigger != nil)
	return c
}

// expectList adds a list of checks, if there is one, for a turn or for all (0).
func (r evalDecoder) expectList(c *Case, list *yaml.Node, turn int) {
	if list == nil {
		return
	}
	r.turn = turn
	checks, criteria := len(c.Checks), len(c.Criteria)
	for _, item := range r.items("expect", list) {
		if key, value, weight := r.checkItem(item); key != nil {
			r.expect(c, key, value, weight)
		}
	}
	for i := checks; i < len(c.Checks); i++ {
		c.Checks[i].Turn = turn
	}
	// The judge reads the whole conversation, so the sentence has to say where to look.
	for i := criteria; turn > 0 && i < len(c.Criteria); i++ {
		c.Criteria[i].Text = fmt.Sprintf("In the reply to the user's message %d: %s", turn, c.Criteria[i].Text)
	}
}

func (r evalDecoder) followUps(c *Case, list *yaml.Node) {
	for i, item := range r.items("follow_ups", list) {
		if item.Kind == yaml.ScalarNode {
			c.FollowUps = append(c.FollowUps, r.filled("a follow-up", item))
			continue
		}
		f := r.fields("a follow-up", item, evalFollowUpKeys...)
		c.FollowUps = append(c.FollowUps, r.required("a follow-up", item, f, "task"))
		r.expectList(c, f["expect"], i+2)
	}
}

// generated reads _meta, whose other keys belong to the tool that wrote it.
func (r evalDecoder) generated(meta *yaml.Node) bool {
	if meta.Kind != yaml.MappingNode {
		r.errorf(meta.Line, "_meta takes keys and values, such as generated: true")
		return false
	}
	for pair := range slices.Chunk(meta.Content, 2) {
		if suggest.Fold(pair[0].Value) == "generated" {
			return r.truth("generated", pair[1])
		}
	}
	return false
}

func (r evalDecoder) evalFixture(item *yaml.Node) Fixture {
	f := nativeFields{"from": item}
	if item.Kind != yaml.ScalarNode {
		f = r.fields("a fixture", item, evalFixtureKeys...)
	}
	clean := func(name string) string { return path.Clean(strings.ReplaceAll(name, `\`, "/")) }
	var fixture Fixture
	switch from, content := f["from"], f["content"]; {
	case (from == nil) == (content == nil):
		r.errorf(item.Line, "a fixture takes either from, a file or folder to copy, or content")
	case from != nil:
		written := r.optional(f, "from")
		var problem *Problem
		if fixture.From, problem = r.source.fixtureFrom(written, from.Line); problem != nil {
			r.problems = append(r.problems, *problem)
		}
		if fixture.Path = clean(written); !fs.ValidPath(fixture.Path) {
			fixture.Path = path.Base(fixture.Path)
		}
	default:
		fixture.Content = r.text("content", content)
		r.required("a fixture with content", item, f, "path")
	}
	line := item.Line
	if n := f["path"]; n != nil {
		fixture.Path, line = clean(r.optional(f, "path")), n.Line
	}
	if fixture.Path != "" && (!fs.ValidPath(fixture.Path) || isAbsolute(fixture.Path) || fixture.Path == "." && f["content"] != nil) {
		r.errorf(line, "the fixture's path %s is not inside the agent's folder", plain.Word(fixture.Path))
	}
	return fixture
}
