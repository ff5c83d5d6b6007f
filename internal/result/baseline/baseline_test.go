package baseline

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/testutil/testenv"
	"github.com/evals/evals/internal/text/overview"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// parse makes a run of words such as "a=pass". A ~ marks a stand-in's outcome,
// "partial" a filtered run, and "stage" a failure of the whole stage.
func parse(words string) *result.Run {
	run := &result.Run{Dir: "evals"}
	for word := range strings.FieldsSeq(words) {
		name, how, _ := strings.Cut(word, "=")
		how, standIn := strings.CutSuffix(how, "~")
		c := &result.Case{ID: "s/triggers/" + name, Group: "s", Stage: result.Triggers, Trials: []result.Trial{{StandIn: standIn}}}
		switch c.Outcome = result.Outcome(how); how {
		case "known", "tolerated", "interrupted":
			c.Outcome, c.Cause = result.Skip, result.Cause(how)
		}
		switch word {
		case "partial":
			run.Partial = "filtered"
		case "stage":
			run.Stages = append(run.Stages, result.StageNote{Group: "s", Stage: result.Triggers, Failed: true, Lines: []string{"too few passed"}})
		default:
			run.Cases = append(run.Cases, c)
		}
	}
	return run
}

func resetTo(t *testing.T, runs string) (base string) {
	base = t.TempDir()
	for words := range strings.SplitSeq(runs, ";") {
		_, err := Reset(base, parse(words))
		require.NoError(t, err)
	}
	return base
}

func TestCompare(t *testing.T) {
	for _, tt := range []struct{ saved, now, want string }{
		{"a=pass b=fail c=skip", "a=pass b=fail c=skip", ""},
		{"a=fail b=tolerated", "a=known b=fail", ""},
		{"a=pass", "a=fail", "regressed  a: was pass, now fail"},
		{"a=pass", "a=error", "regressed  a: was pass, now error"},
		{"a=pass", "a=skip", "regressed  a: was pass, now skip"},
		{"a=pass", "a=tolerated", "regressed  a: was pass, now fail"},
		{"a=pass b=pass", "b=pass", "regressed  a: was pass, now missing"},
		{"a=fail b=pass", "b=pass", "removed    a: was fail, now missing"},
		{"a=fail", "a=pass", "fixed      a: was fail, now pass"},
		{"a=fail", "a=error", "changed    a: was fail, now error"},
		{"a=pass", "a=pass b=fail", "new        b: fail"},

		{"a=pass b=pass c=pass", "partial b=pass c=interrupted", ""},
		{"a=pass b=pass", "partial b=error", "regressed  b: was pass, now error"},
		{"a=pass b=pass", "partial b=skip", "regressed  b: was pass, now skip"},

		{"a=pass b=tolerated", "a=pass b=tolerated stage", "regressed  s/triggers: was pass, now fail (too few passed)"},
		{"a=pass b=tolerated stage", "a=pass b=tolerated stage", ""},
		{"a=pass b=tolerated stage; partial a=pass", "a=pass b=tolerated stage", ""},

		{"a=pass~", "a=fail~", "regressed  a (lexical stand-in): was pass, now fail"},
		{"a=pass~", "a=skip", "regressed  a (lexical stand-in): was pass, now skip"},
		{"a=pass~", "a=fail", "new        a: fail"},
		{"a=pass", "a=pass~", "regressed  a: was pass, now skip (a lexical stand-in ran it, which says nothing of a model's pass)"},
		{"a=pass; a=fail~", "a=fail~", ""},
		{"a=pass; a=fail~", "a=fail", "regressed  a: was pass, now fail"},
		{"a=pass~; a=skip", "a=skip", ""},
		{"a=pass; a=error~", "a=error~", "regressed  a: was pass, now error"},

		{"a=pass b=pass; partial b=fail", "a=fail b=fail", "regressed  a: was pass, now fail"},
		{"a=pass b=pass; partial a=interrupted", "a=fail b=pass", "regressed  a: was pass, now fail"},
		{"a=pass b=pass; b=pass", "b=pass", ""},
	} {
		t.Run(tt.saved+" then "+tt.now, func(t *testing.T) {
			base := resetTo(t, tt.saved)
			before, _ := os.ReadFile(Path(base))
			got, err := Compare(base, parse(tt.now))
			require.NoError(t, err)
			lines := strings.Split(strings.ReplaceAll(shown(got), "s/triggers/", ""), "\n")
			assert.Equal(t, tt.want, strings.Join(lines[:len(lines)-1], "\n"))
			assert.Equal(t, strings.HasPrefix(tt.want, "regressed"), len(got.Regressions) > 0)
			after, _ := os.ReadFile(Path(base))
			assert.Equal(t, before, after)
		})
	}
}

