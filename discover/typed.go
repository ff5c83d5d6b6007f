package discover

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/plain"
	"github.com/evals/evals/internal/suggest"
)

// A typedCheck is a machine check in another tool's words. One type name means
// different things to different tools, so the operand's key decides: a pattern
// is a regular expression, and a value is text unless the type says otherwise.
type typedCheck struct {
	kind    string
	line    int
	negate  bool
	object  datum // {type, pattern, ...}
	operand datum // or the one operand, alone
}

var (
	operandKeys = []string{"pattern", "regex", "value", "values", "phrase", "needle", "substring", "path", "glob", "command", "tool", "config"}

	errNoOperand = errors.New("it has nothing to look for")
)

// A checkBuilder makes the matcher for a type. Only those that need to look at
// negate do so, and they clear it.
type checkBuilder func(*typedCheck) (assert.Matcher, error)

// checkTypes is keyed by a type's words, without "not" and a leading "output".
var checkTypes = map[string]checkBuilder{
	"contains": textCheck, "contain": textCheck, "icontains": textCheck, "includes": textCheck, "contains_phrase": textCheck,
	"contains_text": textCheck, "contains_all": textCheck, "contains_any": textCheck,
	"matches": textCheck, "match": textCheck, "regex": textCheck, "contains_pattern": textCheck, "regex_match": textCheck,
	"matches_regex": textCheck, "assertion_pattern": textCheck,

	"file_contains": fileTextCheck, "file_matches": fileTextCheck, "file_matches_glob": fileGlobCheck,
	"file_exists": fileCheck, "file_anywhere": fileCheck, "max_file_count": fileCountCheck,
	"dir_exists":          simpleCheck(assert.FileExists, "path", "value"),
	"equals":              simpleCheck(assert.Equals, "value"),
	"command_succeeds":    simpleCheck(assert.CommandSucceeds, "command", "value"),
	"trajectory_contains": simpleCheck(transcriptContains, "value", "phrase"),
	"tool_called":         toolCheck,
	"exit_success":        func(*typedCheck) (assert.Matcher, error) { return assert.Length(1, -1), nil },
	"is_json":             func(*typedCheck) (assert.Matcher, error) { return assert.ValidJSON(), nil },
	"valid_json":          func(*typedCheck) (assert.Matcher, error) { return assert.ValidJSON(), nil },
}

// checkWords reduces a type to its key in checkTypes.
func checkWords(kind string) (key string, negated bool) {
	words := nameWords(kind)
	if len(words) > 1 && slices.Contains([]string{"output", "response", "content", "reply", "text", "must"}, words[0]) {
		words = words[1:]
	}
	if i := slices.Index(words, "not"); i >= 0 {
		words, negated = slices.Delete(words, i, i+1), true
	}
	return strings.Join(words, "_"), negated
}

func (t *typedCheck) builder() checkBuilder {
	key, _ := checkWords(t.kind)
	return checkTypes[key]
}

// nearestCheckType returns the type that kind is a slip for, if any.
func nearestCheckType(kind string) string {
	key, _ := checkWords(kind)
	for _, known := range slices.Sorted(maps.Keys(checkTypes)) {
		if checkTypes[key] == nil && isSlip(suggest.Fold(key), suggest.Fold(known)) {
			return known
		}
	}
	return ""
}

func isJudgeType(kind string) bool {
	return nameHas(kind, []string{"llm", "judge", "rubric", "semantic"})
}

func (t *typedCheck) get(keys ...string) datum {
	if t.object.isMap() {
		return t.object.get(keys...)
	}
	return t.operand
}

func (t *typedCheck) build() (assert.Matcher, error) {
	_, negated := checkWords(t.kind)
	t.negate = t.negate != negated != t.object.get("negate").isTrue() != (suggest.Fold(t.object.get("expect").word()) == "nomatch")
	matcher, err := t.builder()(t)
	if err == nil && t.negate {
		matcher = assert.Not(matcher)
	}
	return matcher, err
}

