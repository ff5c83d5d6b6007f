package assert

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/tidwall/gjson"

	"github.com/evals/evals/internal/text/excerpt"
	"github.com/evals/evals/internal/text/fold"
	"github.com/evals/evals/internal/text/jsonenc"
	"github.com/evals/evals/internal/text/lazyregexp"
)

// ValidJSON wants the reply to be one JSON value and nothing else. It fails on
// prose or a code fence around the value. So does every other JSON matcher, and
// under [Not] as well.
func ValidJSON() Matcher {
	return &check{wanted: "valid-json", match: func(_ context.Context, out Output) (Result, error) {
		text := lastReply(out)
		if err := syntaxError(text); err != nil {
			return Result{Found: notJSON(text, err)}, nil
		}
		return Result{Pass: true, Found: compact(text)}, nil
	}}
}

// JSONEquals wants the reply to be the same JSON value as want. Spacing and the
// order of keys do not count, and numbers are compared by their exact value.
func JSONEquals(want string) Matcher { return compareJSON("json-equals", want, false) }

// JSONSubset is like [JSONEquals], but the reply's objects may have more keys,
// at any depth. Arrays must have the same length and order.
func JSONSubset(want string) Matcher { return compareJSON("json-subset", want, true) }

func compareJSON(name, wantText string, subset bool) Matcher {
	want, invalid := decodeArgument("expected value", wantText)
	on := onValue
	if subset {
		on = onJSON
	}
	return &check{wanted: name + " " + compact(wantText), argument: wantText, invalid: invalid, match: on(func(_ context.Context, _ Output, text string) (Result, error) {
		got, err := decode(text)
		if err != nil {
			return Result{}, err
		}
		if subset {
			got = project(got, want)
		}
		if found := difference("$", want, got); found != "" {
			return Result{Found: found, Diff: jsonDiff(want, got)}, nil
		}
		return Result{Pass: true, Found: compact(text)}, nil
	})}
}

// onJSON calls match with the last reply, or is moot if that is not JSON.
func onJSON(match func(ctx context.Context, out Output, text string) (Result, error)) func(context.Context, Output) (Result, error) {
	return func(ctx context.Context, out Output) (Result, error) {
		text := lastReply(out)
		if err := syntaxError(text); err != nil {
			return Result{Moot: true, Found: notJSON(text, err)}, nil
		}
		text = composed(text)
		if key, found := repeatedKey(text); found {
			return Result{}, fmt.Errorf("the JSON has the key %s twice in one object, and parsers differ on which counts", excerpt.Quote(key))
		}
		return match(ctx, out, text)
	}
}

// repeatedKey looks through valid JSON for an object that has a key twice.
func repeatedKey(text string) (key string, found bool) {
	var open []map[string]bool // the keys so far of each object or array around i
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '{', '[':
			open = append(open, nil)
		case '}', ']':
			open = open[:len(open)-1]
		case '"':
			s := gjson.Parse(text[i:])
			if i += len(s.Raw) - 1; !strings.HasPrefix(strings.TrimSpace(text[i+1:]), ":") {
				continue
			}
			keys := &open[len(open)-1]
			if (*keys)[s.Str] {
				return s.Str, true
			} else if *keys == nil {
				*keys = map[string]bool{}
			}
			(*keys)[s.Str] = true
		}
	}
	return "", false
}

func lastReply(out Output) string {
	if n := len(out.FollowUps); n > 0 {
		return out.FollowUps[n-1].Reply
	}
	return out.Reply
}

func notJSON(text string, err error) string {
	cause := excerpt.Verbatim(err.Error())
	if strings.HasPrefix(strings.TrimSpace(text), "```") {
		cause = "it is in a code fence"
	}
	return fmt.Sprintf("not JSON (%s): %s", cause, excerpt.Quote(text))
}

var jsonString = lazyregexp.New(`"(?:[^"\\]|\\.)*"`)