func TestTotals(t *testing.T) {
	base := resetTo(t, "a=pass b=pass c=pass")
	run := parse("partial a=pass b=fail")
	got, err := Compare(base, run)
	require.NoError(t, err)
	assert.Contains(t, shown(got), "\nbaseline of evals: 1 regression, 0 other changes, 1 unchanged; 1 not compared, because the run is partial (filtered)")
	receipt, err := Reset(base, run)
	require.NoError(t, err)
	assert.Equal(t, "saved the baseline of evals: 1 passed, 1 known failure, 0 errors, 0 skipped; kept 1 earlier outcome; the run is partial (filtered)", receipt.String())
}

// knownIn returns which of the failures of a to f the ratchet for run excuses.
func knownIn(base string, run *result.Run) (map[string]bool, error) {
	r, err := NewRatchet(base, run)
	if err != nil {
		return nil, err
	}
	known := map[string]bool{}
	for _, c := range parse("a=fail b=fail c=fail d=fail e=fail e=fail~ f=fail").Cases {
		if r.Hold(c).Cause == result.Known {
			known[Key(c)] = true
		}
	}
	return known, nil
}

func TestKnown(t *testing.T) {
	base := resetTo(t, "a=pass b=fail c=error d=known e=fail~")
	other := parse("f=fail")
	other.Dir = "skills"
	_, err := Reset(base, other)
	require.NoError(t, err)

	known, err := knownIn(base, parse(""))
	require.NoError(t, err)
	assert.Equal(t, map[string]bool{"s/triggers/b": true, "s/triggers/d": true, "s/triggers/e (lexical stand-in)": true}, known)
	assert.False(t, known[Key(parse("e=fail").Cases[0])], "a stand-in's failure does not excuse a model's")

	other.Dir = "third"
	_, err = Compare(base, other)
	require.EqualError(t, err, Path(base)+" has nothing for the folder third: "+errMissing.Error())
}

func TestAnUnreadableBaselineIsNeverOverwritten(t *testing.T) {
	base := t.TempDir()
	_, err := knownIn(base, parse(""))
	require.EqualError(t, err, "there is no baseline at "+Path(base)+": run the evals with their results saved, then `evals baseline --reset` to accept them; leave out --baseline (in Go, WithBaseline) for that run")

	require.NoError(t, os.Mkdir(filepath.Dir(Path(base)), 0o777))
	for text, want := range map[string]string{
		`{"version": 2}`:  ": the baseline is of version 2, and this program reads up to 1: update evals to read it",
		`{"version": 1, `: ":1: the baseline is damaged: unexpected end of JSON input",
		`{"version": 1, "folders": {"evals": {"cases": {"a": "Pass"}}}}`:                 `: the baseline is damaged: "a" is "Pass", not pass, fail, error or skip`,
		`{"version": 1, "folders": {"evals": {"tests": {"T": {"cases": {"a": "ok"}}}}}}`: `: the baseline is damaged: "a" is "ok", not pass, fail, error or skip`,
	} {
		require.NoError(t, os.WriteFile(Path(base), []byte(text), 0o666))
		_, err := knownIn(base, parse(""))
		require.EqualError(t, err, Path(base)+want)
		_, err = Reset(base, parse("a=pass"))
		require.ErrorContains(t, err, want)
		after, _ := os.ReadFile(Path(base))
		assert.Equal(t, text, string(after))
	}
}

func TestASingleTaskIsRefused(t *testing.T) {
	base, run := resetTo(t, "a=pass"), &result.Run{Dir: "evals", AdHoc: true}
	_, err := Compare(base, run)
	require.ErrorIs(t, err, errAdHoc)
	_, err = Reset(base, run)
	require.ErrorIs(t, err, errAdHoc)
}

