package mock

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/evals/evals/internal/text/jsregexp"
)

// A Condition is about one argument, which must be there. A zero field asks nothing more.
type Condition struct {
	// Argument is its name, with dots to reach inside it.
	Argument string `json:"argument"`
	// Type is object, array, boolean, number or string.
	Type string `json:"type,omitempty"`
	// Pattern is JavaScript's, and is looked for in the argument's text.
	Pattern string `json:"pattern,omitempty"`
	Flags   string `json:"flags,omitempty"`
	// OneOf lists the texts that it may have.
	OneOf []string `json:"one_of,omitempty"`
}

func (c Condition) holds(args json.RawMessage) bool {
	value := argument(args, c.Argument)
	switch {
	case !value.Exists(), c.Type != "" && c.Type != typeOf(value), c.OneOf != nil && !slices.Contains(c.OneOf, value.String()):
		return false
	case c.Pattern == "":
		return true
	}
	pattern, err := jsregexp.Compile(c.Pattern, c.Flags)
	if err != nil {
		return false
	}
	found, _ := pattern.Find(value.String(), 1) // too slow is no match
	return len(found) > 0
}

// An Insert is a part of a result: the text of an argument, if the call has it, and then Text.
type Insert struct {
	Argument string `json:"argument"`
	Text     string `json:"text,omitempty"`
}

func (r Result) textFor(args json.RawMessage) string {
	parts := []string{r.Text}
	for _, insert := range r.Inserts {
		parts = append(parts, argument(args, insert.Argument).String(), insert.Text)
	}
	return strings.Join(parts, "")
}

func argument(args json.RawMessage, name string) gjson.Result {
	value := gjson.ParseBytes(args)
	for key := range strings.SplitSeq(name, ".") {
		value = value.Get(gjson.Escape(key))
	}
	return value
}
