package assertion

import (
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"strings"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/load/promptfoo/nunjucks"
	"github.com/evals/evals/internal/text/excerpt"
	"github.com/evals/evals/internal/text/lazyregexp"
)

// decode returns v as JavaScript holds it: numbers are floats, and the last of two equal keys wins.
func decode(v node.Value) (decoded any, err error) {
	text, err := nunjucks.JSON(v)
	if err == nil {
		err = json.Unmarshal([]byte(text), &decoded)
	}
	return decoded, err
}

func equalsJSON(value node.Value) (test, error) {
	want, err := decode(value)
	return onText(func(text string) (bool, string) {
		var got any
		if json.Unmarshal([]byte(text), &got) != nil {
			return false, notJSON(text)
		}
		return reflect.DeepEqual(got, want), verbatim(text)
	}), err
}

func notJSON(text string) string { return "text that is not JSON: " + excerpt.Quote(text) }

func isJSON(value node.Value) (test, error) {
	fits, err := schemaOf(value)
	return func(ctx context.Context, s subject) (assert.Result, error) {
		switch {
		case !json.Valid([]byte(s.Reply)):
			return assert.Result{Found: notJSON(s.Reply)}, nil
		case fits == nil:
			return assert.Result{Pass: true, Found: verbatim(s.Reply)}, nil
		}
		root, errs := node.ParseJSON(s.Reply)
		if root == nil {
			return assert.Result{}, errors.New(errs[0].Message)
		}
		return fit(ctx, fits, node.Value{Node: root})
	}, err
}

func containsJSON(value node.Value) (test, error) {
	fits, err := schemaOf(value)
	if fits == nil {
		fits = assert.ValidJSON()
	}
	return func(ctx context.Context, s subject) (assert.Result, error) {
		objects, err := objectsIn(s.Reply)
		result := assert.Result{Found: "no JSON object in " + excerpt.Quote(s.Reply)}
		for i := 0; i < len(objects) && err == nil && !result.Pass; i++ {
			result, err = fit(ctx, fits, objects[i])
		}
		return result, err
	}, err
}

func fit(ctx context.Context, schema assert.Matcher, value node.Value) (assert.Result, error) {
	text, err := nunjucks.JSON(value)
	if err != nil {
		return assert.Result{}, err
	}
	return schema.Match(ctx, assert.Output{Reply: text})
}

// objectsIn finds objects in prose as leniently as promptfoo: braces are counted
// even in strings, missing ones are supplied, and what is between is read as YAML.
func objectsIn(text string) (objects []node.Value, err error) {
	const longest = 100_000
	// Each open brace starts a scan of its own, which would grow with the square of the text.
	budget := 20*longest + 8*len(text)
	for i := 0; i < len(text); i++ {
		if text[i] != '{' {
			continue
		}
		end, open := i+1, 1
		for ; open > 0 && end < min(len(text), i+longest); end++ {
			switch text[end] {
			case '{':
				open++
			case '}':
				open--
			}
		}
		if budget -= end - i; budget < 0 {
			return nil, errors.New("the reply has too many braces that hold no JSON to be searched")
		}
		if end == i+1 {
			break
		}
		if object, _ := parse(withoutComments(text[i:end] + strings.Repeat("}", open))); object.IsMap() {
			objects, i = append(objects, object), end-1
		}
	}
	return objects, nil
}

// stringOrComment also takes a word with "://" whole, since that is an address.
var stringOrComment = lazyregexp.New(`"(?:\\.|[^"\\\n])*"?|\B'(?:\\.|[^'\\\n])*'?|://\S*|//.*`)

func withoutComments(text string) string {
	return stringOrComment.ReplaceAllStringFunc(text, func(match string) string {
		if strings.HasPrefix(match, "//") {
			return ""
		}
		return match
	})
}
