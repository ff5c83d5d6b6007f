package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	match "github.com/evals/evals/assert"
	"github.com/evals/evals/evaltest/agent"
	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/testutil/scripted"
)

// A shop is a project with one agent, whose scripted model repeats its instructions.
type shop struct {
	*testing.T
	server *scripted.Server
}

const (
	wrongPrice = "---\nname: writer\ndescription: Writes for the shop.\n---\nThe RG-40 costs $43.\n"
	rightPrice = "---\nname: writer\ndescription: Writes for the shop.\n---\nThe RG-40 costs $34.\n"
	shopEval   = `---
name: shop
agent: writer
---

## names the product
task: Describe the RG-40.
expect:
  - contains: RG-40

## quotes the price
task: What does it cost?
expect:
  - contains: $34
`
)

func newShop(t *testing.T) shop {
	t.Chdir(t.TempDir())
	s := shop{t, scripted.Start(t, func(r scripted.Request) scripted.Reply {
		if r.IsJudge() {
			return r.Verdicts(func(criterion string) bool { return !strings.Contains(criterion, "checks") })
		}
		return scripted.Text(r.System())
	})}
	s.server.Setenv(t)
	s.write(".evals/config.yml", "version: 1\n")
	s.write("agents/writer.md", wrongPrice)
	s.write("evals/shop.md", shopEval)
	return s
}

func (s shop) write(path, text string) {
	require.NoError(s, os.MkdirAll(filepath.Dir(path), 0o777))
	require.NoError(s, os.WriteFile(path, []byte(text), 0o666))
}

// exits runs a command that must end with status, and returns stdout and then stderr.
func (s shop) exits(status int, args ...string) string {
	s.Helper()
	var stdout, stderr strings.Builder
	got := execute(tape.WithBudget(s.Context(), &tape.Budget{}), args, &stdout, &stderr)
	output := strings.ReplaceAll(stdout.String()+stderr.String(), "evals"+string(filepath.Separator), "evals/")
	require.Equal(s, status, got, "evals %s\n%s", strings.Join(args, " "), output)
	return output
}

func TestFromAFailingRunToACleanBaseline(t *testing.T) {
	s := newShop(t)
	s.exits(1, "run", "evals", "--live")
	assert.Contains(t, s.exits(0, "report", "evals"), "FAIL shop/quotes_the_price: 1 of 1 check")
	assert.Contains(t, s.exits(0, "report", "--format", "html"), "The RG-40 costs $43.")
	assert.Contains(t, s.exits(1, "baseline", "evals"), "`evals baseline --reset`")
	assert.Equal(t, "saved the baseline of evals: 1 passed, 1 known failure, 0 errors, 0 skipped\n", s.exits(0, "baseline", "--reset", "evals"))
	s.exits(0, "run", "evals", "--live", "--baseline")
	assert.Contains(t, s.exits(1, "promote", "evals", "--should", "is right"), "the run was itself an eval")

	s.exits(0, "run", "--agent", "writer", "--task", "Is the RG-40 under $40?", "--live")
	assert.Contains(t, s.exits(0, "report"), "task:\n    | Is the RG-40 under $40?\nreply:\n")
	assert.Equal(t, `added evals/writer-regressions.md:6
    | ## is the rg-40 under 40
    | task: Is the RG-40 under $40?
    | expect:
    |   - contains: $34
    |   - judge: says yes, with the price
`, s.exits(0, "promote", "evals", "--expect", "contains: $34", "--should", "says yes, with the price"))
	assert.Contains(t, s.exits(1, "run", "evals", "--live", "--baseline"), "writer-regressions/is_the_rg-40_under_40")

	s.write("agents/writer.md", rightPrice)
	s.exits(0, "run", "evals", "--live")
	assert.Equal(t, `fixed      shop/quotes_the_price: was fail, now pass
new        writer-regressions/is_the_rg-40_under_40: pass
baseline of evals: 0 regressions, 2 other changes, 1 unchanged
`, s.exits(0, "baseline", "evals"))
	s.exits(0, "baseline", "evals", "--reset")
	assert.Equal(t, "baseline of evals: 0 regressions, 0 other changes, 3 unchanged\n", s.exits(0, "baseline"))
	assert.Contains(t, s.exits(0, "history", "evals", "--last", "1"), "since the run before: pass rate +50.0 points")

	s.write("agents/writer.md", wrongPrice)
	s.exits(1, "run", "evals", "--live")
	assert.Contains(t, s.exits(1, "baseline", "evals"), "regressed  shop/quotes_the_price: was pass, now fail")
}

func TestReportMergesDownloadedShards(t *testing.T) {
	s := newShop(t)
	s.write("agents/writer.md", rightPrice)
	s.write("evals/more.md", strings.ReplaceAll(shopEval, "name: shop", "name: more"))
	downloads := t.TempDir()
	for shard := 1; shard <= 2; shard++ {
		t.Setenv("EVALS_SHARD", fmt.Sprint(shard, "/2"))
		t.Setenv("EVALS_RESULTS", filepath.Join(downloads, fmt.Sprint("shard-", shard)))
		s.exits(0, "run", "evals", "--live")
	}
	assert.Contains(t, s.exits(0, "report", "--format", "junit", "evals"), "evals: warning: the run is partial: shard 1 of 2 is missing\n")
	t.Setenv("EVALS_RESULTS", "")
	assert.Contains(t, s.exits(0, "report", "--format", "markdown", downloads), "## Evals in `evals`: passed\n\n4 passed, 0 failed")
	assert.Contains(t, s.exits(0, "baseline", "--reset", downloads), "4 passed")
	assert.FileExists(t, ".evals/baseline.json")
}

