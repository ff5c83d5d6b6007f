package native

import (
	"encoding/json"

	"gopkg.in/yaml.v3"

	"github.com/evals/evals/internal/agents/mock"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/text/textfile"
)

// maxResultFile is far more than a model can be shown.
const maxResultFile = 4 << 20

var (
	toolKeys   = []string{"name", "description", "parameters", "answers"}
	resultKeys = []string{"result", "file", "error"}
	answerKeys = append([]string{"with", "sequence"}, resultKeys...)
)

// tools adds a list of tools to c, in place of those with the same names.
func (r *Decoder) tools(c *spec.Case, list *yaml.Node) {
	var own []mock.Tool
	earlier := len(r.Problems)
	for _, item := range r.Items("tools", list) {
		f := r.Fields("a tool", item, toolKeys...)
		tool := mock.Tool{Path: r.Source.Path, Line: item.Line, Name: r.Required("a tool", item, f, "name"), Description: r.Optional(f, "description")}
		if n := f["parameters"]; !isLeftOut(n) {
			tool.Parameters = json.RawMessage(r.jsonText("parameters", n))
		}
		for _, answer := range r.Items("answers", f["answers"]) {
			tool.Answers = append(tool.Answers, r.answer(answer))
		}
		own = append(own, tool)
	}
	if len(own) == 0 {
		return
	}
	if len(r.Problems) == earlier { // else more would follow from those
		mock.Check(own, r.Errorf)
	}
	c.Tools = mock.Override(c.Tools, own)
}

func (r *Decoder) answer(item *yaml.Node) mock.Answer {
	f := r.Fields("an answer", item, answerKeys...)
	answer := mock.Answer{Line: item.Line}
	if n := f["with"]; n != nil {
		if answer.With = r.jsonText("with", n); answer.With == "" {
			r.Errorf(n.Line, "with has no value; leave it out to match any call")
		}
	}
	if countKeys(f, resultKeys...)+countKeys(f, "sequence") != 1 {
		r.Errorf(item.Line, "an answer takes one of result, file, error and sequence")
		return answer
	}
	if f["sequence"] == nil {
		answer.Result = r.result(f)
		return answer
	}
	for _, step := range r.Items("sequence", f["sequence"]) {
		fields := Fields{"result": step}
		if step.Kind != yaml.ScalarNode {
			fields = r.Fields("a step of a sequence", step, resultKeys...)
		}
		if len(fields) != 1 {
			r.Errorf(step.Line, "a step of a sequence takes one of result, file and error")
			return answer
		}
		answer.Sequence = append(answer.Sequence, r.result(fields))
	}
	if len(answer.Sequence) == 0 {
		r.Errorf(f["sequence"].Line, "the sequence is empty")
	}
	return answer
}

func countKeys(f Fields, keys ...string) (n int) {
	for _, key := range keys {
		if f[key] != nil {
			n++
		}
	}
	return n
}

// result reads the one of resultKeys that f has.
func (r *Decoder) result(f Fields) mock.Result {
	if n := f["file"]; n != nil {
		return r.resultFile(n)
	}
	key := "result"
	if f["error"] != nil {
		key = "error"
	}
	n, result := f[key], mock.Result{Failed: key == "error"}
	switch {
	case isLeftOut(n):
		r.Errorf(n.Line, `%s has no value; write "" for empty text`, key)
	case n.Kind == yaml.ScalarNode:
		result.Text = r.Text(key, n)
	default:
		result.Text = r.jsonText(key, n)
	}
	return result
}

func (r *Decoder) resultFile(n *yaml.Node) mock.Result {
	if r.HasPlaceholder("file", n) { // a cell could name any file in the repository
		r.Errorf(n.Line, "an answer's file takes no placeholder; put the text in a column, and use result")
		return mock.Result{}
	}
	written := r.Filled("file", n)
	if result, ok := r.results[written]; ok {
		return result
	}
	path, err := r.Source.Locate("file", written, r.Source.Folders())
	if err != nil {
		r.Errorf(n.Line, "%v", err)
		return mock.Result{}
	}
	file, err := r.Source.Open(path)
	switch {
	case err != nil:
		r.Errorf(n.Line, "cannot read the file %s: %s", plain.Word(written), textfile.Cause(err))
	case path == r.Source.Path:
		r.Errorf(n.Line, "the file %s is this eval file, which the agent must not see", plain.Word(written))
	case len(file.Data) > maxResultFile:
		r.Errorf(n.Line, "the file %s is over the limit of %d MiB for a result", plain.Word(written), maxResultFile>>20)
	default:
		r.results[written] = mock.Result{Text: file.Text, From: path}
	}
	return r.results[written]
}
