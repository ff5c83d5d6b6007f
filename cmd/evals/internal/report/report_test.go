package report

import (
	"encoding/json"
	"encoding/xml"
	"flag"
	"fmt"
	"html"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	check "github.com/evals/evals/assert"

	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/result/runs"
	"github.com/evals/evals/internal/testutil/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var update = flag.Bool("update", false, "rewrite the golden files")

func render(t *testing.T, r *Report, format string) string {
	var b strings.Builder
	require.NoError(t, r.Write(&b, format))
	return b.String()
}

// smallRun has one case of each sort.
func smallRun() *result.Run {
	standIn := sampleTrigger("pdf", "invoice", 1, true)
	standIn.Agent, standIn.StandIn = "keywords", true
	run := &result.Run{
		Version: 1, Dir: "skills", Started: started, Seconds: 75, Commit: "abc1234", Dirty: true, Live: true, Partial: "shard 2 of 2 is missing", Shards: 2,
		Stages:   []result.StageNote{{Group: "pdf", Stage: result.Triggers, Failed: true, Lines: []string{"0 of 1 passed, under the minimum"}}},
		Findings: []result.Finding{{Kind: "weak-needle", File: "pdf/evals/evals.json", Line: 5, Message: `contains "a" is weak`, Remedy: "look for more"}},
	}
	add := func(stage result.Stage, name string, trial result.Trial) *result.Case {
		run.Cases = append(run.Cases, &result.Case{
			ID: fmt.Sprintf("pdf/%s/%s", stage, name), Group: "pdf", Stage: stage, File: "pdf/evals/evals.json", Line: 3,
			Ending: trial.Ending, Trials: []result.Trial{trial}, Seconds: 1.5,
		})
		return run.Cases[len(run.Cases)-1]
	}
	add(result.Triggers, "missed", standIn).Ending = result.Ending{Outcome: result.Skip, Cause: result.Tolerated, Summary: "tolerated: collision"}
	add(result.Content, "passes", sampleContent("pdf", 3, 9)).JudgeSpent = check.Usage{Calls: 2, InputTokens: 30, Cost: 0.25}
	add(result.Content, "fails", sampleContent("pdf", 3, 1))
	add(result.Content, "errs", sampleContent("pdf", 3, 1.7))
	add(result.Content, "skips", sampleContent("pdf", 3, 2.5))
	run.Cases = append(run.Cases, &result.Case{ID: "writer/price", Group: "writer", File: "writer.md", Line: 4, Ending: ending(result.Pass, "")})
	return run
}

func TestGolden(t *testing.T) {
	for format, file := range map[string]string{"text": "small.txt", "markdown": "small.md", "junit": "small.xml"} {
		got, path := render(t, alone(smallRun()), format), filepath.Join("testdata", file)
		if *update {
			require.NoError(t, os.WriteFile(path, []byte(got), 0o666))
		}
		want, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.Equal(t, string(want), got, format)
	}
}

func TestNoFormatCanDriveATerminalOrARunner(t *testing.T) {
	task := hostileRun()
	task.AdHoc = true
	for _, run := range []*result.Run{hostileRun(), task} {
		for _, format := range Formats {
			got := render(t, alone(run), format)
			assert.NotRegexp(t, `[\x00-\x08\x0b-\x1f\x{9b}\x{202e}]`, got, format)
			assert.NotRegexp(t, `(?m)^\s*(--- PASS|::error)|##\[`, got, format)
			assert.Contains(t, got, "octocat", format)
		}
	}
}

func TestMarkdownKeepsTextInCodeSpans(t *testing.T) {
	got := render(t, alone(hostileRun()), "markdown")
	outside := regexp.MustCompile("```` .*? ````|`[^`\n]+`").ReplaceAllString(got, "")
	for _, live := range []string{"#1", "@octocat", "<", "](", "`"} {
		assert.NotContains(t, outside, live)
	}
	for line := range strings.Lines(got) {
		if strings.HasPrefix(line, "|") {
			assert.Equal(t, 5, strings.Count(line, "|")-strings.Count(line, `\|`), line)
		}
	}
}

func TestMarkdownFitsAComment(t *testing.T) {
	run := largeRun(0, 0.9)
	for i := range 2000 {
		run.Cases = append(run.Cases, &result.Case{ID: fmt.Sprint(i), Group: fmt.Sprint("suite-", i), Ending: ending(result.Pass, "")})
	}
	got := render(t, alone(run), "markdown")
	assert.Less(t, len(got), 65536)
	assert.Contains(t, got, "more left out for length")
	assert.Contains(t, got, "- expected: `loads changelog`\n    - found: `loaded release-notes`")
}

func TestJUnitAndJSONParse(t *testing.T) {
	var root junitRoot
	require.NoError(t, xml.Unmarshal([]byte(render(t, alone(hostileRun()), "junit")), &root))
	assert.Equal(t, 2, root.Failures, "the case and its stage")
	assert.Contains(t, root.Suites[0].Cases[0].Failure.Text, "</script>")
	assert.Equal(t, 1, root.Skipped, "what the partial run left out")

	var back result.Run
	require.NoError(t, json.Unmarshal([]byte(render(t, alone(hostileRun()), "json")), &back))
	assert.Equal(t, hostile, back.Cases[0].Trials[0].Transcript.Turns[0].Reply)
}

func TestHTMLIsOneFileWithOneScript(t *testing.T) {
	got := render(t, alone(hostileRun()), "html")
	assert.Equal(t, 1, strings.Count(got, "</script>"))
	assert.NotContains(t, got, "<img")
	assert.NotRegexp(t, `href="[^#d]|src="|url\(|@import`, got)
	assert.NotContains(t, got, "ZgotmplZ")
	for _, element := range []string{"script", "style"} {
		source := regexp.MustCompile(`(?s)<` + element + `>(.*)</` + element + `>`).FindStringSubmatch(got)[1]
		assert.Contains(t, html.UnescapeString(got), element+"-src '"+hash(source)+"'")
	}
}

func TestVerdictIsPassedOnlyWithoutDoubt(t *testing.T) {
	passed, skipped := &result.Case{Ending: ending(result.Pass, "")}, &result.Case{Ending: ending(result.Skip, "")}
	for want, run := range map[string]*result.Run{
		"passed":             {Cases: []*result.Case{passed}},
		"passed, with skips": {Cases: []*result.Case{passed, skipped}},
		"not evaluated":      {Cases: []*result.Case{skipped}},
		"incomplete":         {Cases: []*result.Case{passed}, Partial: "filtered"},
		"not graded":         {Cases: []*result.Case{passed}, AdHoc: true},
		"failed":             {Cases: []*result.Case{passed}, Stages: []result.StageNote{{Failed: true}}},
	} {
		got, _ := alone(run).verdict()
		assert.Equal(t, want, got)
	}
}

func TestSeveralFoldersMakeOneReport(t *testing.T) {
	first, second := smallRun(), smallRun()
	second.Dir, second.Partial = "app/skills", ""
	r := New([]*result.Run{first, second}, func(result.Identity) []runs.Entry { return nil })
	r.Verbose = true
	got := render(t, r, "text")
	assert.Contains(t, got, "FAIL app/skills:pdf/content/fails: 1 of 2 checks failed\n    app/skills/pdf/evals/evals.json:6: judge:")
	assert.Contains(t, got, "partial: skills: shard 2 of 2 is missing\n")
	assert.Contains(t, got, "total: 4 passed, 2 missed (tolerated), 2 failed, 2 errors, 2 skipped")
	assert.Equal(t, smallRun(), first, "the runs themselves are left alone")
}

func TestMatrix(t *testing.T) {
	run := &result.Run{}
	add := func(trial result.Trial) {
		run.Cases = append(run.Cases, &result.Case{Stage: result.Triggers, Trials: []result.Trial{trial}})
	}
	add(sampleTrigger("pdf", "csv", 1, false))
	add(sampleTrigger("pdf", "csv", 1, true))  // a collision
	add(sampleTrigger("pdf", "csv", 0, true))  // no skill
	add(sampleTrigger("pdf", "csv", 30, true)) // unwanted
	add(sampleTrigger("pdf", "csv", 30, false))
	add(result.Trial{StandIn: true, Trigger: &result.Trigger{Skill: "pdf", Should: true}})
	for i := range widestMatrix {
		add(sampleTrigger(fmt.Sprint("flawless-", i), "", 1, false))
	}
	all := alone(run).matrices()
	require.Len(t, all, 2)
	assert.True(t, all[1].StandIn)
	assert.Equal(t, []string{"csv", "pdf"}, all[0].Skills)
	assert.Equal(t, widestMatrix, all[0].Hidden)
	row := all[0].Rows[0]
	assert.Equal(t, []matrixCell{{1, "miss"}, {1, "hit"}}, row.Cells)
	assert.Equal(t, 1, row.None)
	assert.Equal(t, result.Ratio{Part: 1, Whole: 2}, row.Over)
}

func TestChartJoinsOnlyWhatCanBeCompared(t *testing.T) {
	entry := func(passed int, partial string, standIn bool) runs.Entry {
		return runs.Entry{Partial: partial, Groups: []runs.Group{{Figures: runs.Figures{Passed: passed, Failed: 10 - passed, StandIn: standIn}}}}
	}
	c := newChart([]runs.Entry{entry(6, "", false), entry(0, "", true), entry(8, "filtered", false), entry(10, "", false)})
	require.Len(t, c.Lines, 1)
	assert.Len(t, c.Lines[0].Marks, 3)
	assert.Equal(t, "56,212 540,12", c.Lines[0].Path)
	assert.Equal(t, "60%", c.Levels[0].Text)
}
