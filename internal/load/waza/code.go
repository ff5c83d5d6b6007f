package waza

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/sys/script"
	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/text/jsonenc"
	"github.com/evals/evals/internal/text/lazyregexp"
	"github.com/evals/evals/internal/text/plain"
)

// evaluators hold the body of a function that gives the truth of an expression over names.
var evaluators = map[script.Language]string{
	script.Python: `import re
names.update({f.__name__: f for f in (len, any, all, str, int, float, bool, list, dict, re)}, __builtins__={})
return bool(eval(expression, names))`,
	script.JavaScript: `const {output, outcome, transcript, tool_calls, errors, duration_ms} = names, True = true, False = false;
return Boolean(eval(expression));`,
}

func (d *decoder) code(v node.Value) {
	config := d.fields(v, "a code grader", "assertions language")
	language := script.Python
	if written := config["language"]; written.Word() != "" {
		if language = script.Language(written.Word()); evaluators[language] == "" {
			d.fail(written.Line, "the language %s is not supported; use python or javascript", plain.Word(written.Word()))
			return
		}
	}
	evaluate := script.Func{Language: language, Dir: d.home.folder(), Params: []string{"expression", "names"}, Body: evaluators[language]}
	for _, item := range d.texts(config["assertions"]) {
		expression := item.Word()
		wanted := string(language) + " " + expression
		if holds := parseCondition(language, expression); holds != nil {
			d.checkReply(item.Line, assert.Func(wanted, func(_ context.Context, out assert.Output) (assert.Result, error) {
				return assert.Result{Pass: holds(out.Reply), Found: describe(out.Reply)}, unfinished(out)
			}))
			continue
		}
		d.checkRun(item.Line, assert.Func(wanted, interpreted(evaluate, expression)))
		d.onRun[len(d.onRun)-1].NeedsShell = true
	}
}

func describe(reply string) string {
	return plain.Count(len([]rune(reply)), "character") + ": " + plain.Quote(reply, 200)
}

// unfinished is an error for any expression, since it may ask that something is absent.
func unfinished(out assert.Output) error {
	if why := out.Traffic.Unfinished; why != "" {
		return fmt.Errorf("the model gave no whole answer: %s", why)
	}
	return nil
}

var readsCalls = lazyregexp.New(`\b(tool_calls|transcript)\b`)

func interpreted(evaluate script.Func, expression string) func(context.Context, assert.Output) (assert.Result, error) {
	return func(ctx context.Context, out assert.Output) (assert.Result, error) {
		if err := out.HiddenCalls(); err != nil && readsCalls.MatchString(expression) {
			return assert.Result{}, err
		}
		if strings.Contains(expression, "duration_ms") {
			if tape.Timed(ctx); out.Duration == 0 {
				return assert.Result{}, errors.New("the run was not timed")
			}
		}
		given := namesFor(ctx, out)
		value, err := evaluate.Call(ctx, json.RawMessage(jsonenc.Compact(expression)), json.RawMessage(jsonenc.Compact(given)))
		if err != nil {
			return assert.Result{}, err
		}
		return assert.Result{Pass: string(value) == "true", Found: describe(given.Output)}, unfinished(out)
	}
}

// names are what an assertion can read.
type names struct {
	Output     string     `json:"output"`
	Outcome    struct{}   `json:"outcome"`
	Transcript []event    `json:"transcript"`
	ToolCalls  []toolCall `json:"tool_calls"`
	Errors     []event    `json:"errors"`
	DurationMS int64      `json:"duration_ms"`
}

type event struct {
	Type       string          `json:"type"`
	Content    *string         `json:"content,omitempty"`
	ToolCallID string          `json:"tool_call_id,omitempty"`
	ToolName   string          `json:"tool_name,omitempty"`
	Arguments  json.RawMessage `json:"arguments,omitempty"`
	Success    *bool           `json:"success,omitempty"`
	ToolResult *toolResult     `json:"tool_result,omitempty"`
}

type toolCall struct {
	ID        string     `json:"id"`
	Name      string     `json:"name"`
	Arguments arguments  `json:"arguments"`
	Result    toolResult `json:"result"`
	Success   bool       `json:"success"`
}

type toolResult struct {
	Content string `json:"content"`
}

// namesFor puts every tool call before the first reply, since an output does not say which turn made it.
func namesFor(ctx context.Context, out assert.Output) names {
	n := names{Output: out.Reply, ToolCalls: []toolCall{}, Errors: []event{}, DurationMS: out.Duration.Milliseconds()}
	say := func(who, text string) {
		e := event{Type: who + ".message", Content: &text}
		if n.Transcript = append(n.Transcript, e); strings.Contains(text, "error") { // waza's test of an error
			n.Errors = append(n.Errors, e)
		}
	}
	say("user", out.Prompt)
	for i, c := range callsIn(ctx, out) {
		made := toolCall{fmt.Sprint("call-", i+1), c.names[0], c.args, toolResult{c.Result}, !c.Failed}
		n.ToolCalls = append(n.ToolCalls, made)
		n.Transcript = append(n.Transcript,
			event{Type: "tool.execution_start", ToolCallID: made.ID, ToolName: made.Name, Arguments: c.Args},
			event{Type: "tool.execution_complete", ToolCallID: made.ID, Success: &made.Success, ToolResult: &made.Result})
	}
	say("assistant", out.Reply)
	for _, turn := range out.FollowUps {
		say("user", turn.Prompt)
		say("assistant", turn.Reply)
		n.Output = turn.Reply
	}
	return n
}
