package main

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/result/runs"
)

// save stores a run as a Go test would.
func (s shop) save(run *result.Run) {
	run.Started = time.Now()
	_, err := runs.Save(runs.Folder(run.Dir, run.InGo), run)
	require.NoError(s, err)
}

// triggerRun is a test's run of one trigger case, with a scripted outcome.
func triggerRun(test, commit string, outcome result.Outcome) *result.Run {
	trigger := &result.Trigger{Should: true, Outcome: result.UnderTrigger}
	if outcome == result.Pass {
		trigger.Outcome = result.Triggered
	}
	end := result.Ending{Outcome: outcome}
	return &result.Run{Dir: "evals", Test: test, Commit: commit, Cases: []*result.Case{{
		ID: "pdf/triggers/a", Group: "pdf", Stage: result.Triggers, File: "shop.md", Line: 6, Ending: end,
		Trials: []result.Trial{{Ending: end, Trigger: trigger}},
	}}}
}

func TestTwoTestsOfOneFolder(t *testing.T) {
	s := newShop(t)
	s.save(triggerRun("TestSmall", "c1", result.Fail))
	s.save(triggerRun("TestLarge", "c1", result.Pass))

	assert.Contains(t, s.exits(0, "report", "evals"), "FAIL evals (TestSmall):pdf/triggers/a")
	for _, format := range []string{"text", "markdown", "junit", "html"} {
		report := s.exits(0, "report", "evals", "--test", "TestLarge", "--format", format)
		assert.Contains(t, report, "evals (TestLarge)")
		assert.NotContains(t, report, "TestSmall")
	}
	assert.Contains(t, s.exits(1, "report", "evals", "--test", "TestNone"), `for the test "TestNone"`)
	assert.Contains(t, s.exits(1, "history", "evals"), "history of pdf in evals (TestSmall)\n")
	review := s.exits(0, "review", "evals")
	assert.Contains(t, review, "review of evals (TestLarge): 1 finding\n")
	assert.Contains(t, review, "review of evals (TestSmall): 1 finding\n")

	s.exits(0, "baseline", "--reset")
	s.save(triggerRun("TestLarge", "c1", result.Fail))
	s.save(triggerRun("TestSmall", "c1", result.Fail))
	assert.Equal(t, `regressed  pdf/triggers/a: was pass, now fail
baseline of evals (TestLarge): 1 regression, 0 other changes, 0 unchanged
baseline of evals (TestSmall): 0 regressions, 0 other changes, 1 unchanged
`, s.exits(1, "baseline"))
	assert.Equal(t, "baseline of evals (TestSmall): 0 regressions, 0 other changes, 1 unchanged\n", s.exits(0, "baseline", "--test", "TestSmall"))
}

func TestARenamedTest(t *testing.T) {
	s := newShop(t)
	s.save(triggerRun("TestOld", "c1", result.Pass))
	s.exits(0, "baseline", "--reset")
	s.save(triggerRun("TestOld", "c1", result.Fail))
	s.save(triggerRun("TestNew", "c2", result.Pass))
	assert.Contains(t, s.exits(0, "report"), "warning: the run of evals (TestOld) is of an earlier commit than others of that folder; "+
		"if it no longer runs, delete its runs with: evals gc --test=TestOld --retention 0 --apply evals\n")
	s.exits(1, "history")

	s.exits(0, "gc", "--test=TestOld", "--retention", "0", "--apply", "evals")
	assert.Contains(t, s.exits(0, "report"), "run of evals (TestNew): passed")
	assert.Contains(t, s.exits(0, "history"), "history of pdf in evals (TestOld)\n")
	output := s.exits(1, "baseline", "evals")
	assert.Contains(t, output, "has nothing for evals (TestNew)")
	assert.Contains(t, output, "the baseline has passes for evals (TestOld), and these results have no run of it")
}