func TestReviewAddsItsFindingsToTheReport(t *testing.T) {
	s := newShop(t)
	s.exits(1, "run", "evals", "--live")
	calls := len(s.server.Requests())
	const finding = `review: evals/shop.md:9: passes-on-echo: contains "RG-40" passes on a reply that only repeats the prompt
    remedy: check for something that a right answer has and the prompt does not
`
	assert.Equal(t, finding+"review of evals: 1 finding\n", s.exits(0, "review", "evals"))
	assert.Len(t, s.server.Requests(), calls)
	assert.Contains(t, s.exits(0, "report", "evals"), finding)

	assert.Contains(t, s.exits(0, "review", "evals", "--live"), "review of evals: 3 findings; 2 model calls")
	assert.Contains(t, s.exits(0, "report", "evals"), "evals/shop.md:11: uncovered: in the judge's view: scripted failure")

	s.write(".evals/config.yml", "budget:\n  calls: 1\nconcurrency: 1\n")
	assert.Contains(t, s.exits(2, "review", "evals", "--live"), "could not review shop/quotes_the_price")
}

func TestPromoteAFileFromAnApplication(t *testing.T) {
	s := newShop(t)
	require.NoError(t, agent.SaveRun("complaints/1.json", "writer", match.Output{Prompt: "Price,\n\"exactly\"?", Reply: "$43"}))
	assert.Contains(t, s.exits(0, "promote", "complaints/1.json", "--expect", "contains: $4", "--name", "exact price"),
		"evals: warning: the reply that went wrong passes these checks, so the case would not have caught it\n")
	assert.Contains(t, s.exits(0, "run", "evals/writer-regressions.md", "--live", "-v"), "writer-regressions/exact_price")
	assert.Equal(t, "Price,\n\"exactly\"?", s.server.Requests()[0].Prompt())
}

func TestGCDeletesOnlyWithApply(t *testing.T) {
	s := newShop(t)
	for range 3 {
		s.exits(1, "run", "evals", "--live")
	}
	assert.Equal(t, "3 runs kept, 0 folders past the retention\n", s.exits(0, "gc", "evals"))
	s.write(".evals/config.yml", "runs:\n  retention: 2\n")
	assert.Contains(t, s.exits(0, "gc", "evals"), "\n2 runs kept, 1 folder past the retention; --apply deletes them\n")
	assert.Contains(t, s.exits(0, "gc", "evals", "--retention", "1", "--apply"), "\n1 run kept, 2 folders past the retention\n")
	assert.JSONEq(t, `{"keep": 1, "delete": [], "spared": [], "applied": false}`, s.exits(0, "gc", "evals", "--format", "json"))
	assert.Equal(t, 3, strings.Count(s.exits(0, "history", "evals"), "50% (1/2)"))
}

func TestWithNoRunEachCommandSaysHowToMakeOne(t *testing.T) {
	s := newShop(t)
	for _, command := range []string{"report", "history", "baseline", "review", "promote"} {
		var failure struct{ Error string }
		require.NoError(t, json.Unmarshal([]byte(s.exits(1, command, "evals", "--format", "json")), &failure))
		assert.Contains(t, failure.Error, " is saved in evals: a live run saves one, and so does any run with EVALS_RESULTS set")
	}
}

func TestBaselineNoticesAWholeFolderGoing(t *testing.T) {
	s := newShop(t)
	s.write("agents/writer.md", rightPrice)
	s.write("more/agents/writer.md", rightPrice)
	s.write("more/evals/shop.md", shopEval)
	s.exits(0, "run", "evals", "--live")
	s.exits(0, "run", "more/evals", "--live")
	s.exits(0, "baseline", "--reset")

	require.NoError(t, os.RemoveAll("more/evals/.results"))
	assert.Contains(t, s.exits(1, "baseline"), `the baseline has passes for the folder "more/evals", and these results have no run of it`)

	require.NoError(t, os.RemoveAll("more"))
	const clean = "baseline of evals: 0 regressions, 0 other changes, 2 unchanged\n"
	assert.Equal(t, clean, s.exits(0, "baseline", "evals"))
	assert.Contains(t, s.exits(1, "baseline"), "was pass, now missing\nbaseline of more/evals: 2 regressions")
	s.exits(0, "baseline", "--reset")
	assert.Equal(t, clean, s.exits(0, "baseline"))
}

func TestReviewSaysWhatItDidNotSee(t *testing.T) {
	s := newShop(t)
	s.write("evals/more.md", strings.ReplaceAll(shopEval, "name: shop", "name: more"))
	s.exits(1, "run", "evals", "shop", "--live")
	assert.True(t, strings.HasSuffix(s.exits(0, "review", "evals"), "1 finding; the run is partial (filtered)\n"))

	require.NoError(t, os.Rename("evals/shop.md", "evals/store.md"))
	assert.Contains(t, s.exits(0, "review", "evals"), "warning: did not try the checks of 1 eval file that the run had and evals lacks now, such as shop.md\n")
}
