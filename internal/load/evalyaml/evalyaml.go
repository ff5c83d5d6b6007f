// Package evalyaml reads *.eval.yaml, our YAML format.
package evalyaml

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"gopkg.in/yaml.v3"

	"github.com/evals/evals/internal/load/layout"
	"github.com/evals/evals/internal/load/native"
	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/load/source"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/sys/repo"
	"github.com/evals/evals/internal/text/order"
	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/text/suggest"
)

// The keys of a *.eval.yaml. schema/eval.schema.json lists the same ones.
var (
	suiteKeys    = []string{"name", "description", "agent", "flow", "trigger", "judge", "inputs", "min_pass_rate", "tools", "defaults", "cases", "$schema"}
	judgeKeys    = []string{"model", "effort", "guidance"}
	defaultKeys  = slices.Concat([]string{"expect", "fixtures", "workspace", "vars"}, native.RunKeys)
	caseKeys     = slices.Concat([]string{"name", "description", "dataset", "task", "expect_first", "follow_ups", "user", "context", "should_trigger", "skip", "_meta"}, defaultKeys)
	followUpKeys = []string{"task", "expect"}
	fixtureKeys  = []string{"path", "from", "content"}
)

// A Reader reads *.eval.yaml.
type Reader struct{ Checks *native.Checks }

// Recognize takes the ending wherever it is.
func (Reader) Recognize(at source.Location) source.Likelihood {
	if layout.FormatOf(at.Name) == layout.EvalYAML {
		return source.Certain
	}
	return source.Unrecognized
}

type decoder struct {
	*native.Decoder
	// These spare each row of a dataset a look at the disk.
	located   map[string]string
	moduleDir func() string
}

// Read always gives a suite, since the ending is ours alone.
func (reader Reader) Read(s *source.File) source.Result {
	suite := &spec.Suite{Path: s.Path, Name: layout.Stem(layout.Stem(s.Path))}
	r := decoder{native.NewDecoder(s, reader.Checks), map[string]string{}, sync.OnceValue(func() string { return moduleDir(s) })}
	root, unplaced := r.Parse(s.Text)
	if root == nil {
		return r.Done(suite, unplaced)
	}
	f := r.Fields("the file", root, suiteKeys...)
	r.header(suite, f)
	common := r.Fields("defaults", f["defaults"], defaultKeys...)
	if f["tools"] != nil && common["tools"] != nil {
		r.Errorf(common["tools"].Line, "the file has tools both at the top and in defaults; keep one list")
	}
	common["tools"] = cmp.Or(common["tools"], f["tools"])
	items := r.Items("cases", f["cases"])
	if len(items) == 0 {
		r.Errorf(root.Line, `the file has no cases; list them under "cases:"`)
	}
	shared := r.Take()
	// A case with placeholders reads the defaults for itself, and fills them in.
	defaults := sync.OnceValue(func() (c spec.Case) {
		own := r.Take()
		r.settings(&c, common)
		shared, r.Problems = append(shared, r.Take()...), own
		return c
	})
	if len(items) == 0 {
		defaults()
	}
	for _, item := range items {
		f := r.Fields("a case", item, caseKeys...)
		form := native.Form{
			Name: r.name(f), Line: item.Line, Dataset: f["dataset"],
			Vars: []*yaml.Node{common["vars"], f["vars"]}, Nodes: []*yaml.Node{item, common["expect"], common["tags"], common["fixtures"]},
		}
		form.Nodes = append(form.Nodes, common["tools"])
		form.Nodes = append(form.Nodes, native.WorldNodes(common)...)
		form.Read = func() spec.Case {
			var start spec.Case
			if form.IsTemplate() {
				r.settings(&start, common)
			} else {
				start = defaults()
			}
			return r.readCase(native.CaseFrom(&start, item.Line), f)
		}
		r.AddCases(suite, &form)
	}
	order.By(shared, func(p spec.Problem) int { return p.Line })
	return r.Done(suite, append(shared, unreported(unplaced, shared, suite.Cases)...))
}

// unreported returns the parser's problems that are not on the line of one of ours.
func unreported(parsers, shared []spec.Problem, cases []spec.Case) []spec.Problem {
	if len(parsers) == 0 {
		return nil
	}
	reported := map[int]bool{}
	note := func(problems []spec.Problem) {
		for _, p := range problems {
			reported[p.Line] = reported[p.Line] || p.Severity == spec.Error && p.Path == parsers[0].Path
		}
	}
	note(shared)
	for i := range cases {
		note(cases[i].Problems)
	}
	return slices.DeleteFunc(parsers, func(p spec.Problem) bool { return reported[p.Line] })
}

func (r decoder) header(suite *spec.Suite, f native.Fields) {
	r.Subject(suite, f)
	if f["agent"] != nil && f["flow"] != nil {
		r.Errorf(f["agent"].Line, "the file names both an agent and a flow; keep one")
	}
	if n := f["trigger"]; n != nil {
		suite.Manual = r.Choice("trigger", n, "deploy", "manual") == "manual"
	}
	judge := r.Fields("judge", f["judge"], judgeKeys...)
	suite.JudgeModel, suite.JudgeEffort = r.Optional(judge, "model"), r.Optional(judge, "effort")
	suite.JudgeGuidance = r.Optional(judge, "guidance")
	for _, item := range r.Items("inputs", f["inputs"]) {
		glob := path.Clean(r.Filled("an input", item))
		if !source.IsInputGlob(glob) {
			r.Mismatch("inputs", item, "globs from the repository's root")
		}
		suite.Inputs = append(suite.Inputs, glob)
	}
}

