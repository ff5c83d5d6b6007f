package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evals/evals/internal/testutil/scripted"
	"github.com/evals/evals/internal/testutil/testenv"
)

func (s shop) commit() {
	testenv.Git(s.T, ".", "init", "--quiet")
	testenv.Git(s.T, ".", "add", "--all")
	testenv.Git(s.T, ".", "commit", "--quiet", "--message=More")
}

// acceptedShop is recorded, baselined and committed, with one known failure.
func acceptedShop(t *testing.T) shop {
	s := newShop(t)
	s.commit()
	s.write("evals/shop.md", shopEval+"  - contains: costs\n")
	s.exits(1, "run", "evals", "--live", "--record")
	s.exits(0, "baseline", "--reset")
	s.commit()
	return s
}

// manyCases replaces the shop's eval with n cases of one check.
func (s shop) manyCases(n int, check string) {
	eval := "---\nname: shop\nagent: writer\n---\n"
	for i := range n {
		eval += fmt.Sprintf("## case %d\ntask: Task %d.\nexpect:\n  - %s\n", i, i, check)
	}
	s.write("evals/shop.md", eval)
}

func TestSizeChecksAreNoEvidence(t *testing.T) {
	library(t)
	t.Setenv("EVALS_RESULTS", t.TempDir())
	stdout, stderr := cli(t, 1, "run")
	assert.Contains(t, stdout, "0 passed")
	assert.Contains(t, stderr, "no case was evaluated")
	stdout, _ = cli(t, 1, "history")
	assert.NotContains(t, stdout, "100%")
	stdout, _ = cli(t, 0, "report")
	assert.Contains(t, stdout, "not evaluated")
}

func TestRecordingNeedsLive(t *testing.T) {
	s := acceptedShop(t)
	t.Setenv("EVALS_RECORD", "1")
	assert.Contains(t, s.exits(1, "run", "evals", "--baseline"), "without --live")
}

func TestBaselineNeedsARunOfTheFilesAsTheyAre(t *testing.T) {
	for name, edit := range map[string]func(shop){
		"a newer commit":  func(s shop) { s.write("agents/writer.md", rightPrice); s.commit() },
		"an edit":         func(s shop) { s.write("agents/writer.md", rightPrice) },
		"an edit undone":  func(s shop) { s.write("evals/shop.md", shopEval) },
		"a new eval file": func(s shop) { s.write("evals/more.md", shopEval) },
	} {
		t.Run(name, func(t *testing.T) {
			s := acceptedShop(t)
			s.write("report.html", "")
			s.exits(0, "baseline")
			edit(s)
			assert.Contains(t, s.exits(1, "baseline"), "is out of date")
		})
	}
}

func TestAFilteredRunHidesNothing(t *testing.T) {
	s := newShop(t)
	s.write("agents/writer.md", rightPrice)
	s.write("evals/more.md", "---\nagent: writer\n---\n## a\ntask: Hi.\nexpect:\n  - contains: RG-40\n")
	s.commit()
	s.exits(0, "run", "evals", "--live")
	s.exits(0, "baseline", "--reset")
	s.exits(0, "run", "evals", "more", "--live")
	s.exits(0, "baseline")

	s.write("agents/writer.md", wrongPrice)
	s.exits(0, "run", "evals", "more", "--live")
	assert.Contains(t, s.exits(1, "baseline"), "has 2 of the baseline's passes")
	s.exits(1, "run", "evals", "--live")
	s.exits(0, "run", "evals", "more", "--live")
	assert.Contains(t, s.exits(1, "baseline"), "regressed  shop/quotes_the_price")
}

func TestShardsMustMakeOneRun(t *testing.T) {
	s := newShop(t)
	s.manyCases(8, "contains: RG-40")
	s.exits(0, "run", "evals", "--live")
	s.exits(0, "baseline", "--reset")
	t.Setenv("EVALS_RESULTS", t.TempDir())
	t.Setenv("EVALS_SHARD", "1/2")
	s.exits(0, "run", "evals", "--live")
	for _, command := range []string{"baseline", "history"} {
		assert.Contains(t, s.exits(1, command), "shard 2 of 2 is missing")
	}
	t.Setenv("EVALS_SHARD", "2/2")
	s.exits(0, "run", "evals", "--live", "--model", "other")
	assert.Contains(t, s.exits(0, "report"), "the models differ")
	for _, line := range []string{"baseline", "baseline --reset", "history"} {
		assert.Contains(t, s.exits(1, strings.Fields(line)...), "the models differ")
	}
}

func TestAnotherModelIsNamed(t *testing.T) {
	s := acceptedShop(t)
	s.exits(1, "run", "evals", "--live", "--model", "other")
	for _, line := range []string{"baseline", "history", "run evals --live --baseline --model other"} {
		assert.Contains(t, s.exits(0, strings.Fields(line)...), "the models differ: the agent's was scripted, and is other", line)
	}
}

