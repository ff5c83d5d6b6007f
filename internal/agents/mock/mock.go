// Package mock holds the tools that a case declares, and answers their calls.
package mock

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/agents"
	"github.com/evals/evals/internal/text/jsonenc"
	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/text/secret"
)

// A Tool is one that a case offers to its agent.
type Tool struct {
	Path string
	Line int

	Name, Description string
	// Parameters is a JSON Schema for an object, or empty if it takes none.
	Parameters json.RawMessage

	// Answers are tried in order, and the first that matches a call answers it.
	Answers []Answer
	// Func, if set, answers every call instead.
	Func func(ctx context.Context, args json.RawMessage) (string, error)
}

// An Answer says what a tool returns for some arguments. Its JSON is an input of recordings.
type Answer struct {
	Line int `json:"-"`
	// With is a JSON object that the arguments must hold. Empty matches any.
	With string `json:"with,omitempty"`
	// Where holds further conditions, which must all be met.
	Where []Condition `json:"where,omitempty"`
	// Result is for every call, unless there is a Sequence, which has one for each.
	Result   Result   `json:"result,omitzero"`
	Sequence []Result `json:"sequence,omitempty"`
}

// A Result is what one call returns.
type Result struct {
	Text string `json:"text"`
	// Inserts follow Text, in order.
	Inserts []Insert `json:"inserts,omitempty"`
	// Failed makes Text an error.
	Failed bool `json:"failed,omitempty"`
	// From is the file that Text was read from, if any.
	From string `json:"-"`
}

// Of returns a host's functions as tools that are declared at that place.
func Of(tools []agents.Tool, path string, line int) (declared []Tool) {
	for _, t := range tools {
		declared = append(declared, Tool{Path: path, Line: line, Name: t.Name, Description: t.Description, Parameters: t.Parameters, Func: t.Call})
	}
	return declared
}

// Override returns a new list, in which own take the place of those of shared with the same name.
func Override(shared, own []Tool) []Tool {
	names := map[string]bool{}
	for _, t := range own {
		names[t.Name] = true
	}
	return append(slices.DeleteFunc(slices.Clone(shared), func(t Tool) bool { return names[t.Name] }), own...)
}

// Files returns the files that results were read from.
func Files(tools []Tool) (files []string) {
	for _, t := range tools {
		for _, a := range t.Answers {
			for _, result := range append([]Result{a.Result}, a.Sequence...) {
				if result.From != "" {
					files = append(files, result.From)
				}
			}
		}
	}
	return files
}

// Start returns the tools for one trial, with every sequence at its start.
func Start(tools []Tool) (started []agents.Tool) {
	for _, t := range tools {
		tool := agents.Tool{Name: t.Name, Description: t.Description, Parameters: t.Parameters, Call: t.Func}
		if t.Func == nil {
			tool.Call = (&player{Tool: t, used: make([]int, len(t.Answers))}).call
			tool = agents.Mocked(tool, jsonenc.Compact(t.Answers), fmt.Sprintf("%s:%d", t.Path, t.Line))
		}
		started = append(started, tool)
	}
	return started
}

// A player answers one tool's calls in one trial.
type player struct {
	Tool
	mu   sync.Mutex
	used []int // how often each answer was
}

func (p *player) call(_ context.Context, args json.RawMessage) (string, error) {
	i := slices.IndexFunc(p.Answers, func(a Answer) bool { return a.matches(args) })
	if i < 0 {
		return "", p.miss(args, "which no answer matches")
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	answer := p.Answers[i]
	result := answer.Result
	if p.used[i]++; len(answer.Sequence) > 0 {
		if p.used[i] > len(answer.Sequence) {
			return "", p.miss(args, "past the end of its sequence of "+plain.Count(len(answer.Sequence), "result"))
		}
		result = answer.Sequence[p.used[i]-1]
	}
	if result.Failed {
		return "", errors.New(result.textFor(args))
	}
	return result.textFor(args), nil
}

func (p *player) miss(args json.RawMessage, why string) error {
	const shownBytes = 1000
	masked, _ := secret.MaskJSON(args)
	shown := plain.Cut(plain.Line(strings.ToValidUTF8(secret.Mask(string(masked)), "\uFFFD")), shownBytes)
	return &agents.Miss{Tool: p.Name, Text: fmt.Sprintf("the agent called %s(%s), %s", p.Name, shown, why)}
}

// matches asks the check tool-called, so that "with" means one thing.
func (a Answer) matches(args json.RawMessage) bool {
	const name = "tool"
	out := assert.Output{ToolCalls: []assert.ToolCall{{Name: name, Args: args}}}
	result, err := assert.ToolCalled(name).With(cmp.Or(a.With, "{}")).Match(context.Background(), out)
	return err == nil && result.Pass && !slices.ContainsFunc(a.Where, func(c Condition) bool { return !c.holds(args) })
}