// addTypedObject adds the check if it is one: some files give a sentence a type
// that is only a label.
func (c *foreignCase) addTypedObject(check typedCheck) bool {
	if check.kind == "" && check.object.get("pattern").isText() {
		check.kind = "matches"
	}
	if check.builder() == nil {
		return false
	}
	trial := check
	if _, err := trial.build(); errors.Is(err, errNoOperand) {
		return false
	}
	c.addTyped(check)
	return true
}

func (c *foreignCase) addTyped(check typedCheck) {
	matcher, err := check.build()
	if err != nil {
		c.fail(check.line, "the check %s cannot be used: %v", plain.Quote(check.kind, 60), err)
	} else if c.addCheck(check.line, matcher) {
		key, _ := checkWords(check.kind)
		c.Checks[len(c.Checks)-1].NeedsShell = key == "command_succeeds"
	}
}

// readInlineCheck reads a check that is written as "response_contains:text".
func (c *foreignCase) readInlineCheck(item datum, negate bool) bool {
	kind, operand, found := strings.Cut(item.text(), ":")
	if !found || strings.Trim(kind, "abcdefghijklmnopqrstuvwxyz_") != "" || !strings.Contains(kind, "_") {
		return false
	}
	node := *item.Node
	node.Value = strings.TrimSpace(operand)
	check := typedCheck{kind: kind, line: item.Line, negate: negate, operand: datum{&node}}
	switch {
	case kind == "exit_status" && node.Value == "completed": // asked of every case
	case kind == "activation_evidence_contains":
		c.Trigger = cmp.Or(c.Trigger, &Trigger{Should: !negate})
	case check.builder() != nil:
		c.addTyped(check)
	case nearestCheckType(kind) != "":
		c.fail(item.Line, "unknown check %s; did you mean %q?", plain.Quote(kind, 60), nearestCheckType(kind))
	default:
		return false
	}
	return true
}

func simpleCheck(matcher func(string) assert.Matcher, keys ...string) checkBuilder {
	return func(t *typedCheck) (assert.Matcher, error) {
		if operand := t.get(keys...); operand.isText() {
			return matcher(operand.text()), nil
		}
		return nil, errNoOperand
	}
}

func textCheck(t *typedCheck) (assert.Matcher, error) {
	operands := t.get("pattern", "regex", "value", "values", "phrase", "needle", "substring")
	// Under "text", a word or two is what to look for, and more is a sentence.
	if text := t.object.get("text"); operands.isNull() && len(text.word()) < 30 && strings.Count(text.word(), " ") < 2 {
		operands = text
	}
	var matchers []assert.Matcher
	for operand := range operands.items() {
		matcher, err := t.textMatcher(operand)
		if err != nil {
			return nil, err
		}
		matchers = append(matchers, matcher)
	}
	key, _ := checkWords(t.kind)
	switch {
	case len(matchers) == 0:
		return nil, errNoOperand
	case len(matchers) == 1:
		return matchers[0], nil
	case key == "contains_any" || t.negate && key != "contains_all": // none of them may be there
		return assert.Any(matchers...), nil
	}
	return assert.All(matchers...), nil
}

func (t *typedCheck) textMatcher(operand datum) (assert.Matcher, error) {
	text, sensitive := operand.text(), t.object.get("casesensitive")
	fold := t.object.get("caseinsensitive", "ignorecase").isTrue() || sensitive.isBool() && !sensitive.isTrue()
	if t.object.get("pattern", "regex").isNull() && !nameHas(t.kind, []string{"regex", "pattern", "match", "matches"}) {
		if !fold && (sensitive.isTrue() || !t.object.get("needle").isNull()) {
			return assert.Contains(text), nil
		}
		return assert.ContainsFold(text), nil
	}
	flags := "m"
	switch written := t.object.get("flags"); {
	case t.kind == "assertion_pattern":
		flags = "s"
	case t.kind == "regex" || !written.isNull(): // JavaScript's, with none by default
		if flags = strings.NewReplacer("g", "", "u", "").Replace(written.word()); strings.Trim(flags, "ims") != "" {
			return nil, fmt.Errorf("its flags %s are not among i, m, s, g and u", plain.Quote(written.word(), 20))
		}
	}
	if fold {
		flags += "i"
	}
	// Flags that change nothing are left off, since people read the pattern in failures.
	if !strings.ContainsAny(text, "^$") {
		flags = strings.ReplaceAll(flags, "m", "")
	}
	if !strings.Contains(text, ".") {
		flags = strings.ReplaceAll(flags, "s", "")
	}
	if flags != "" && text != "" {
		text = "(?" + flags + ")" + text
	}
	return assert.Matches(text), nil
}