func TestARunThatFinishedNothingIsNoCleanComparison(t *testing.T) {
	_, err := Compare(resetTo(t, "a=pass"), parse("partial a=interrupted"))
	require.EqualError(t, err, "the run of evals is partial (filtered) and finished no case, so nothing can be compared: run the evals again")
}

func TestAResetSaysHowManyPassesItGivesUp(t *testing.T) {
	receipt, err := Reset(resetTo(t, "a=pass b=pass~ c=pass d=fail"), parse("a=error b=skip c=fail d=error"))
	require.NoError(t, err)
	assert.Contains(t, receipt.String(), "; kept 1 earlier outcome; it no longer guards 1 case that passed before and did not run this time")
}

// of returns a run of a Go test.
func of(test, words string) *result.Run {
	run := parse(words)
	run.Test = test
	return run
}

func TestEachTestHasItsOwnEntry(t *testing.T) {
	folder, small, large := parse("a=pass b=fail c=fail"), of("TestSmall", "a=fail b=fail"), of("TestLarge", "a=pass b=pass c=fail")
	inGo := of("TestPrices", "a=fail")
	inGo.InGo = true
	for _, tt := range []struct {
		name             string
		saved            []*result.Run
		now              *result.Run
		known, regressed string
		noEntry          bool
	}{
		{"not blamed for another's passes", []*result.Run{folder, small, large}, small, "a b", "", false},
		{"not excused by another's failures", []*result.Run{folder, large, small}, of("TestLarge", "a=fail b=fail c=fail"), "c", "a b", false},
		{"the folder's entry outlasts a test's reset", []*result.Run{folder, small}, parse("a=fail b=fail"), "b c", "a", false},
		{"a test inherits the folder's entry", []*result.Run{folder}, small, "b c", "a", false},
		{"a partial reset keeps what was inherited", []*result.Run{folder, of("TestSmall", "partial b=fail")}, small, "b c", "a", false},
		{"a renamed test keeps its passes", []*result.Run{folder, large}, of("TestBig", "a=pass b=fail c=fail"), "c", "b", false},
		{"a renamed test with nothing to inherit", []*result.Run{large}, of("TestBig", "a=fail"), "", "", true},
		{"the command inherits nothing", []*result.Run{small}, folder, "", "", true},
		{"cases in Go inherit nothing", []*result.Run{folder}, inGo, "", "", true},
	} {
		t.Run(tt.name, func(t *testing.T) {
			base := t.TempDir()
			for _, run := range tt.saved {
				_, err := Reset(base, run)
				require.NoError(t, err)
			}
			short := func(ids []string) string { return strings.ReplaceAll(strings.Join(ids, " "), "s/triggers/", "") }
			known, err := knownIn(base, tt.now)
			require.NoError(t, err)
			assert.Equal(t, tt.known, short(slices.Sorted(maps.Keys(known))))

			got, err := Compare(base, tt.now)
			if tt.noEntry {
				require.ErrorContains(t, err, " has nothing for ")
				return
			}
			require.NoError(t, err)
			var regressed []string
			for _, change := range got.Regressions {
				regressed = append(regressed, change.ID)
			}
			assert.Equal(t, tt.regressed, short(regressed))
		})
	}
}

func shown(c *Comparison) string {
	var page overview.Page
	ShowComparisons(&page, []*Comparison{c})
	return strings.TrimSuffix(page.String(), "\n")
}

func TestASizeCheckThatPassesIsGuardedAndNotCounted(t *testing.T) {
	base, run := t.TempDir(), parse("a=pass size=pass")
	run.Cases[1].Stage = result.Budget
	receipt, err := Reset(base, run)
	require.NoError(t, err)
	assert.Equal(t, result.Total(run.Cases).Passed, receipt.Passed)
	assert.Zero(t, receipt.Kept)
	got, err := Compare(base, run)
	require.NoError(t, err)
	assert.Equal(t, 1, got.Unchanged)

	run.Cases[1].Outcome = result.Fail
	got, err = Compare(base, run)
	require.NoError(t, err)
	assert.Len(t, got.Regressions, 1)
}
