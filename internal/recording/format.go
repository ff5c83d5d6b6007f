// Package recording stores what a case paid for, one readable JSON file a case,
// and says when that is out of date.
//
// The types in this file, with their JSON names, are the stored format. Add to
// them, but rename and remove nothing.
package recording

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/tape/httptape"
	"github.com/evals/evals/internal/text/jsonenc"
)

const version = 1

type file struct {
	Version int    `json:"version"`
	Eval    string `json:"eval"`
	Case    string `json:"case"`
	// Takes are by name, such as "trial 1" or "trial 2 without the skill".
	Takes map[string]Take `json:"takes"`
}

// A Take is what was paid for in one trial. A paid agent has a Run, and a
// host's own code has Requests.
type Take struct {
	Run      *Run                `json:"run,omitempty"`
	Requests []httptape.Exchange `json:"requests,omitempty"`
	Gradings []Grading           `json:"gradings,omitempty"`
}

// An Origin says who gave a recorded answer, and what they were given.
type Origin struct {
	By     string    `json:"by"`                    // the agent or judge, such as "openai"
	Asked  string    `json:"model_asked,omitempty"` // the model that was asked for
	Model  string    `json:"model,omitempty"`       // the model that was reported
	Date   time.Time `json:"date"`
	Inputs Inputs    `json:"inputs"`
}

// A Run is a paid agent's work.
type Run struct {
	Origin
	// Repo is the part of the repository that the run depends on.
	Repo RepoInputs `json:"repo,omitzero"`

	Turns     []Turn       `json:"turns"`
	ToolCalls []ToolCall   `json:"tool_calls,omitempty"`
	Skills    []string     `json:"skills,omitempty"`
	TextOnly  bool         `json:"text_only,omitempty"`
	Files     []File       `json:"files,omitempty"`
	Usage     assert.Usage `json:"usage,omitzero"`
	Millis    int64        `json:"millis"`

	// Reported is what an agent that did not use the case's folder said of its own.
	Reported *Reported `json:"reported,omitempty"`
	// StepJudge is the model that was asked to judge a flow's steps.
	StepJudge string `json:"step_judge,omitempty"`

	// Failure is why the run failed whatever its checks say, as a flow can.
	Failure string `json:"failure,omitempty"`
}

// Reported is an agent's own account of its files, which cannot be rebuilt.
type Reported struct {
	// Folder is set if it named a folder for checks to look in.
	Folder bool `json:"folder,omitempty"`
	// Changes have a path, a kind and a diff. They are nil if it listed none.
	Changes []File `json:"changes,omitzero"`
}

// RepoInputs fingerprint files of the repository.
type RepoInputs struct {
	// Depth, if set, means the whole tree, with a digest for each file or
	// folder that many levels down.
	Depth   int    `json:"depth,omitempty"`
	Digests Inputs `json:"digests,omitempty"`
}

// A Turn is a message and its answer.
type Turn struct {
	Prompt Text `json:"prompt"`
	Reply  Text `json:"reply"`
}

// A ToolCall is one use of a tool.
type ToolCall struct {
	Name   string          `json:"name"`
	Args   json.RawMessage `json:"args,omitempty"`
	Result Text            `json:"result,omitempty"`
	Failed bool            `json:"failed,omitempty"`
}

// A File is a change to the workspace.
type File struct {
	Path       string            `json:"path"`
	Kind       assert.ChangeKind `json:"kind"`
	Text       Text              `json:"text,omitempty"`
	Base64     []byte            `json:"base64,omitempty"`
	Link       string            `json:"link,omitempty"`
	Executable bool              `json:"executable,omitempty"`
	Folder     bool              `json:"folder,omitempty"`
	Diff       Text              `json:"diff,omitempty"`
	// RootMark, if set, stands for the workspace's path in Text and Link.
	RootMark string `json:"workspace_as,omitempty"`
}

// A Grading is a judge's answer to one request.
type Grading struct {
	Origin
	Verdicts []Verdict    `json:"verdicts"`
	Omitted  []string     `json:"omitted,omitempty"`
	Usage    assert.Usage `json:"usage,omitzero"`
}

// A Verdict is the decision on one criterion.
type Verdict struct {
	Criterion string `json:"criterion"`
	Pass      bool   `json:"pass"`
	Reason    string `json:"reason,omitempty"`
	Evidence  string `json:"evidence,omitempty"`
	Votes     []bool `json:"votes,omitempty"`
}

// Text is stored as a string or, if it has several lines, as a list of them, so
// that a change to one line is a change to one line of the file.
type Text string

// MarshalJSON implements [json.Marshaler].
func (t Text) MarshalJSON() ([]byte, error) {
	if strings.Contains(string(t), "\n") {
		return encode(strings.Split(string(t), "\n"))
	}
	return encode(string(t))
}

// UnmarshalJSON implements [json.Unmarshaler].
func (t *Text) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return json.Unmarshal(data, (*string)(t))
	}
	var lines []string
	err := json.Unmarshal(data, &lines)
	*t = Text(strings.Join(lines, "\n"))
	return err
}

func encode(value any) ([]byte, error) { return jsonenc.Marshal(value, "  ") }