func fileCheck(t *typedCheck) (assert.Matcher, error) {
	file := t.get("path", "glob", "file", "value", "pattern")
	if !file.isText() {
		return nil, errNoOperand
	}
	glob := file.word()
	if t.kind == "file_anywhere" && glob != "" {
		glob = "**/" + strings.TrimPrefix(glob, "./")
	}
	return assert.FileCount(glob, 1, -1), nil
}

// fileTextCheck fails where there is no such file, negated or not.
func fileTextCheck(t *typedCheck) (assert.Matcher, error) {
	file := t.object.get("path", "glob", "file")
	text, err := textCheck(t)
	if err != nil || !file.isText() {
		return nil, cmp.Or(err, errNoOperand)
	}
	matcher := assert.FileContains(file.word(), text)
	if t.negate {
		t.negate = false
		matcher = assert.All(assert.FileCount(file.word(), 1, -1), assert.Not(matcher))
	}
	return matcher, nil
}

func fileGlobCheck(t *typedCheck) (assert.Matcher, error) {
	pattern := t.object.get("contentpattern")
	if !pattern.isText() {
		return fileCheck(t)
	}
	text, err := t.textMatcher(pattern)
	return assert.FileContains(t.object.get("glob", "path").word(), text), err
}

func fileCountCheck(t *typedCheck) (assert.Matcher, error) {
	if t.object.get("max").isNull() {
		return nil, errNoOperand
	}
	most, err := t.count(0, "max")
	return assert.FileCount(cmp.Or(t.object.get("path", "glob").word(), "."), 0, most), err
}

func toolCheck(t *typedCheck) (assert.Matcher, error) {
	tool := t.get("tool", "value")
	if !tool.isText() {
		return nil, errNoOperand
	}
	most, mostErr := t.count(-1, "maxcount", "max")
	fewest := 1
	if most == 0 {
		fewest = 0
	}
	least, leastErr := t.count(fewest, "mincount", "min")
	return assert.ToolCalled(tool.word()).Times(least, most), cmp.Or(leastErr, mostErr)
}

func (t *typedCheck) count(fallback int, keys ...string) (int, error) {
	value := t.object.get(keys...)
	if value.isNull() {
		return fallback, nil
	}
	if number, ok := value.number(); ok && number >= 0 && number == float64(int32(number)) {
		return int(number), nil
	}
	return 0, fmt.Errorf("the count %s is not a whole number", plain.Quote(value.text(), 20))
}

// transcriptContains looks for text in the replies, the tool calls and their results.
func transcriptContains(text string) assert.Matcher {
	inner := assert.ContainsFold(text)
	if assert.Validate(inner) != nil {
		return inner
	}
	return assert.Func("transcript "+inner.String(), func(ctx context.Context, out assert.Output) (assert.Result, error) {
		parts := []string{out.Text()}
		for _, call := range out.ToolCalls {
			parts = append(parts, call.Name+" "+string(call.Args), call.Result)
		}
		result, err := inner.Match(ctx, assert.Output{Reply: strings.Join(parts, "\n")})
		if err == nil && !result.Pass && out.TextOnly {
			err = errors.New("the text is not in the reply, and the agent does not report its tool calls")
		}
		return result, err
	})
}
