package agents

import (
	"encoding/json"
	"errors"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/sys/workspace"
	"github.com/evals/evals/internal/tape"
)

// A run is a paid agent's work. The types in this file, with their JSON names,
// are part of the format of recordings: add to them, but rename and remove nothing.
type run struct {
	Turns     []turn         `json:"turns"`
	Context   []string       `json:"context,omitempty"`
	ToolCalls []toolCall     `json:"tool_calls,omitempty"`
	Skills    []string       `json:"skills,omitempty"`
	TextOnly  bool           `json:"text_only,omitempty"`
	MoreTools bool           `json:"more_tools,omitempty"`
	Traffic   assert.Traffic `json:"traffic,omitzero"`
	// UnseenTurns is Traffic's, which its JSON leaves out.
	UnseenTurns []int `json:"unseen_turns,omitempty"`
	// Failure is the text of an [ErrFailed].
	Failure string `json:"failure,omitempty"`

	LastMessage text            `json:"last_message,omitempty"`
	Structured  bool            `json:"structured,omitempty"`
	Metadata    json.RawMessage `json:"metadata,omitempty"`

	Provided *provided `json:"provided,omitempty"`

	Files []workspace.Change `json:"files,omitempty"`
	Gaps  []string           `json:"gaps,omitempty"`
	// Dir is the folder of the workspace that the output names, if it names one.
	Dir string `json:"dir,omitempty"`
	// Reported is what the agent itself said of its files.
	Reported *reported `json:"reported,omitempty"`

	Repo      repoInputs        `json:"repo,omitzero"`
	Read      tape.Listing      `json:"read,omitempty"`
	Programs  map[string]string `json:"programs,omitempty"`
	StepJudge string            `json:"step_judge,omitempty"`
	StepCLI   string            `json:"step_cli,omitempty"`

	UserEnd   assert.UserEnd `json:"user_end,omitempty"`
	UserModel string         `json:"user_model,omitempty"`
}

type reported struct {
	// Folder is set if it named a folder outside the workspace.
	Folder bool `json:"folder,omitempty"`
	// Changes are nil if it listed none.
	Changes []workspace.Change `json:"changes,omitzero"`
}

type turn struct {
	Prompt text `json:"prompt"`
	Reply  text `json:"reply"`

	Simulated bool `json:"simulated,omitempty"`
}

type toolCall struct {
	Name   string          `json:"name"`
	Args   json.RawMessage `json:"args,omitempty"`
	Result text            `json:"result,omitempty"`
	Failed bool            `json:"failed,omitempty"`
	Turn   int             `json:"turn,omitempty"`
}

type text = workspace.Text

func newRun(out assert.Output) run {
	r := run{Turns: []turn{{text(out.Prompt), text(out.Reply), false}}, Context: out.Context, Skills: out.Skills, TextOnly: out.TextOnly, Traffic: out.Traffic}
	for _, t := range out.FollowUps {
		r.Turns = append(r.Turns, turn{text(t.Prompt), text(t.Reply), t.Simulated})
	}
	r.UserEnd, r.UnseenTurns = out.UserEnd, out.Traffic.UnseenTurns
	r.LastMessage = text(out.LastMessage)
	for _, call := range out.ToolCalls {
		r.ToolCalls = append(r.ToolCalls, toolCall{call.Name, call.Args, text(call.Result), call.Failed, call.Turn})
	}
	r.Structured, r.Metadata = out.Structured, out.Metadata
	if out.Changes != nil {
		r.Reported = &reported{Changes: []workspace.Change{}}
		for _, c := range out.Changes {
			r.Reported.Changes = append(r.Reported.Changes, workspace.Change{Path: c.Path, Kind: c.Kind, Diff: c.Diff})
		}
	}
	return r
}

func (r *run) output() assert.Output {
	out := assert.Output{Prompt: string(r.Turns[0].Prompt), Reply: string(r.Turns[0].Reply), Context: r.Context, Skills: r.Skills, TextOnly: r.TextOnly, Traffic: r.Traffic}
	for _, t := range r.Turns[1:] {
		out.FollowUps = append(out.FollowUps, assert.Turn{Prompt: string(t.Prompt), Reply: string(t.Reply), Simulated: t.Simulated})
	}
	out.UserEnd, out.Traffic.UnseenTurns = r.UserEnd, r.UnseenTurns
	out.LastMessage = string(r.LastMessage)
	for _, call := range r.ToolCalls {
		out.ToolCalls = append(out.ToolCalls, assert.ToolCall{Name: call.Name, Args: call.Args, Result: string(call.Result), Failed: call.Failed, Turn: call.Turn})
	}
	out.Structured, out.Metadata = r.Structured, r.Metadata
	if r.Reported != nil && r.Reported.Changes != nil {
		out.Changes = []assert.Change{}
		for _, c := range r.Reported.Changes {
			out.Changes = append(out.Changes, assert.Change{Path: c.Path, Kind: c.Kind, Diff: c.Diff})
		}
	}
	return out
}

// UnmarshalJSON refuses a run that has no output.
func (r *run) UnmarshalJSON(data []byte) error {
	type fields run
	if err := json.Unmarshal(data, (*fields)(r)); err != nil || len(r.Turns) > 0 {
		return err
	}
	return errors.New("the agent's run has no turns")
}

// failure is a recorded [ErrFailed].
type failure string

func (f failure) Error() string        { return string(f) }
func (f failure) Is(target error) bool { return target == ErrFailed }
