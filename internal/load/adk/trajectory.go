package adk

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/text/jsonenc"
	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/text/secret"
)

// An order is a match_type.
type order int

const (
	exact    order = iota // these calls and no other
	inOrder               // these in order, among others
	anyOrder              // these in any order, among others
)

var orderNames = []string{"EXACT", "IN_ORDER", "ANY_ORDER"}

// A call is a tool's name, and its arguments in [canonical] form.
type call struct{ name, args string }

const noArgs = "{}"

// A trajectory is the tool calls that one turn must make.
type trajectory struct {
	calls      []call
	order      order
	ignoreArgs bool
}

func (t trajectory) matcher() assert.Matcher {
	if t.ignoreArgs {
		t.calls = slices.Clone(t.calls)
		for i := range t.calls {
			t.calls[i].args = ""
		}
	}
	return assert.Keyed(assert.Func(orderNames[t.order]+" "+describe(t.calls), t.match), fmt.Sprint(t.calls))
}

func (t trajectory) match(ctx context.Context, out assert.Output) (assert.Result, error) {
	// Our own checks know when calls are hidden, when a tool could not have been
	// called, and when the lack of a call proves nothing.
	if _, err := assert.MaxToolCalls(len(out.ToolCalls)).Match(ctx, out); err != nil {
		return assert.Result{}, err
	}
	takesArgs := map[string]bool{}
	for _, c := range t.calls {
		takesArgs[c.name] = takesArgs[c.name] || c.args != "" && c.args != noArgs
	}
	for _, name := range slices.Sorted(maps.Keys(takesArgs)) {
		if _, err := assert.ToolCalled(name).Match(ctx, out); err != nil {
			return assert.Result{}, err
		}
	}
	made := make([]call, len(out.ToolCalls))
	for i, c := range out.ToolCalls {
		if len(c.Args) == 0 && takesArgs[c.Name] {
			return assert.Result{}, fmt.Errorf("the agent reports a call of %s without its arguments; report them, or set ignore_args", plain.Word(c.Name))
		}
		if made[i].name = c.Name; !t.ignoreArgs {
			made[i].args = canonical(string(c.Args))
		}
	}
	return assert.Result{Pass: t.accepts(made), Found: describe(made)}, nil
}

func (t trajectory) accepts(made []call) bool {
	switch t.order {
	case inOrder:
		rest := t.calls
		for _, c := range made {
			if len(rest) > 0 && c == rest[0] {
				rest = rest[1:]
			}
		}
		return len(rest) == 0
	case anyOrder:
		spare := map[call]int{}
		for _, c := range made {
			spare[c]++
		}
		for _, c := range t.calls {
			if spare[c]--; spare[c] < 0 {
				return false
			}
		}
		return true
	default:
		return slices.Equal(t.calls, made)
	}
}

func describe(calls []call) string {
	if len(calls) == 0 {
		return "no tool calls"
	}
	shown := make([]string, len(calls))
	for i, c := range calls {
		shown[i] = plain.Cut(plain.Line(secret.Mask(c.name+c.args)), 200)
	}
	return "tool calls [" + strings.Join(shown, ", ") + "]"
}

// canonical returns one text for all arguments that Python finds equal: keys
// are sorted, 1.0 is 1, and whole numbers keep every digit.
func canonical(args string) string {
	if args == "" || args == "null" {
		return noArgs
	}
	decoder := json.NewDecoder(strings.NewReader(args))
	decoder.UseNumber()
	var value any
	if decoder.Decode(&value) != nil {
		return args
	}
	return jsonenc.Compact(withPlainNumbers(value))
}

func withPlainNumbers(value any) any {
	switch v := value.(type) {
	case map[string]any:
		for key, member := range v {
			v[key] = withPlainNumbers(member)
		}
	case []any:
		for i, item := range v {
			v[i] = withPlainNumbers(item)
		}
	case json.Number:
		if f, err := v.Float64(); err == nil && strings.ContainsAny(v.String(), ".eE") {
			return json.Number(strconv.FormatFloat(f, 'f', -1, 64))
		}
	}
	return value
}