func TestANewTestHidesNoRegression(t *testing.T) {
	s := newShop(t)
	s.save(triggerRun("TestOld", "c1", result.Pass))
	s.exits(0, "baseline", "--reset")
	s.save(triggerRun("TestOld", "c1", result.Fail))
	s.save(triggerRun("TestNew", "c1", result.Pass))
	const regression = "baseline of evals (TestOld): 1 regression"
	output := s.exits(1, "baseline")
	assert.Contains(t, output, regression)
	assert.Contains(t, output, "has nothing for evals (TestNew): add --reset --test TestNew to this command")

	s.exits(0, "baseline", "--reset", "--test", "TestNew")
	assert.Contains(t, s.exits(1, "baseline"), regression)
}

func TestAVersion1BaselineGuardsAnyTest(t *testing.T) {
	v1, err := os.ReadFile(filepath.Join("testdata", "v1", "baseline.json"))
	require.NoError(t, err)
	s := newShop(t)
	s.write(".evals/baseline.json", string(v1))
	s.save(&result.Run{Dir: "evals", Test: "TestEvals", Cases: []*result.Case{
		{ID: "shop/names_the_product", Ending: result.Ending{Outcome: result.Pass}},
		{ID: "shop/quotes_the_price", Ending: result.Ending{Outcome: result.Fail}},
	}})
	assert.Equal(t, `regressed  shop/quotes_the_price: was pass, now fail
regressed  writer-regressions/is_the_rg-40_under_40_answer_briefly: was pass, now missing
baseline of evals (TestEvals): 2 regressions, 0 other changes, 1 unchanged; the test has no baseline of its own yet, so the folder's applies
`, s.exits(1, "baseline", "evals"))
}

func TestCasesWrittenInGo(t *testing.T) {
	s := newShop(t)
	end := result.Ending{Outcome: result.Fail, Summary: "1 of 1 check failed"}
	check := result.Check{File: "bot_test.go", Line: 12, Want: "judge: is polite", Outcome: result.Fail, Verdict: &result.Verdict{Split: true}}
	s.save(&result.Run{Dir: "bot", Test: "TestPrices", InGo: true, Cases: []*result.Case{{
		ID: "gauge", Group: "TestPrices", File: "bot_test.go", Line: 12, Ending: end, Trials: []result.Trial{{Ending: end, Checks: []result.Check{check}}},
	}}})

	assert.Contains(t, s.exits(0, "report"), "FAIL gauge: 1 of 1 check failed\n    bot/bot_test.go:12: judge: is polite")
	assert.Contains(t, s.exits(0, "history", "bot"), "history of TestPrices in bot\n")
	review := s.exits(0, "review")
	assert.Contains(t, review, "review: bot/bot_test.go:12: split-verdict")
	assert.Contains(t, review, "warning: did not try the checks of bot (TestPrices), which are written in Go\n")
	s.exits(0, "baseline", "--reset", "bot")
	assert.Equal(t, "baseline of bot (TestPrices): 0 regressions, 0 other changes, 1 unchanged\n", s.exits(0, "baseline"))
	assert.Contains(t, s.exits(1, "promote", "bot", "--should", "is right"), "the cases of bot (TestPrices) are written in Go and have no eval file")
}

func TestATestSupersedesARunThatCouldNotNameIt(t *testing.T) {
	s := newShop(t)
	s.write("evals/.results/20200101T000000Z-00000000/report.json", `{"version": 1, "id": "20200101T000000Z-00000000", "dir": "evals",
		"started": "2020-01-01T00:00:00Z", "cases": [{"id": "pdf/triggers/a", "group": "pdf", "outcome": "pass"}]}`)
	s.exits(0, "baseline", "--reset")
	assert.Contains(t, s.exits(1, "baseline"), "is out of date")
	s.save(triggerRun("TestEvals", "c1", result.Fail))
	assert.Contains(t, s.exits(1, "baseline"), "1 regression")
	s.save(triggerRun("TestEvals", "c1", result.Pass))
	s.exits(0, "baseline")
	s.exits(0, "history")

	s.save(triggerRun("", "c1", result.Fail)) // known to be of no test
	s.save(triggerRun("TestEvals", "c1", result.Pass))
	assert.Contains(t, s.exits(1, "baseline"), "baseline of evals: 1 regression")
}