// settings applies the keys that a case shares with defaults.
func (r decoder) settings(c *spec.Case, f native.Fields) {
	r.RunSettings(c, f)
	r.expectList(c, f["expect"], 0)
	for _, item := range r.Items("fixtures", f["fixtures"]) {
		c.Fixtures = append(c.Fixtures, r.fixture(item))
	}
	if n := f["workspace"]; n != nil {
		c.Workspace, c.StartDir = spec.Empty, ""
		if kind := spec.Workspace(r.Choice("workspace", n, "empty", string(spec.Repo), string(spec.Worktree))); kind == spec.Repo || kind == spec.Worktree {
			c.Workspace, c.StartDir = kind, r.moduleDir()
		}
	}
}

// moduleDir is the folder of the nearest go.mod, from the repository's root.
func moduleDir(s *source.File) string {
	catalog := s.Catalog
	if dir, ok := repo.Above(catalog.FolderOf(s.Path), "go.mod"); ok && repo.Contains(catalog.Root, dir) {
		return repo.Rel(catalog.Root, dir)
	}
	return "."
}

// name is the case's own, else the start of its task as it is written.
func (r decoder) name(f native.Fields) string {
	task := node.Value{Node: f["task"]}.Text()
	return cmp.Or(r.Optional(f, "name"), plain.Cut(strings.Join(strings.Fields(task), " "), 60))
}

func (r decoder) readCase(c spec.Case, f native.Fields) spec.Case {
	if n := f["task"]; n != nil {
		c.Prompt = r.Filled("task", n)
	}
	r.settings(&c, f)
	r.expectList(&c, f["expect_first"], 1)
	r.followUps(&c, f["follow_ups"])
	r.User(&c, f["user"])
	if n := f["context"]; n != nil {
		c.Context = r.Documents("context", n)
	}
	if n := f["should_trigger"]; n != nil {
		c.Trigger = &spec.Trigger{Should: r.Bool("should_trigger", n)}
	}
	c.Skip = r.Skip(f)
	if n := f["_meta"]; n != nil {
		c.Generated = r.generated(n)
	}
	r.Complete(&c, f["task"] != nil, len(c.Checks)+len(c.Criteria) > 0 || c.Trigger != nil)
	return c
}

// expectList adds a list of checks, if there is one, for a turn or for all (0).
func (r decoder) expectList(c *spec.Case, list *yaml.Node, turn int) {
	r.Turn = turn
	checks, criteria := len(c.Checks), len(c.Criteria)
	for _, item := range r.Items("expect", list) {
		if key, value, weight := r.CheckItem(item); key != nil {
			r.Expect(c, key, value, weight)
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

func (r decoder) followUps(c *spec.Case, list *yaml.Node) {
	for i, item := range r.Items("follow_ups", list) {
		if item.Kind == yaml.ScalarNode {
			c.FollowUps = append(c.FollowUps, r.Filled("a follow-up", item))
			continue
		}
		f := r.Fields("a follow-up", item, followUpKeys...)
		c.FollowUps = append(c.FollowUps, r.Required("a follow-up", item, f, "task"))
		r.expectList(c, f["expect"], i+2)
	}
}

// generated reads _meta, whose other keys belong to the tool that wrote it.
func (r decoder) generated(meta *yaml.Node) bool {
	if meta.Kind != yaml.MappingNode {
		r.Errorf(meta.Line, "_meta takes keys and values, such as generated: true")
		return false
	}
	for pair := range slices.Chunk(meta.Content, 2) {
		if suggest.Fold(pair[0].Value) == "generated" {
			return r.Bool("generated", pair[1])
		}
	}
	return false
}

func (r decoder) locate(written string, from *yaml.Node) string {
	if r.HasPlaceholder("from", from) { // a cell could name any file in the repository
		r.Errorf(from.Line, "a fixture's from takes no placeholder; put the text in a column, and use content")
		return ""
	}
	if r.located[written] == "" {
		var err error
		if r.located[written], err = r.Source.Locate("fixture", written, r.Source.Folders()); err != nil {
			r.Problems = append(r.Problems, r.Source.Errorf(from.Line, "%v", err))
		}
	}
	return r.located[written]
}

func (r decoder) fixture(item *yaml.Node) spec.Fixture {
	f := native.Fields{"from": item}
	if item.Kind != yaml.ScalarNode {
		f = r.Fields("a fixture", item, fixtureKeys...)
	}
	clean := func(name string) string { return path.Clean(strings.ReplaceAll(name, `\`, "/")) }
	var fixture spec.Fixture
	switch from, content := f["from"], f["content"]; {
	case (from == nil) == (content == nil):
		r.Errorf(item.Line, "a fixture takes either from, a file or folder to copy, or content")
	case from != nil:
		written := r.Optional(f, "from")
		fixture.From = r.locate(written, from)
		if fixture.Path = clean(written); !fs.ValidPath(fixture.Path) {
			fixture.Path = path.Base(fixture.Path)
		}
	default:
		fixture.Content = r.Text("content", content)
		r.Required("a fixture with content", item, f, "path")
	}
	line := item.Line
	if n := f["path"]; n != nil {
		fixture.Path, line = clean(r.Optional(f, "path")), n.Line
	}
	if fixture.Path != "" && (!fs.ValidPath(fixture.Path) || source.IsAbsolute(fixture.Path) || fixture.Path == "." && f["content"] != nil) {
		r.Errorf(line, "the fixture's path %s is not inside the agent's folder", plain.Word(fixture.Path))
	}
	return fixture
}
