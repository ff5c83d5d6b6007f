package recording

import (
	"bytes"
	"encoding/json"
	"time"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/sys/workspace"
	"github.com/evals/evals/internal/text/secret"
	"github.com/evals/evals/judge"
)

// NewRun returns the stored form of an agent's work. Keys in the files are
// masked; out is expected to be masked already.
func NewRun(origin Origin, out assert.Output, changes []workspace.Change) *Run {
	r := &Run{
		Origin: origin,
		Turns:  []Turn{{Text(out.Prompt), Text(out.Reply)}},
		Skills: out.Skills, TextOnly: out.TextOnly, Usage: out.Usage,
		Millis: max(1, out.Duration.Milliseconds()), // zero would mean that it was not timed
	}
	for _, turn := range out.FollowUps {
		r.Turns = append(r.Turns, Turn{Text(turn.Prompt), Text(turn.Reply)})
	}
	for _, call := range out.ToolCalls {
		r.ToolCalls = append(r.ToolCalls, ToolCall{call.Name, call.Args, Text(call.Result), call.Failed})
	}
	for _, c := range changes {
		f := File{Path: c.Path, Kind: c.Kind, Link: c.Link, Executable: c.Executable, Folder: c.Folder, Diff: Text(secret.Mask(c.Diff)), RootMark: c.RootMark}
		if content := secret.Mask(string(c.Content)); workspace.IsText(c.Content) {
			f.Text = Text(content)
		} else {
			f.Base64 = []byte(content)
		}
		r.Files = append(r.Files, f)
	}
	return r
}

// NewReported returns the stored form of out's own folder and changes.
func NewReported(out assert.Output) *Reported {
	r := &Reported{Folder: out.Dir != ""}
	if out.Changes != nil {
		r.Changes = []File{}
	}
	for _, c := range out.Changes {
		r.Changes = append(r.Changes, File{Path: c.Path, Kind: c.Kind, Diff: Text(c.Diff)})
	}
	return r
}

// Output returns the run as its agent did, and the changes that rebuild its folder.
func (r *Run) Output() (assert.Output, []workspace.Change) {
	out := assert.Output{
		Prompt: string(r.Turns[0].Prompt), Reply: string(r.Turns[0].Reply),
		Skills: r.Skills, TextOnly: r.TextOnly, Model: r.Model,
		Usage: r.Usage, Duration: time.Duration(r.Millis) * time.Millisecond,
	}
	for _, turn := range r.Turns[1:] {
		out.FollowUps = append(out.FollowUps, assert.Turn{Prompt: string(turn.Prompt), Reply: string(turn.Reply)})
	}
	for _, call := range r.ToolCalls {
		var args bytes.Buffer
		_ = json.Compact(&args, call.Args) // fails only where there are no arguments
		out.ToolCalls = append(out.ToolCalls, assert.ToolCall{Name: call.Name, Args: args.Bytes(), Result: string(call.Result), Failed: call.Failed})
	}
	if r.Reported != nil && r.Reported.Changes != nil {
		out.Changes = []assert.Change{}
		for _, f := range r.Reported.Changes {
			out.Changes = append(out.Changes, assert.Change{Path: f.Path, Kind: f.Kind, Diff: string(f.Diff)})
		}
	}
	var changes []workspace.Change
	for _, f := range r.Files {
		changes = append(changes, workspace.Change{
			Path: f.Path, Kind: f.Kind, Diff: string(f.Diff),
			Content: append([]byte(f.Text), f.Base64...), Link: f.Link, Executable: f.Executable, Folder: f.Folder, RootMark: f.RootMark,
		})
	}
	return out, changes
}

// NewGrading returns the stored form of a judge's answer on criteria.
func NewGrading(origin Origin, criteria []string, resp judge.Response) Grading {
	g := Grading{Origin: origin, Omitted: resp.Omitted, Usage: resp.Usage}
	for i, v := range resp.Verdicts {
		g.Verdicts = append(g.Verdicts, Verdict{secret.Mask(criteria[i]), v.Pass, secret.Mask(v.Reason), secret.Mask(v.Evidence), v.Votes})
	}
	return g
}

// Response returns the grading as its judge did.
func (g *Grading) Response() judge.Response {
	resp := judge.Response{Omitted: g.Omitted, Model: g.Model, Usage: g.Usage}
	for _, v := range g.Verdicts {
		resp.Verdicts = append(resp.Verdicts, judge.Verdict{Pass: v.Pass, Reason: v.Reason, Evidence: v.Evidence, Votes: v.Votes})
	}
	return resp
}
