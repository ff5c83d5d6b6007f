package discover

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/text/plain"
)

// This file makes the matcher for each type of check.

func simpleCheck(matcher func(string) assert.Matcher, keys ...string) checkBuilder {
	return func(t *typedCheck) (assert.Matcher, error) {
		if operand := t.get(keys...); operand.isText() {
			return matcher(operand.text()), nil
		}
		return nil, errNoOperand
	}
}

// textCheck looks in the reply, or in a file if it names one.
func textCheck(t *typedCheck) (assert.Matcher, error) {
	if t.object.get("path", "file").isText() {
		return fileTextCheck(t)
	}
	return t.searches()
}

// searches returns the matcher for all of the check's text and patterns.
func (t *typedCheck) searches() (assert.Matcher, error) {
	operands := t.get("pattern", "regex", "patterns", "value", "values", "phrase", "phrases", "needle", "substring", "terms", "keywords", "contains")
	if expected := t.object.get("expected"); operands.isNull() && !expected.isBool() && t.object.get("text", "check", "description").isNull() {
		operands = expected
	}
	// Under "text", a word or two is what to look for, and more is a sentence.
	if text := t.option("text"); operands.isNull() && len(text.word()) < 30 && strings.Count(text.word(), " ") < 2 {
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
	case strings.HasSuffix(key, "_any") || t.negate && !strings.HasSuffix(key, "_all"): // none of them may be there
		return assert.Any(matchers...), nil
	}
	return assert.All(matchers...), nil
}

func (t *typedCheck) textMatcher(operand datum) (assert.Matcher, error) {
	text, sensitive := operand.text(), t.option("casesensitive")
	fold := t.option("caseinsensitive", "ignorecase").isTrue() || sensitive.isBool() && !sensitive.isTrue()
	if t.object.get("pattern", "regex", "patterns").isNull() && !hasAny(keyWords(t.kind), []string{"regex", "pattern", "match", "matches"}) {
		if !fold && (sensitive.isTrue() || !t.option("needle").isNull()) {
			return assert.Contains(text), nil
		}
		return assert.ContainsFold(text), nil
	}
	flags := "m"
	switch written := t.option("flags"); {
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

func lengthCheck(t *typedCheck) (assert.Matcher, error) {
	length, ok := t.get("value", "min", "max").number()
	if !ok {
		return nil, errNoOperand
	}
	if key, _ := checkWords(t.kind); key == "min_length" {
		return assert.Length(int(length), -1), nil
	}
	return assert.Length(0, int(length)), nil
}

func fileCheck(t *typedCheck) (assert.Matcher, error) {
	if t.object.get("contains").isText() && !t.negate {
		return fileTextCheck(t)
	}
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
	file := t.option("path", "glob", "file")
	text, err := t.searches()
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
	pattern := t.option("contentpattern")
	if !pattern.isText() {
		return fileCheck(t)
	}
	text, err := t.textMatcher(pattern)
	return assert.FileContains(t.option("glob", "path").word(), text), err
}

func fileCountCheck(t *typedCheck) (assert.Matcher, error) {
	if t.option("max").isNull() {
		return nil, errNoOperand
	}
	most, err := t.count(0, "max")
	return assert.FileCount(cmp.Or(t.option("path", "glob").word(), "."), 0, most), err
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
	value := t.option(keys...)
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