func TestTheRatchet(t *testing.T) {
	for want, edit := range map[string]func(shop){
		"it passes in the baseline, and did not run": func(s shop) { require.NoError(s, os.RemoveAll("evals/.recordings")) },
		"missing: shop/names_the_product": func(s shop) {
			s.write("evals/shop.md", regexp.MustCompile(`(?s)## names.*?\n\n`).ReplaceAllString(shopEval, ""))
		},
		`not a known failure: contains "today"`: func(s shop) { s.write("evals/shop.md", shopEval+"  - contains: today\n") },
	} {
		t.Run(want, func(t *testing.T) {
			s := acceptedShop(t)
			s.exits(0, "run", "--baseline")
			edit(s)
			assert.Contains(t, s.exits(1, "run", "--baseline"), want)
			t.Setenv("EVALS_RESULTS", t.TempDir())
			assert.Contains(t, s.exits(1, "run", "evals", "--baseline"), want)
			assert.Contains(t, s.exits(1, "baseline"), "1 regression")
			assert.Regexp(t, "<failure|<error", s.exits(0, "report", "--format", "junit"))
		})
	}
}

func TestAnOutageIsNoEvidence(t *testing.T) {
	server := library(t)
	cli(t, 0, "run --live")
	cli(t, 0, "history")
	cli(t, 0, "baseline --reset")

	scripted.Start(t, func(scripted.Request) scripted.Reply { return scripted.Error(400, "scripted outage") }).Setenv(t)
	cli(t, 1, "run --live")
	_, stderr := cli(t, 1, "history")
	assert.Contains(t, stderr, "1 trigger case could not be evaluated")
	cli(t, 0, "baseline --reset")
	cli(t, 1, "baseline")

	server.Setenv(t)
	cli(t, 0, "run content pdf --live")
	cli(t, 1, "history")
	cli(t, 0, "run --live")
	cli(t, 0, "history")
}

// shippedHooks returns the command lines of both kinds of hook, less "evals".
func shippedHooks(t *testing.T) (lines []string) {
	for _, file := range []string{".pre-commit-hooks.yaml", "examples/ci/pre-commit"} {
		data, err := os.ReadFile(filepath.Join("..", "..", file))
		require.NoError(t, err)
		for _, match := range regexp.MustCompile(`(?m)^(?:  entry: )?evals ([^#\n]+)`).FindAllStringSubmatch(string(data), -1) {
			lines = append(lines, match[1])
		}
	}
	require.Len(t, lines, 10)
	return lines
}

func TestTheShippedHooks(t *testing.T) {
	hooks := shippedHooks(t)
	t.Setenv("EVALS_STRICT", "1")
	for name, setUp := range map[string]func(*testing.T){
		"no skill, and a known failure": func(t *testing.T) { acceptedShop(t) },
		"skills, with no baseline":      func(t *testing.T) { library(t); cli(t, 0, "run skills --live --record") },
		"a stage that is known to fail": func(t *testing.T) {
			library(t)
			testenv.Write(t, ".", testenv.Files{
				".evals/config.yml":              "triggerPassRate: 90%\n",
				"skills/pdf/evals/triggers.json": `[{"query": "Tell a joke.", "should_trigger": false}]`,
			})
			cli(t, 1, "run --live --record")
			cli(t, 0, "baseline --reset")
		},
	} {
		t.Run(name, func(t *testing.T) {
			setUp(t)
			for _, line := range hooks {
				cli(t, 0, line)
			}
			testenv.Write(t, ".", testenv.Files{"evals/broken.eval.yaml": "cases: ["})
			shop{T: t}.commit()
			for _, line := range []string{hooks[0], "hook run", "hook triggers"} {
				cli(t, 1, line)
			}
		})
	}
	library(t)
	testenv.Write(t, ".", testenv.Files{".evals/config.yml": "requireCoverage: true\n"})
	cli(t, 1, "hook coverage")
}

func TestAnUnusableJudgeStopsTheSpending(t *testing.T) {
	for status, message := range map[int]string{404: "no such page", 401: "bad key", 403: "no access", 400: "invalid model ID"} {
		s := newShop(t)
		s.manyCases(12, "judge: is polite")
		server := scripted.Start(t, func(r scripted.Request) scripted.Reply {
			if r.IsJudge() {
				return scripted.Error(status, message)
			}
			return scripted.Text("Hello.")
		})
		server.Setenv(t)
		t.Setenv("EVALS_CONCURRENCY", "1")
		assert.Contains(t, s.exits(1, "run", "evals", "--live"), "12 errors")
		assert.Len(t, server.Requests(), 2, status)
	}
}

func TestRecordAgainWorksWhenPasted(t *testing.T) {
	s := newShop(t)
	s.manyCases(12, "judge: is polite")
	t.Setenv("EVALS_MODEL", "")
	s.exits(0, "run", "evals", "--live", "--record", "--model", "small", "--judge-model", "large")
	s.write("agents/writer.md", rightPrice)

	before := testenv.Read(t, "evals/.results")
	assert.Equal(t, "evals: the run cannot start: the judge has no model: set EVALS_JUDGE_MODEL or EVALS_MODEL\n", s.exits(1, "run", "evals", "--live", "--record"))
	assert.Equal(t, before, testenv.Read(t, "evals/.results"))

	_, line, _ := strings.Cut(s.exits(1, "run", "evals"), "record again: evals ")
	assert.Equal(t, "run evals --live --record --model small --judge-model large\n", line)
	s.exits(0, strings.Fields(line)...)
	s.exits(0, "run", "evals")
}

