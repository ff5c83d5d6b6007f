package report

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	check "github.com/evals/evals/assert"

	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/result/runs"
)

// variantRun fails only because one variant of its file misses the minimum pass rate.
func variantRun() *result.Run {
	run := &result.Run{Dir: ".", Stages: []result.StageNote{
		{Group: "terse/tickets", Failed: true, Lines: []string{"passed 0% (0/1)"}, Bar: &result.Bar{File: "t.yaml"}},
	}}
	for i, end := range []result.Ending{{Outcome: result.Pass}, {Outcome: result.Skip, Cause: result.Tolerated, Summary: "tolerated"}} {
		name := []string{"polite", "terse"}[i]
		run.Cases = append(run.Cases, &result.Case{ID: name + "/tickets/a", Group: name + "/tickets", Variant: name, File: "t.yaml", Ending: end})
	}
	return run
}

func TestHeadlineAndVariants(t *testing.T) {
	r := alone(variantRun())
	r.Repository = "shop"
	for format, wanted := range map[string][]string{
		"text":     {"run of shop: failed; terse/tickets missed the minimum pass rate\n", "variant polite: 1/1\n    variant terse: 0/1\n"},
		"markdown": {"## Evals in `shop`: failed; `terse/tickets` missed the minimum pass rate\n", "| `terse` | ❌ **0/1** | 0% |"},
		"html": {
			"<title>Evals in shop: failed; terse/tickets missed the minimum pass rate<", `<th scope="row">terse</th><td class="fail">`,
			`data-group="terse/tickets" data-stage="content" data-blamed open>`,
		},
	} {
		for _, want := range wanted {
			assert.Contains(t, render(t, r, format), want)
		}
	}
}

func TestOnlyPeopleGetShortNames(t *testing.T) {
	small, large := smallRun(), smallRun()
	small.Dir, small.Variant, large.Dir, large.Variant = ".", "small", ".", "large"
	r := New([]*result.Run{large, small}, func(result.Identity) []runs.Entry { return nil })
	assert.Contains(t, render(t, r, "markdown"), "`small:pdf/content/fails`")
	assert.Contains(t, render(t, r, "json"), `". (small):pdf/content/fails"`)
}

func TestVerboseMarkdownKeepsDiffsAsText(t *testing.T) {
	r := alone(hostileRun())
	r.Cases[0].Trials[0].Transcript.Changes[0].Diff = "@@\n```\n ::error::x\r# @octocat\n+`````\n"
	assert.NotContains(t, render(t, r, "markdown"), "diff\n")
	r.Verbose = true
	got := render(t, r, "markdown")
	assert.Contains(t, got, "> ``````diff\n> @@\n> ```\n>  ::error::x\\r# @octocat\n> +`````\n> ``````\n")
	assert.NotRegexp(t, `(?m)^\s*(--- PASS|::error)|##\[|[\x00-\x08\x0b-\x1f]`, got)
}

func TestVerboseMarkdownFitsAComment(t *testing.T) {
	run := largeRun(0, 0.9)
	for i := range 500 {
		trial := sampleContent("pdf", 3, 9)
		trial.Transcript.Changes = []check.Change{{Path: "a.txt", Kind: check.Created, Diff: strings.Repeat("+a line\n", 5000)}}
		run.Cases = append(run.Cases, &result.Case{ID: fmt.Sprint(i), Group: fmt.Sprint("suite-", i), Ending: trial.Ending, Trials: []result.Trial{trial}})
	}
	r := alone(run)
	r.Verbose = true
	got := render(t, r, "markdown")
	assert.Less(t, len(got), 65536)
	assert.Contains(t, got, "### Failures and errors")
	assert.Contains(t, got, "  - reason: ")
	assert.Len(t, regexp.MustCompile("(?m)^> ```$").FindAllString(got, -1), strings.Count(got, "> ```diff"), "no block is left open")
}

func TestLongTextFoldsAndLosesNothing(t *testing.T) {
	for _, text := range []string{strings.Repeat("line\n", 100), strings.Repeat("é", 5000)} {
		head, rest, folded := strings.Cut(string(foldedBlock(text)), `<details class="rest"><summary></summary>`)
		assert.True(t, folded)
		assert.Equal(t, string(textBlock(text)), head+strings.TrimSuffix(rest, "</details>"))
	}
}
