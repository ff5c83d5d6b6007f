package review

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	match "github.com/evals/evals/assert"
	"github.com/evals/evals/discover"
	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/result/runs"
	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/testutil/testenv"
	"github.com/evals/evals/judge"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const prompt = "Quote the price of the RG-40."

var today = time.Date(2026, 3, 2, 0, 0, 0, 0, time.UTC)

func answered(line int, reply string, checks ...result.Check) *result.Case {
	return &result.Case{ID: fmt.Sprint("w/", line), Group: "w", File: "w.md", Line: line, Trials: []result.Trial{{
		Ending: result.Ending{Outcome: result.Pass}, Checks: checks, Transcript: &result.Transcript{Turns: []match.Turn{{Prompt: prompt, Reply: reply}}},
	}}}
}

func runOf(cases ...*result.Case) *result.Run { return &result.Run{Started: today, Cases: cases} }

func places(findings []result.Finding) string {
	var words []string
	for _, f := range findings {
		words = append(words, fmt.Sprintf("%s:%d", f.Kind, f.Line))
	}
	return strings.Join(words, " ")
}

func TestProbes(t *testing.T) {
	neverAsked := judge.Func(func(context.Context, judge.Request) ([]judge.Verdict, error) {
		t.Error("the judge was called")
		return nil, errors.New("called")
	})
	marker := t.TempDir() + "/ran"
	has, lacks := match.ContainsFold, func(s string) match.Matcher { return match.Not(match.ContainsFold(s)) }
	for name, tt := range map[string]struct {
		checks   []match.Matcher
		criteria []discover.Criterion
		want     string
	}{
		"a sound check":              {checks: []match.Matcher{has("$34"), lacks("leverage"), match.Length(5, 200)}},
		"only negative":              {checks: []match.Matcher{lacks("leverage"), lacks("synergy")}, want: "passes-on-empty:2"},
		"negative, with a criterion": {[]match.Matcher{lacks("leverage")}, []discover.Criterion{{Text: "names a price"}}, ""},
		"a needle from the prompt":   {checks: []match.Matcher{has("$34"), has("rg-40")}, want: "passes-on-echo:3"},
		"weak needles":               {checks: []match.Matcher{has("4"), has("no"), has("the"), match.Matches(`\w+`)}, want: "weak-needle:2 weak-needle:3 weak-needle:4 weak-needle:5"},
		"short but telling":          {checks: []match.Matcher{has("42"), has("東京"), has("$3")}},
		"a command is not run":       {checks: []match.Matcher{match.Not(match.CommandSucceeds("touch " + marker))}},
		"a judge is not asked":       {checks: []match.Matcher{match.Not(judge.Criteria("is rude").By(judge.Paid(neverAsked)))}},
	} {
		t.Run(name, func(t *testing.T) {
			c := discover.Case{Line: 1, Prompt: prompt, Criteria: tt.criteria}
			for i, m := range tt.checks {
				c.Checks = append(c.Checks, discover.Check{Line: 2 + i, Matcher: m})
			}
			notInTheRun := discover.Case{Line: 50, Prompt: "Other.", Checks: []discover.Check{{Matcher: has("a")}}}
			catalog := &discover.Catalog{Suites: []*discover.Suite{{Path: "w.md", Cases: []discover.Case{c, notInTheRun}}}}
			// The case has moved since the run, from line 7.
			findings := Offline(tape.WithLive(t.Context(), true), runOf(answered(7, "")), catalog, nil)
			assert.Equal(t, tt.want, places(findings))
			for _, f := range findings {
				assert.Equal(t, "w/7", f.Case)
				assert.NotEmpty(t, f.Remedy)
			}
		})
	}
	assert.NoFileExists(t, marker)
}

func TestWhatTrialsGiveAway(t *testing.T) {
	idle := result.Check{File: "w.md", Line: 2, Want: "judge: is polite", Outcome: result.Pass}
	split := result.Check{File: "w.md", Line: 3, Want: "judge: is brief", Outcome: result.Pass, Verdict: &result.Verdict{Split: true}}
	c := answered(1, "", idle, split)
	c.Trials, c.NoSkill = append(c.Trials, c.Trials[0]), answered(1, "", idle).Trials
	assert.Equal(t, "passes-without-skill:2 split-verdict:3", places(Offline(t.Context(), runOf(c), &discover.Catalog{}, nil)))
}