func TestASuiteThatIsHeldBackIsNoLostPass(t *testing.T) {
	s := acceptedShop(t)
	const manual = "---\nagent: writer\ntrigger: manual\n---\n## a\ntask: Hi.\nexpect:\n  - contains: "
	s.write("evals/slow.md", manual+"RG-40\n")
	t.Setenv("EVALS_ALL", "1")
	s.exits(1, "run", "evals", "--live", "--record")
	s.exits(0, "baseline", "--reset")

	t.Setenv("EVALS_ALL", "")
	s.exits(0, "hook", "run")
	s.exits(0, "run", "evals", "--live", "--baseline")
	assert.Contains(t, s.exits(0, "baseline"), "1 not compared, as manual")
	s.exits(0, "baseline", "--reset")

	s.write("evals/slow.md", manual+"RG-50\n")
	s.exits(1, "run", "evals/slow.md", "--live")
	assert.Contains(t, s.exits(1, "baseline"), "regressed  slow/a")

	s.write("evals/shop.md", strings.Replace(shopEval, "name: shop", "name: shop\ntrigger: manual", 1))
	s.exits(1, "run", "evals", "--live")
	assert.Contains(t, s.exits(1, "baseline"), "no case was evaluated")
}

func TestAGatesFilterHidesNoDeletedPass(t *testing.T) {
	for file, triggers := range map[string]int{"skills/pdf/evals/triggers.json": 1, "skills/pdf": 1, "evals/p.md": 0} {
		t.Run(file, func(t *testing.T) {
			library(t)
			s := shop{T: t}
			s.write("evals/p.md", "## a\ntask: Hi.\nexpect:\n  - contains: Hi\n")
			cli(t, 0, "run --live --record")
			cli(t, 0, "baseline --reset")
			s.commit()
			cli(t, 0, "run --changed --baseline")
			cli(t, 0, "hook triggers")

			require.NoError(t, os.RemoveAll(file))
			assert.Contains(t, s.exits(1, "run", "--changed", "--baseline"), "missing: ")
			cli(t, triggers, "hook triggers")
		})
	}
}

func TestChangesThatGitDoesNotList(t *testing.T) {
	const script = "skills/pdf/run.sh"
	eval := func(s shop, key string) {
		s.write("evals/a.eval.yaml", "cases: [{task: Hi., "+key+", expect: [contains: Hi]}]")
	}
	ignoredFixture := func(s shop) {
		s.write(".gitignore", "data.txt")
		s.write("evals/data.txt", "one")
		eval(s, "fixtures: [data.txt]")
		s.commit()
	}
	editFixture := func(s shop) {
		s.write("evals/data.txt", "two")
		assert.Contains(s, s.exits(1, "run", "--changed"), "stale")
	}
	chmod := func(s shop) {
		if runtime.GOOS == "windows" {
			s.Skip("no file has an executable bit")
		}
		require.NoError(s, os.Chmod(script, 0o755))
	}
	for name, tt := range map[string]struct{ before, after func(shop) }{
		"a new file in a copy of the repository": {
			func(s shop) { eval(s, "workspace: repo"); s.commit() },
			func(s shop) { s.write("new.txt", "") },
		},
		"more edits in a submodule": {
			func(s shop) {
				s.write("sub/a.txt", "one")
				testenv.Git(s.T, "sub", "init", "--quiet")
				testenv.Git(s.T, "sub", "add", "--all")
				testenv.Git(s.T, "sub", "commit", "--quiet", "--message=One")
				s.commit()
				s.write("sub/a.txt", "two")
			},
			func(s shop) { s.write("sub/a.txt", "three") },
		},
		"an ignored fixture": {ignoredFixture, editFixture},
		"a new skill that is ignored": {
			func(s shop) { s.write(".gitignore", "skills/xls"); s.commit() },
			func(s shop) { s.write("skills/xls/SKILL.md", skillText("xls", "Read.")) },
		},
		"the mode of an uncommitted script": {func(s shop) { s.commit(); s.write(script, "") }, chmod},
		"the mode of a script, outside git": {func(s shop) { s.write(script, "") }, chmod},
		"a deleted eval file, outside git": {
			func(shop) {},
			func(s shop) { require.NoError(s, os.Remove("skills/pdf/evals/c.eval.yaml")) },
		},
	} {
		t.Run(name, func(t *testing.T) {
			library(t)
			s := shop{T: t}
			tt.before(s)
			cli(t, 0, "run --live --record")
			cli(t, 0, "baseline --reset")
			cli(t, 0, "baseline")
			tt.after(s)
			for _, command := range []string{"baseline", "history"} {
				assert.Contains(t, s.exits(1, command), "is out of date")
			}
		})
	}
}