// composed composes the accents in the keys and strings of valid JSON, escaped ones included.
func composed(text string) string {
	if fold.IsASCII(text) && !strings.Contains(text, `\u`) {
		return text
	}
	return jsonString.ReplaceAllStringFunc(text, func(literal string) string {
		if s := gjson.Parse(literal).Str; fold.Accents(s) != s {
			return jsonenc.Compact(fold.Accents(s))
		}
		return literal
	})
}

func syntaxError(text string) error {
	return json.Unmarshal([]byte(text), new(json.RawMessage))
}

// decode keeps numbers as they were written.
func decode(text string) (any, error) {
	return jsonschema.UnmarshalJSON(strings.NewReader(text))
}

func decodeArgument(what, text string) (any, error) {
	if err := needed(what, text); err != nil {
		return nil, err
	}
	if err := syntaxError(text); err != nil {
		return nil, errors.New("the " + what + " is not JSON: " + excerpt.Verbatim(err.Error()))
	}
	return decode(composed(text))
}

func compact(text string) string {
	if json.Valid([]byte(text)) {
		text = gjson.Get(text, "@ugly").Raw
	}
	return excerpt.Verbatim(text)
}

func encode(value any) string { return excerpt.Verbatim(jsonenc.Compact(value)) }

// project removes from got the keys that want does not mention.
func project(got, want any) any {
	switch want := want.(type) {
	case map[string]any:
		object, _ := got.(map[string]any)
		for key, value := range object {
			if wanted, ok := want[key]; ok {
				object[key] = project(value, wanted)
			} else {
				delete(object, key)
			}
		}
	case []any:
		array, _ := got.([]any)
		for i := range min(len(array), len(want)) {
			array[i] = project(array[i], want[i])
		}
	}
	return got
}

// difference describes the first place where got is not want, or returns "".
func difference(path string, want, got any) string {
	switch want := want.(type) {
	case map[string]any:
		if object, ok := got.(map[string]any); ok {
			return objectDifference(path, want, object)
		}
	case []any:
		if array, ok := got.([]any); ok {
			return arrayDifference(path, want, array)
		}
	case json.Number:
		if number, ok := got.(json.Number); ok && sameNumber(want, number) {
			return ""
		}
	default:
		if want == got {
			return ""
		}
	}
	return fmt.Sprintf("%s is %s, not %s", excerpt.Verbatim(path), encode(got), encode(want))
}

func objectDifference(path string, want, got map[string]any) string {
	for _, key := range slices.Sorted(maps.Keys(want)) {
		value, ok := got[key]
		if !ok {
			return excerpt.Verbatim(path+"."+key) + " is missing"
		}
		if found := difference(path+"."+key, want[key], value); found != "" {
			return found
		}
	}
	for _, key := range slices.Sorted(maps.Keys(got)) {
		if _, ok := want[key]; !ok {
			return excerpt.Verbatim(path+"."+key) + " is not expected"
		}
	}
	return ""
}

func arrayDifference(path string, want, got []any) string {
	if len(got) != len(want) {
		return fmt.Sprintf("%s has length %d, not %d: %s", excerpt.Verbatim(path), len(got), len(want), encode(got))
	}
	for i := range want {
		if found := difference(fmt.Sprintf("%s[%d]", path, i), want[i], got[i]); found != "" {
			return found
		}
	}
	return ""
}

func sameNumber(a, b json.Number) bool { return a == b || canonical(a) == canonical(b) }

// canonical writes n as significant digits and an exponent. A big.Rat would
// work out every digit of 1e999999.
func canonical(n json.Number) string {
	mantissa, power, _ := strings.Cut(strings.ToLower(string(n)), "e")
	mantissa, negative := strings.CutPrefix(mantissa, "-")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	digits := strings.TrimRight(whole+fraction, "0")
	exponent := big.NewInt(int64(len(whole) - len(digits)))
	if written, ok := new(big.Int).SetString(power, 10); ok {
		exponent.Add(exponent, written)
	}
	if digits = strings.TrimLeft(digits, "0"); digits == "" {
		return "0"
	}
	if negative {
		digits = "-" + digits
	}
	return digits + "e" + exponent.String()
}
