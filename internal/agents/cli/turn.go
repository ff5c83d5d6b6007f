package cli

import (
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/tape"
)

// unexplained is the failure of a CLI that gave no reason.
const unexplained = "it gave no reason"

// A turn is what one process's stream has said so far.
type turn struct {
	task       *task
	prompt     string
	mayRefresh bool // the CLI can get past a 401, by refreshing its login

	session, model string
	text           strings.Builder
	midMessage     bool // more text would carry on the last message
	lastMessage    int  // where in text that starts
	calls          []call
	skills         []string
	usage          map[string]tape.Usage // by model

	ended       bool   // the final event came
	decided     bool   // it has shown all that it needs to
	atLimit     bool   // it stopped at its limit of turns
	failure     string // why it failed, in the CLI's words
	incomplete  string // why a reply was cut off or blocked, in the endpoint's words
	unusable    bool   // the failure is one that every request for this model would meet
	badKey      bool   // the failure is a refused key
	rateLimited bool   // the failure is a rate limit that the CLI did not wait out
	behind      string // the failure is that its sandbox lacks this, its real program
	notice      string // the last trouble that it carried on from
}

// A call is a use of a tool, under the id that its result will come with.
type call struct {
	assert.ToolCall
	id string
}

// feed reads one line, and reports whether the process should go on. Lines that
// are not JSON are the CLI's own log output.
func (t *turn) feed(cli *CLI, line []byte) (more bool) {
	if json.Valid(line) {
		cli.read(t, gjson.ParseBytes(line))
	}
	return !t.decided && !t.badKey && !t.overstepped()
}

// overstepped reports whether a model that is to have no tools has called one.
func (t *turn) overstepped() bool { return t.task.bare && len(t.calls) > 0 }

func (t *turn) reply() string { return t.text.String() }

func (t *turn) silent() bool {
	return strings.TrimSpace(t.reply()) == "" && len(t.calls)+len(t.skills) == 0
}

// say adds a whole message to the reply.
func (t *turn) say(message string) {
	t.midMessage = false
	t.sayMore(message)
}

// sayMore adds a piece of a message that comes in pieces.
func (t *turn) sayMore(piece string) {
	if piece == "" {
		return
	}
	if !t.midMessage && t.text.Len() > 0 {
		t.text.WriteString("\n\n")
		t.lastMessage = t.text.Len()
	}
	t.text.WriteString(piece)
	t.midMessage = true
}

// called notes a tool call, or renews one that was announced before.
func (t *turn) called(id, name string, args json.RawMessage) {
	t.midMessage = false
	c := t.callWith(id)
	if c == nil {
		t.calls = append(t.calls, call{id: id})
		c = &t.calls[len(t.calls)-1]
	}
	c.Name, c.Args = name, args
}

// returned notes a tool's result, and returns its call, which is zero if unknown.
func (t *turn) returned(id, result string, failed bool) assert.ToolCall {
	c := t.callWith(id)
	if c == nil {
		return assert.ToolCall{}
	}
	c.Result, c.Failed, c.id = result, failed, "" // some endpoints use an id again
	return c.ToolCall
}

func (t *turn) callWith(id string) *call {
	if i := slices.IndexFunc(t.calls, func(c call) bool { return c.id == id }); i >= 0 && id != "" {
		return &t.calls[i]
	}
	return nil
}

// skillCalled notes the outcome of a call to the CLI's skill tool.
func (t *turn) skillCalled(name string, c assert.ToolCall) {
	skill, staged := t.task.skill(name)
	switch {
	case !c.Failed && staged:
		t.skills = append(t.skills, skill.Name)
	case !c.Failed && name != "":
		t.skills = append(t.skills, name)
	case staged && t.task.TriggerOnly:
		// The model did choose it, so this must not pass as "did not trigger".
		t.failure = fmt.Sprintf("it chose the skill %s and could not load it: %s", skill.Name, c.Result)
	}
}

// fileRead notes the outcome of a call to the CLI's tool for reading files: a
// SKILL.md is a skill loaded by hand.
func (t *turn) fileRead(c assert.ToolCall) {
	file := slashed(gjson.GetBytes(c.Args, "file_path").String())
	for _, skill := range t.task.Skills {
		if !c.Failed && strings.HasSuffix(file, path.Base(path.Dir(pathOf(skill)))+"/"+folderOf(skill)+"/"+skillFile) {
			t.skills = append(t.skills, skill.Name)
		}
	}
}

// spent sets what a model has used, if anything.
func (t *turn) spent(model string, used tape.Usage) {
	if used == (tape.Usage{}) {
		return
	}
	if t.usage == nil {
		t.usage = map[string]tape.Usage{}
	}
	t.usage[model] = used
}

// count reads a number of tokens.
func count(usage gjson.Result, field string) int { return int(max(0, usage.Get(field).Int())) }

// raw returns a value's JSON, or nil if it is absent.
func raw(value gjson.Result) json.RawMessage {
	if !value.Exists() {
		return nil
	}
	return json.RawMessage(value.Raw)
}

// textOf reads content that is either a string or a list of blocks.
func textOf(content gjson.Result) string {
	if !content.IsArray() {
		return content.String()
	}
	var texts []string
	for _, text := range content.Get("#.text").Array() {
		texts = append(texts, text.String())
	}
	return strings.Join(texts, "\n")
}

func slashed(s string) string { return strings.ReplaceAll(s, `\`, "/") }
