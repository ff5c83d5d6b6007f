package assert

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/evals/evals/internal/text/excerpt"
	"github.com/evals/evals/internal/text/fold"
	"github.com/evals/evals/internal/text/jsonpath"
)

// JSONPath wants the reply to be JSON with a value at path, and the matchers to
// pass with that value as the reply: a string's own text, or else JSON.
//
// The path is written as $.items[0].name, with ['key'] for an awkward key and
// [*] for every element, or in gjson's syntax, such as items.0.name or items.#.
// With [*], the matchers get one list, and it is an error if one of them is true
// only of an element.
func JSONPath(path string, matchers ...Matcher) Matcher {
	query, invalid := gjsonPath(fold.Accents(path))
	c := &check{wanted: "json-path " + excerpt.Verbatim(path), argument: path, invalid: invalid}
	var inner Matcher
	if len(matchers) > 0 {
		if inner = matchers[0]; len(matchers) > 1 {
			inner = All(matchers...)
		}
		c.wanted += " " + describe(inner)
		c.invalid, c.paid, c.inner = cmp.Or(invalid, Validate(inner)), IsPaid(inner), []Matcher{inner}
	}
	// gjson answers a search that finds nothing with an empty array.
	searches := strings.Contains(query, "#.") || strings.HasSuffix(query, ")#")
	c.match = onJSON(func(ctx context.Context, out Output, text string) (Result, error) {
		value := gjson.Get(text, query)
		switch {
		case !value.Exists(), searches && strings.Trim(value.Raw, "[],") == "":
			return Result{Found: "nothing at that path in " + compact(text)}, nil
		case inner == nil:
			return Result{Pass: true, Found: compact(value.Raw)}, nil
		case searches:
			if err := meantForElements(ctx, inner, out, value); err != nil {
				return Result{}, err
			}
		}
		return matchValue(ctx, inner, out, value)
	})
	return c
}

func matchValue(ctx context.Context, m Matcher, out Output, value gjson.Result) (Result, error) {
	if value.Type == gjson.String {
		return match(context.WithValue(ctx, stringKey{}, value), m, asReply(out, value.Str))
	}
	return match(context.WithValue(ctx, stringKey{}, nil), m, asReply(out, value.Raw))
}

// meantForElements is the error for a check in m that fails on a list but passes
// on one of its elements, since its negation would pass on what it forbids.
func meantForElements(ctx context.Context, m Matcher, out Output, values gjson.Result) error {
	if n, ok := m.(negation); ok {
		return meantForElements(ctx, n.inner, out, values)
	}
	if c, ok := m.(*check); ok && c.combines {
		for _, member := range c.inner {
			if err := meantForElements(ctx, member, out, values); err != nil {
				return err
			}
		}
		return nil
	}
	if s, ok := m.(Scorer); ok && s.scale != nil { // the other elements would water down a likeness
		return fmt.Errorf("the path gives the list %s, and %s compares one text; name an element, as in [0]", compact(values.Raw), m)
	}
	if IsPaid(m) {
		return nil
	}
	if whole, err := matchValue(ctx, m, out, values); err != nil || whole.Pass {
		return err
	}
	for pending := values.Array(); len(pending) > 0; pending = pending[1:] {
		element := pending[0]
		if result, err := matchValue(ctx, m, out, element); err == nil && result.Pass {
			return fmt.Errorf(`the path gives the list %s, and %s is true only of an element; name one, as in [0], or check the list, as in json-schema: {"contains": {"const": %s}}`,
				compact(values.Raw), m, compact(element.Raw))
		}
		if element.IsArray() {
			pending = append(pending, element.Array()...)
		}
	}
	return nil
}

// stringKey holds the JSON string whose text [JSONPath] has made the reply.
type stringKey struct{}

// onValue is [onJSON] for a check that must tell "7" from 7 at a path. A string
// that may hold an object or an array is still read as JSON itself.
func onValue(match func(context.Context, Output, string) (Result, error)) func(context.Context, Output) (Result, error) {
	return func(ctx context.Context, out Output) (Result, error) {
		if s, ok := ctx.Value(stringKey{}).(gjson.Result); ok && s.Str == out.Reply && !strings.ContainsAny(s.Str, "{[") {
			out.Reply = s.Raw
		}
		return onJSON(match)(ctx, out)
	}
}

func gjsonPath(path string) (string, error) {
	if err := needed("path", path); err != nil {
		return "", err
	}
	return jsonpath.Query(path)
}