func TestAgainstHistory(t *testing.T) {
	took := func(line, bytes, tokens int, seconds float64) *result.Case {
		c := answered(line, strings.Repeat("x", bytes))
		c.Trials[0].Transcript.Usage.OutputTokens, c.Trials[0].Transcript.Seconds = tokens, seconds
		return c
	}
	triggers := func(standIn bool, outcomes ...result.TriggerOutcome) *result.Run {
		run := runOf()
		for i, outcome := range outcomes {
			c := answered(i+1, "")
			c.Stage, c.Trials[0].Trigger, c.Trials[0].StandIn = result.Triggers, &result.Trigger{Should: true, Outcome: outcome}, standIn
			run.Cases = append(run.Cases, c)
		}
		return run
	}
	judged := func(split bool) *result.Run {
		return runOf(answered(1, "", result.Check{File: "w.md", Line: 2, Verdict: &result.Verdict{Split: split}}))
	}
	const hit, miss = result.Triggered, result.UnderTrigger
	filtered := triggers(false, miss)
	filtered.Partial = "filtered"

	for name, tt := range map[string]struct {
		before, now *result.Run
		want        string
	}{
		"steady":            {runOf(took(1, 300, 300, 3)), runOf(took(1, 500, 500, 5)), ""},
		"small, though 10x": {runOf(took(1, 10, 10, 0.1)), runOf(took(1, 100, 100, 1)), ""},
		"spikes":            {runOf(took(1, 300, 300, 3)), runOf(took(1, 300, 300, 3), took(9, 900, 900, 9)), "time-spike:9 token-spike:9 verbosity-spike:9"},
		"one among peers":   {runOf(), runOf(took(1, 99, 1, 1), took(2, 99, 1, 1), took(3, 990, 1, 1), took(4, 99, 1, 1)), "verbosity-spike:3"},
		"accuracy falls":    {triggers(false, hit, hit), triggers(false, hit, miss), "accuracy-fall:2"},
		"accuracy rises":    {triggers(false, miss, miss), triggers(false, hit, miss), ""},
		"a stand-in":        {triggers(false, hit, hit), triggers(true, hit, miss), ""},
		"a part of the run": {triggers(false, hit, miss), filtered, ""},
		"agreement falls":   {judged(false), judged(true), "agreement-fall:1 split-verdict:2"},
	} {
		tt.before.Started = today.AddDate(0, 0, -1)
		history := []runs.Entry{runs.Summarize(tt.before), runs.Summarize(tt.now)}
		assert.Equal(t, tt.want, places(Offline(t.Context(), tt.now, &discover.Catalog{}, history)), name)
	}
}

func TestReviewer(t *testing.T) {
	check := result.Check{Want: `contains "$34"`}
	run := runOf(answered(1, "covered", check), answered(2, "short", check), answered(3, "no checks"), answered(4, "outage", check))
	reviewer := Reviewer{Timeout: time.Minute, Judge: judge.Func(func(_ context.Context, req judge.Request) ([]judge.Verdict, error) {
		assert.Equal(t, []judge.Document{{Name: "checks", Text: "- contains \"$34\"\n"}}, req.Documents)
		if req.Output.Reply == "outage" {
			return nil, errors.New("scripted outage")
		}
		return []judge.Verdict{{Pass: req.Output.Reply == "covered", Reason: "scripted reason"}}, nil
	})}
	earlier := []result.Finding{at(run.Cases[0], uncovered, "since fixed", ""), at(run.Cases[3], uncovered, "from before", "")}

	findings, err := reviewer.Review(t.Context(), run, earlier)
	require.EqualError(t, err, "could not review w/4: scripted outage")
	assert.Equal(t, []result.Finding{
		{Kind: uncovered, Case: "w/2", File: "w.md", Line: 2, Message: "in the judge's view: scripted reason", Remedy: "add a check or a criterion for it"},
		earlier[1],
	}, findings)

	run.Findings = append([]result.Finding{{Kind: weakNeedle}}, findings...)
	assert.Equal(t, findings, Offline(t.Context(), run, &discover.Catalog{}, nil), "a free review keeps what was paid for, and redoes the rest")
}
