package assertion

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/load/promptfoo/code"
	"github.com/evals/evals/internal/sys/script"
	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/text/suggest"
)

// An assertion is one that is being read.
type assertion struct {
	*builder
	*part
	context code.Context
}

// A fromValue makes a test of an assertion's value.
type fromValue func(value node.Value) (test, error)

// types says how each type that runs is read.
var types = map[string]func(assertion) error{
	"equals":        valued(equals),
	"contains":      valued(search{}.one),
	"icontains":     valued(search{fold: true}.one),
	"contains-any":  valued(search{}.list),
	"icontains-any": valued(search{fold: true}.list),
	"contains-all":  valued(search{all: true}.list),
	"icontains-all": valued(search{all: true, fold: true}.list),
	"starts-with":   valued(startsWith),
	"regex":         compiled(regex),
	"word-count":    valued(wordCount),
	"levenshtein":   assertion.levenshtein,
	"is-json":       compiled(isJSON),
	"contains-json": compiled(containsJSON),

	"latency":    assertion.latency,
	"cost":       assertion.cost,
	"skill-used": func(a assertion) error { return a.from(a.skillUsed) },

	"javascript": func(a assertion) error { return a.script(script.JavaScript) },
	"python":     func(a assertion) error { return a.script(script.Python) },

	"llm-rubric":              func(a assertion) error { return a.judged(a.rubric) },
	"g-eval":                  func(a assertion) error { return a.judged(a.gEval) },
	"factuality":              func(a assertion) error { return a.judged(a.factuality) },
	"model-graded-factuality": func(a assertion) error { return a.judged(a.factuality) },
	"model-graded-closedqa":   func(a assertion) error { return a.judged(a.closedQA) },
	"similar":                 assertion.similar,
	"similar:cosine":          assertion.similar,
}

// allTypes are promptfoo's, in its order, which decides how a cell is read.
var allTypes = strings.Fields(`agent-rubric answer-relevance bleu classifier contains contains-all contains-any
	contains-html contains-json contains-sql contains-xml context-faithfulness context-recall context-relevance
	conversation-relevance cost equals factuality finish-reason g-eval gleu guardrails icontains icontains-all
	icontains-any is-html is-json is-refusal is-sql is-valid-function-call is-valid-openai-function-call
	is-valid-openai-tools-call is-xml javascript latency levenshtein llm-rubric pi meteor model-graded-closedqa
	model-graded-factuality moderation perplexity perplexity-score python regex rouge-n ruby similar similar:cosine
	similar:dot similar:euclidean starts-with tool-call-f1 skill-used trajectory:goal-success
	trajectory:tool-args-match trajectory:step-count trajectory:tool-sequence trajectory:tool-used
	trace-error-spans trace-span-count trace-span-duration search-rubric webhook word-count`)

// assertion is nil after a mistake.
func (b *builder) assertion(w Written, name string) *part {
	kind, negated := strings.CutPrefix(name, "not-")
	read := types[kind]
	if read == nil {
		hint := ""
		if !slices.Contains(allTypes, kind) {
			hint = suggest.Hint(kind, slices.Sorted(maps.Keys(types)))
		}
		b.fail(w.field("type"), fmt.Errorf("the assertion type %s is not supported%s", plain.Word(name), hint))
		return nil
	}
	r := &rule{kind: kind, wanted: kind, negated: negated, output: b.transformed(b.output, w.field("transform"))}
	r.code = slices.Clip(r.output.code)
	a := assertion{b, &part{at: w, rule: r, threshold: b.number("threshold", w.field("threshold"))}, b.Context}
	a.context.Config = w.field("config").Value
	if err := read(a); err != nil {
		b.fail(w, fmt.Errorf("%s: %w", name, err))
		return nil
	}
	if r.output.code != nil {
		r.wanted += ", after a transform"
	}
	return a.part
}

func valued(build fromValue) func(assertion) error {
	return func(a assertion) error { return a.from(build) }
}

// compiled is like valued, and builds each of a config's values only once.
func compiled(build fromValue) func(assertion) error {
	return func(a assertion) error {
		return a.from(func(value node.Value) (test, error) {
			return a.tests.get(a.rule.kind+value.JSON(), func() (test, error) { return build(value) })
		})
	}
}

// from sets the rule's test from the assertion's value.
func (a assertion) from(build fromValue) error {
	value, ref, err := a.value()
	if err != nil {
		return err
	}
	a.show(value)
	a.rule.test, err = a.testOf(value, ref, build)
	return err
}

// testOf builds a test now or, where code gives the value, for each output.
func (a assertion) testOf(value node.Value, ref *code.Ref, build fromValue) (test, error) {
	if ref == nil {
		return build(value)
	}
	a.rule.code = append(a.rule.code, ref.CanAssert)
	return func(ctx context.Context, s subject) (assert.Result, error) {
		value, err := ref.Assert(ctx, s.value, a.context.After(s.Output))
		switch {
		case err != nil:
			return assert.Result{}, err
		case value.IsNull(), value.IsBool(), hasKey(value, "pass"):
			return assert.Result{}, fmt.Errorf("the code must return the value to compare with, and returned %s", shown(value))
		}
		t, err := build(value)
		if err != nil {
			return assert.Result{}, fmt.Errorf("the code returned %s: %w", shown(value), err)
		}
		result, err := t(ctx, s)
		result.Found += ", where the code returned " + shown(value)
		return result, err
	}, nil
}

func hasKey(v node.Value, key string) bool { return !Written{Value: v}.field(key).IsNull() }

// show adds the value to what is wanted.
func (a assertion) show(value node.Value) {
	switch {
	case value.IsNull():
	case a.rule.kind == "regex":
		a.rule.wanted += " " + verbatim(value.Text())
	default:
		a.rule.wanted += " " + shown(value)
	}
}

// limit returns the threshold, or else byDefault.
func (a assertion) limit(byDefault float64) float64 {
	if a.threshold == nil {
		return byDefault
	}
	return *a.threshold
}

var (
	errNeedsText = errors.New("the value must be text")
	errEmpty     = errors.New("the value is empty, so every reply gives the same verdict")
)

// someText returns a value that must be text, and not empty.
func someText(value node.Value) (string, error) {
	switch {
	case !isString(value):
		return "", errNeedsText
	case value.Value == "":
		return "", errEmpty
	}
	return value.Value, nil
}
