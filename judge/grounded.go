package judge

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/model/transcript"
	"github.com/evals/evals/internal/text/plain"
)

// maxClaims bounds what one reply can cost: 20 calls, and one for each split vote.
const maxClaims = 10 * maxCriteria

// Grounded returns a matcher that passes if a judge finds every claim of the
// reply supported by the output's Context or, where that is empty, by its tool
// results. Each sentence is a claim, unless the judge finds no fact in it. The
// score, named "grounded", is the share of claims that are supported.
//
// It is an error if there is no reply, no context, or too much of either to show.
//
// A repeated sentence counts once. A reply that states no fact fails, negated or
// not.
func Grounded() Matcher { return Matcher{grounded: true, judge: Default(), share: 1} }

func (m Matcher) matchClaims(ctx context.Context, run runJudge, out assert.Output) (assert.Result, error) {
	if m.context != nil { // even if it is blank, no tool's result stands in for it
		out.ToolCalls = nil
	}
	out = transcript.Masked(transcript.Portable(out, ""))
	req := Request{Grounding: true, Model: run.model, Effort: run.effort}
	req.Output = assert.Output{Prompt: out.Prompt, Reply: out.Reply, FollowUps: out.FollowUps, Context: sourcesOf(out)}
	claims, shown := sentences(out.Text()), materialOf(req, "")
	switch {
	case out.Traffic.Unfinished != "":
		return assert.Result{}, fmt.Errorf("the model gave no whole answer: %s", out.Traffic.Unfinished)
	case len(claims) == 0:
		return assert.Result{}, errors.New("the reply is empty, so it has no claims to check")
	case len(claims) > maxClaims:
		return assert.Result{}, fmt.Errorf("the reply has %d sentences, and the limit is %d", len(claims), maxClaims)
	case len(req.Output.Context) == 0:
		return assert.Result{}, errors.New("there is no context to hold the reply against: give the case or the check a context, or have the agent report one (in Go, Output.Context)")
	case len(shown.omitted) > 0:
		return assert.Result{}, fmt.Errorf("the context and the conversation are too long to show to the judge: the limit is %d bytes", maxMaterial)
	}
	rubric := Rubric{Threshold: m.share}
	for _, claim := range claims {
		text := fmt.Sprintf("The context supports every fact in this sentence of the reply: %q\nIf it states none, as a greeting or a question may, it passes on the evidence %q.", claim, noFact)
		rubric.Criteria = append(rubric.Criteria, Criterion{Text: text})
	}
	got, err := rubric.Grade(ctx, run.judge, req)
	if err != nil {
		return assert.Result{}, err
	}
	if len(got.Omitted) > 0 {
		return assert.Result{}, fmt.Errorf("not shown to the judge: %s", strings.Join(got.Omitted, "; "))
	}
	for i, v := range got.Verdicts { // ours have checked already, but a host's judge need not
		if v.Pass && !shown.bearsOut(v.Evidence) {
			return assert.Result{}, fmt.Errorf("the judge passed %s without a quote from the context; its evidence is %s", quote(claims[i]), quote(v.Evidence))
		}
	}
	return scoreClaims(rubric, claims, got), nil
}

// sourcesOf returns the texts that may support a claim.
func sourcesOf(out assert.Output) []string {
	isBlank := func(text string) bool { return strings.TrimSpace(text) == "" }
	sources := slices.DeleteFunc(slices.Clone(out.Context), isBlank)
	if len(sources) > 0 {
		return sources
	}
	for _, call := range out.ToolCalls {
		sources = append(sources, call.Result)
	}
	return slices.DeleteFunc(sources, isBlank)
}

func scoreClaims(rubric Rubric, claims []string, got Assessment) assert.Result {
	var unsupported, uncounted []string
	for i, v := range got.Verdicts {
		switch {
		case !v.Pass:
			unsupported = append(unsupported, fmt.Sprintf("not supported: %s, reason %s", quote(claims[i]), quote(v.Reason)))
		case strings.TrimSpace(v.Evidence) == noFact:
			uncounted = append(uncounted, "no claim: "+quote(claims[i]))
		}
	}
	total := len(claims) - len(uncounted)
	if total == 0 { // there is no share to give
		return assert.Result{Moot: true, Found: strings.Join(uncounted, "; ")}
	}
	supported := total - len(unsupported)
	result := assert.Result{Metric: "grounded", Score: float64(supported) / float64(total)}
	result.Pass = supported == total || rubric.allows(result.Score)
	found := slices.Concat([]string{fmt.Sprintf("%d of %s supported", supported, plain.Count(total, "claim"))}, unsupported, uncounted)
	if result.Moot = !result.Pass && got.Doubt != nil; result.Moot {
		found = append(found, got.Doubt.Error())
	}
	result.Found = strings.Join(found, "; ")
	return result
}
