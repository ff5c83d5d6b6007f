package assertion

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/load/promptfoo/code"
	"github.com/evals/evals/internal/load/promptfoo/nunjucks"
	"github.com/evals/evals/internal/sys/script"
	"github.com/evals/evals/internal/text/excerpt"
)

// script reads an assertion whose code gives the verdict.
func (a assertion) script(language script.Language) error {
	value, ref, err := a.value()
	if err != nil {
		return err
	}
	text, err := someText(value)
	if err != nil {
		return err
	}
	if ref == nil {
		inline := code.Inline(a.config, language, text)
		ref = &inline
	}
	r := a.rule
	r.code, r.wanted = append(r.code, ref.CanAssert), r.wanted+" "+verbatim(text)
	if a.threshold != nil {
		r.wanted += fmt.Sprintf(", at least %g", *a.threshold)
	}
	r.score = func(ctx context.Context, s subject) (assert.Result, error) {
		returned, err := ref.Assert(ctx, s.value, a.context.After(s.Output))
		if err != nil {
			return assert.Result{}, err
		}
		result, err := verdictOf(returned, language, a.threshold)
		result.Found += ", for " + excerpt.Quote(s.Reply)
		return result, err
	}
	// Code often throws on a bad reply, as JSON.parse does, so that is a failure.
	// Where only scores count it stays an error, which others cannot outweigh.
	r.test = func(ctx context.Context, s subject) (assert.Result, error) {
		result, err := r.score(ctx, s)
		if thrown := (*script.Thrown)(nil); errors.As(err, &thrown) {
			return assert.Result{Moot: true, Found: "the code threw " + verbatim(thrown.Message) + ", for " + excerpt.Quote(s.Reply)}, nil
		}
		return result, err
	}
	return nil
}

// verdictOf interprets what code returned. A "not-" leaves the score of a number or an object as it is.
func verdictOf(returned node.Value, language script.Language, threshold *float64) (assert.Result, error) {
	python, value := language == script.Python, returned
	if python && isString(value) {
		value = fromPrinted(value.Value)
	}
	if value.IsBool() {
		return assert.Result{Pass: value.IsTrue(), Found: value.JSON()}, nil
	}
	if score, ok := value.Number(); ok && isNumber(value) {
		pass := score > 0
		if threshold != nil {
			pass = score >= *threshold
		}
		return assert.Result{Pass: pass, Score: score, Metric: "score", Found: fmt.Sprint(score)}, nil
	}
	object := Written{Value: value}
	pass, reason := object.field("pass"), object.field("reason")
	if python {
		pass = either(pass, object.field("pass_"))
	}
	score, ok := object.field("score").Number()
	if !ok || !isNumber(object.field("score").Value) || !pass.IsBool() || !isString(reason.Value) {
		return assert.Result{}, fmt.Errorf("the code must return a boolean, a finite number, or all of {pass, score, reason}, and returned %s", shown(returned))
	}
	// Only Python's objects are held to the threshold.
	short := python && threshold != nil && score < *threshold
	found := fmt.Sprintf("pass %t, score %g, reason %s", pass.IsTrue(), score, excerpt.Quote(reason.Text()))
	return assert.Result{Pass: pass.IsTrue() && !short, Score: score, Metric: "score", Found: found}, nil
}

// fromPrinted reads a result that Python returned as text. It is absent if there is none.
func fromPrinted(text string) node.Value {
	if lower := strings.ToLower(text); lower == "true" || lower == "false" {
		text = lower
	}
	root, _ := node.ParseJSON(text)
	if value := (node.Value{Node: root}); isNumber(value) || nunjucks.Trim(text) == text || strings.HasPrefix(text, "{") {
		return value
	}
	return node.Value{}
}
