package peers

import (
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/stretchr/testify/require"

	"github.com/evals/evals/internal/engine"
	"github.com/evals/evals/internal/engine/runner"
	"github.com/evals/evals/internal/project"
	"github.com/evals/evals/internal/project/config"
	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/testutil/scripted"
	"github.com/evals/evals/internal/testutil/testenv"
)

// differences are the tests that promptfoo passes or fails and we end in an error,
// on purpose, with some words of that error.
var differences = map[string]string{
	// promptfoo passes these with nothing checked.
	"assertions/not-skill":     "reports only text",
	"judges/not-fact-hit":      `promptfoo ignores "not-"`,
	"judges/rubric-no-verdict": "no usable answer",
	"scores/no-assertions":     "has no assertions",
	"scores/only-weightless":   "every assertion has a weight of 0",
	"scores/threshold-zero":    "every score meets a threshold of 0",

	// It fails these, where the check is at fault and not the reply.
	"assertions/regex-bad":       "not a JavaScript regular expression",
	"node/body-no-return":        "returned nothing",
	"node/returns-text":          "must return a boolean",
	"scores/threshold-above-one": "outside the scores",

	// We do not support these.
	"judges/rubric-prompt": "rubricPrompt",
}

func TestPromptfoo(t *testing.T) {
	testenv.Slow(t)
	for _, s := range suites {
		t.Run(s.name(), func(t *testing.T) {
			if _, err := exec.LookPath(s.needs); s.needs != "" && err != nil {
				t.Skipf("needs %s", s.needs)
			}
			if program := os.Getenv("EVALS_TEST_PROMPTFOO"); program != "" { // set by scripts/compare-promptfoo.sh
				writeGolden(t, program, s)
			}
			theirs := readGolden(t, s)
			ours := map[string][]*result.Case{}
			for _, c := range runOurs(t, s) {
				test, _, _ := strings.Cut(path.Base(c.ID), "_") // what follows tells its expansions apart
				require.NotEmpty(t, theirs[test], "promptfoo has no %s: %s", c.ID, describe(c))
				ours[test] = append(ours[test], c)
			}
			for _, test := range slices.Sorted(maps.Keys(theirs)) {
				t.Run(test, func(t *testing.T) { compare(t, theirs[test], ours[test], differences[s.name()+"/"+test]) })
			}
		})
	}
}

func compare(t *testing.T, want []verdict, cases []*result.Case, difference string) {
	var got []verdict
	var described string
	for _, c := range cases {
		got = append(got, verdictsOf(want[0].Test, c)...)
		described += describe(c) + "\n"
	}
	if difference != "" {
		require.NotEqual(t, result.Error, want[0].Outcome, "promptfoo does not differ")
		require.Equal(t, []verdict{{Test: want[0].Test, Outcome: result.Error}}, got)
		require.Contains(t, described, difference)
		return
	}
	if diff := cmp.Diff(inOrder(want), inOrder(got)); diff != "" {
		t.Errorf("-promptfoo +ours:\n%s%s", diff, described)
	}
}

func describe(c *result.Case) string { return c.Describe(func(file string) string { return file }) }

// verdictsOf returns one for each trial, as promptfoo has one for each repeat.
func verdictsOf(test string, c *result.Case) (verdicts []verdict) {
	if !c.Outcome.Decided() {
		return []verdict{{Test: test, Outcome: c.Outcome}}
	}
	for _, trial := range c.Trials {
		verdicts = append(verdicts, verdict{test, trial.Outcome, trial.Transcript.Output().Reply})
	}
	return verdicts
}

func readGolden(t *testing.T, s suite) map[string][]verdict {
	data, err := os.ReadFile(s.golden())
	require.NoError(t, err)
	tests := map[string][]verdict{}
	for line := range strings.Lines(string(data)) {
		var v verdict
		require.NoError(t, json.Unmarshal([]byte(line), &v))
		tests[v.Test] = append(tests[v.Test], v)
	}
	return tests
}

func runOurs(t *testing.T, s suite) []*result.Case {
	scripted.Start(t, model).Setenv(t)
	t.Setenv("EVALS_MODEL", "") // it would replace those that the configs name
	p, err := project.Open(testenv.Dir(t, s.files(t)), project.Options{Configure: func(c *config.Config) { c.Shell = true }})
	require.NoError(t, err)
	r, err := runner.New(p, runner.Options{})
	require.NoError(t, err)
	return r.Run(tape.WithLive(t.Context(), true), engine.Silent).Cases
}
