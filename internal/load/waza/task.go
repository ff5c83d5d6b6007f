package waza

import (
	"cmp"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/load/dataset"
	"github.com/evals/evals/internal/load/layout"
	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/load/source"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/sys/repo"
	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/text/textfile"
)

// readTask reads a task's file, which the suite's file names at line.
func (h *home) readTask(name string, line int, shared *defaults) (c spec.Case, enabled bool) {
	c = shared.Case
	c.Name, c.Line, c.Row = layout.Stem(name), line, &spec.Row{Path: name, Line: 1}
	file, err := h.open("task", name)
	if err != nil {
		c.Problems = []spec.Problem{h.Errorf(line, "%v", err)}
		return c, true
	}
	d := &decoder{File: file, home: h, grading: shared.grading.clipped()}
	root := d.parse()
	if root.IsNull() {
		c.Problems = d.problems
		return c, true
	}
	task := d.fields(root, "a task", "id name tags enabled timeout_seconds context_dir inputs expected graders description golden first_event_timeout_seconds")
	c.ID = d.text(task["id"])
	c.Name, c.Row.Line = cmp.Or(c.ID, d.text(task["name"]), c.Name), root.Line
	for _, tag := range d.texts(task["tags"]) {
		c.Tags = append(c.Tags, tag.Text())
	}
	d.inputs(&c, task)
	// waza allows this much for each message.
	const longest = 365 * 24 * time.Hour
	turns := time.Duration(1 + len(c.FollowUps))
	c.Timeout = min(cmp.Or(d.seconds(task["timeout_seconds"]), c.Timeout), longest/turns) * turns
	d.graders(task["graders"])
	d.expected(&c, task["expected"])
	d.giveTo(&c)
	enabled = d.flag(task["enabled"], true)
	c.Problems = d.problems
	return c, enabled
}

func (d *decoder) inputs(c *spec.Case, task fields) {
	inputs := d.fields(task["inputs"], "inputs", "prompt prompt_file follow_up_prompts files context")
	c.Prompt = d.text(inputs["prompt"])
	if name := inputs["prompt_file"]; !name.IsNull() {
		if c.Prompt != "" {
			d.fail(name.Line, "the task has both prompt and prompt_file; keep one")
		}
		_, data := d.read("prompt_file", name, d.Folders()[:1])
		c.Prompt = textfile.Decode(data)
	}
	if strings.TrimSpace(c.Prompt) == "" {
		d.fail(cmp.Or(inputs["prompt"], task["inputs"], node.Value{Node: node.Literal("", 1)}).Line, "the task has no prompt; write one under inputs")
	}
	for _, prompt := range d.texts(inputs["follow_up_prompts"]) {
		c.FollowUps = append(c.FollowUps, prompt.Text())
	}
	d.context(c, inputs["context"])
	folders := []string{d.home.fixtures()}
	if dir := task["context_dir"]; dir.Word() != "" {
		folders = d.folders(dir)
	}
	for file := range inputs["files"].Items() {
		d.fixture(c, file, folders)
	}
}

// context is shown to no model. Its fixture is copied in, and the host's own
// agent finds all of it among the task's variables.
func (d *decoder) context(c *spec.Case, context node.Value) {
	if !context.IsMap() {
		d.fields(context, "context", "")
		return
	}
	c.Vars = map[string]string{}
	for key, value := range context.Pairs() {
		if c.Vars[key.Value], _ = dataset.CellOf(value); key.Value != "fixture" {
			continue
		}
		from, err := d.home.Fixture(d.text(value), d.home.Folders()[:1])
		if !d.ok(value.Line, err) {
			continue
		}
		to := path.Base(from)
		if info, err := os.Stat(d.Catalog.Abs(from)); err == nil && info.IsDir() {
			to = "."
		}
		c.Fixtures = append(c.Fixtures, spec.Fixture{Path: to, From: from})
	}
}

func (d *decoder) fixture(c *spec.Case, v node.Value, folders []string) {
	file := d.fields(v, "a file", "path content")
	written := strings.ReplaceAll(file["path"].Word(), `\`, "/")
	f := spec.Fixture{Path: path.Clean(written), Content: d.text(file["content"])}
	if written == "" || !fs.ValidPath(f.Path) || source.IsAbsolute(written) {
		d.fail(v.Line, "a file needs a path inside the agent's folder, not %s", plain.Quote(written, 200))
		return
	}
	// Empty content gives way to a file of that name.
	switch {
	case f.Content != "":
	case layout.Exists(folders[0], f.Path):
		var err error
		f.From, err = d.home.Fixture(f.Path, folders)
		d.ok(v.Line, err)
	case file["content"].IsNull():
		d.fail(v.Line, "the fixture %s is not in %s; add it, or give its content", plain.Quote(f.Path, 200), repo.Rel(d.Catalog.Dir, folders[0]))
	}
	c.Fixtures = append(c.Fixtures, f)
}

func (d *decoder) expected(c *spec.Case, v node.Value) {
	expected := d.fields(v, "expected", "outcomes output_contains output_not_contains output_contains_any behavior should_trigger")
	for outcome := range expected["outcomes"].Items() {
		// Every case asks that the agent finishes.
		if kind := d.fields(outcome, "an outcome", "type")["type"].Word(); kind != "task_completed" {
			d.fail(outcome.Line, "the outcome %s is not supported; write it as a grader", plain.Word(kind))
		}
	}
	d.needles(expected["output_contains"], contains)
	d.needles(expected["output_not_contains"], contains.negated())
	if list := expected["output_contains_any"]; len(slices.Collect(list.Items())) > 0 {
		var options []assert.Matcher
		for _, item := range d.texts(list) {
			options = append(options, d.search(item, contains))
		}
		d.checkReply(list.Line, assert.Any(options...))
	}
	d.behavior(expected["behavior"])
	if should := expected["should_trigger"]; !should.IsNull() {
		c.Trigger = &spec.Trigger{Should: d.flag(should, false)}
		if d.home.suite.Target == nil {
			d.fail(should.Line, "should_trigger needs a skill; name one in %s", d.home.Path)
		}
	}
}
