// Package agents holds what all agents share: the task, the loop over its turns,
// and the recording of a paid run.
package agents

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/model/chat"
	"github.com/evals/evals/internal/text/suggest"
)

// An Agent is the subject of an eval. It may be given several tasks at once.
type Agent interface {
	// Run holds the whole conversation: the prompt, then each follow-up. An
	// error means that the case could not be evaluated, not that it failed.
	Run(ctx context.Context, task Task) (assert.Output, error)
}

// A Task is one case, as its agent sees it. It never holds the checks.
type Task struct {
	// Prompt is the user's message, and FollowUps are the later ones.
	Prompt    string
	FollowUps []string
	// History holds the turns so far, for an agent that is called once a turn.
	History []assert.Turn
	// User, if set, writes the messages after those. Only agent.Func and the
	// built-in agents can ask it. A wrapper changes them with its method Rewritten.
	User *User
	// Vars are the columns of a dataset's row, and the case's variables.
	Vars map[string]string

	// Instructions is the system prompt: the run's, and the body of an agent or command file.
	Instructions string
	// Skills are the skills that the agent may load.
	Skills []Skill
	// Follow names the one of Skills that the agent is told to follow, if any.
	Follow string
	// TriggerOnly asks only which skills the agent loads in its first turn.
	// Nothing else may happen, and Skills have no bodies.
	TriggerOnly bool

	// Tools are offered to the agent beside its own.
	Tools []Tool

	// Model and Effort are what the run asks for. An agent built with its own
	// keeps those.
	Model, Effort string
	// Generation is what the case's file asks of the model.
	Generation Generation
	// Shell is set if the host lets the agent run commands.
	Shell bool
	// ReadOnly asks the agent to offer no tool that writes.
	ReadOnly bool
	// Env holds NAME=value pairs to add to the environment of the agent's commands:
	// the case's own, but for keys and addresses, and a PATH that starts with its stubs.
	Env []string

	// Workspace is the case's throwaway folder. It is nil only in a Task made by hand.
	Workspace Workspace

	chat bool
}

// AsChat marks task as one whose prompt means nothing without its Instructions and History.
func AsChat(task Task) Task {
	task.chat = true
	return task
}

// IsChat reports whether task came from [AsChat].
func IsChat(task Task) bool { return task.chat }

// Generation holds a case's settings for the model. A zero field asks nothing,
// and an agent built with its own keeps those. Its JSON is an input of recordings.
type Generation struct {
	Temperature *float64 `json:"temperature,omitempty"`
	MaxTokens   int      `json:"max_tokens,omitempty"`
	// MaxTurns limits the model calls for one message.
	MaxTurns int `json:"max_turns,omitempty"`
	// Bare asks for the model alone, without the tools for files and the shell.
	Bare bool `json:"bare,omitempty"`
	// Effort is asked for where the run names none.
	Effort string `json:"effort,omitempty"`
	chat.Options

	// Functions are offered to the model, and never run. A call ends its turn, and
	// is written into the reply in OpenAI's form or, with CallsAsBlocks, Anthropic's.
	Functions     []Function `json:"functions,omitempty"`
	CallsAsBlocks bool       `json:"calls_as_blocks,omitempty"`
}

// A Function is a tool that nothing answers.
type Function struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Parameters  json.RawMessage `json:"parameters,omitempty"`
	Strict      bool            `json:"strict,omitempty"`
}

// Var returns one of task.Vars by its name, in any letter case and with spaces, - or _.
func Var(task Task, name string) (string, bool) {
	names := slices.Sorted(maps.Keys(task.Vars))
	if i := suggest.Index(names, name); i >= 0 {
		return task.Vars[names[i]], true
	}
	return "", false
}

// A Tool is one that a case or the host provides.
type Tool struct {
	Name, Description string
	// Parameters is a JSON Schema for an object, or empty if it takes none.
	Parameters json.RawMessage
	// Call answers one call. An error is the tool's own, which the model is shown.
	Call func(ctx context.Context, args json.RawMessage) (string, error)

	answers, place string // see [Mocked]
}

// A Skill is a SKILL.md and the files beside it.
type Skill struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	// Body is the text after the frontmatter.
	Body string `json:"body"`
	// Path is the skill's folder in the workspace, from Workspace.Root and
	// with forward slashes: .agents/skills/<name>.
	Path string `json:"path"`
	// Plugin is the folder of its plugin, like Path, if it needs that. Path is then inside it.
	Plugin string `json:"plugin,omitempty"`

	// WhenToUse is listed after the description.
	WhenToUse string `json:"when_to_use,omitempty"`
	// Paths are globs, joined by commas. Claude Code lists the skill only once it has touched such a file.
	Paths string `json:"paths,omitempty"`
	// UserOnly is disable-model-invocation, which keeps the skill from Claude Code's model.
	UserOnly bool `json:"user_only,omitempty"`
	// ExplicitOnly is allow_implicit_invocation: false, which keeps it from Codex's.
	ExplicitOnly bool `json:"explicit_only,omitempty"`
}

// A Workspace is a folder that holds a case's fixtures and skills, and is
// removed when the case ends.
type Workspace interface {
	// Dir returns the folder that the agent starts in. The first call makes it.
	Dir() (string, error)
	// Root returns the top of the workspace. It is above Dir where the case
	// starts in a subfolder, as in a copy of a repository.
	Root() (string, error)
}

// Paragraphs joins those of the texts that are not empty.
func Paragraphs(texts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return text == "" }), "\n\n")
}
