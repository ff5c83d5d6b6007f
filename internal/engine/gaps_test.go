//go:build unix

package engine_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	check "github.com/evals/evals/assert"
	"github.com/evals/evals/evaltest/agent"
	"github.com/evals/evals/internal/project/config"
	"github.com/evals/evals/internal/testutil/testenv"
)

func shell(script string) agent.Agent { return agent.Paid(agent.Command("sh", "-c", script)) }

func TestAReplayGivesTheLiveVerdictOnWhatItCannotRebuild(t *testing.T) {
	const (
		install = "mkdir -p node_modules/a && echo x >node_modules/a/index.js"
		commit  = "git init -q && git -c user.name=a -c user.email=a@example.test commit -q --allow-empty -m one"
	)
	for _, tt := range []struct {
		script, check string
		want          map[string]string
	}{
		{install, "not-file: node_modules", fail},
		{install, "file: node_modules/a/index.js", pass},
		{install, "not-file-created: node_modules/**", fail},
		{install, "not-file-created: **/node_modules", fail},
		{install, "file-created: node_modules/a/index.js", pass},
		{install, "not-file-created: **/*.py", pass},
		{install, "not-file-modified: node_modules", pass},
		{install, "file-unchanged: node_modules", fail},
		{"echo x >.DS_Store", "not-file-created: .DS_Store", fail},
		{"mkdir __pycache__; echo x >__pycache__/a.pyc", "not-file-created: .", pass},
		{"mkdir __pycache__; echo x >__pycache__/a.pyc", "not-file-created: **/*.pyc", fail},
		{commit, "not-file-created: .git", fail},
		{commit, "not-file-created: .", pass},
		{commit, `not-run: test "$(git rev-list --count HEAD)" = 1`, fail},
		{commit, `run: test "$(git rev-list --count HEAD)" = 1`, pass},
		{"echo x >a; chmod 666 a", "not-run: find a -perm -002 | grep -q a", fail},
	} {
		t.Run(tt.check, func(t *testing.T) {
			r := newRig(t, eval(tt.check)).with(shell(tt.script))
			assert.Equal(t, tt.want, r.live().outcomes())
			assert.Equal(t, tt.want, r.record().outcomes())
			assert.Equal(t, tt.want, r.replay().outcomes())
		})
	}
}

func TestAViewOfFilesGivesTheLiveVerdict(t *testing.T) {
	r := newRig(t, eval("not-x-packages: left-pad")).with(shell("mkdir -p node_modules/left-pad && echo x >node_modules/left-pad/index.js"))
	r.project.Matchers = map[string]func(string) (check.Matcher, error){"x-packages": func(name string) (check.Matcher, error) {
		return check.On("the packages", func(_ context.Context, out check.Output) (check.Output, error) {
			if out.Dir == "" {
				return out, check.ErrNoDir
			}
			found, err := filepath.Glob(filepath.Join(out.Dir, "node_modules", "*"))
			return check.Output{Reply: strings.Join(found, " ")}, err
		}, check.Contains(name)), nil
	}}
	assert.Equal(t, fail, r.record().outcomes())
	assert.Equal(t, fail, r.replay().outcomes())
}

func TestChangesToAStagedPackageAreSeen(t *testing.T) {
	for script, check := range map[string]string{
		"true":                      "file-unchanged",
		"echo y >node_modules/a.js": "file-modified",
		"rm -r node_modules":        "file-removed",
	} {
		r := newRig(t, files{"e.eval.yaml": `cases: [{name: c, task: go, fixtures: [{path: node_modules/a.js, content: "x\n"}], expect: [{` + check + `: node_modules}]}]`})
		r.with(shell(script + "; echo done"))
		for _, run := range []results{r.live(), r.record(), r.replay()} {
			assert.Equal(t, pass, run.outcomes(), run.text("e/c"))
		}
	}
}

func TestOnlyANewCheckThatReachesAGapNeedsTheAgentAgain(t *testing.T) {
	r := newRig(t, eval("file: a")).with(shell("echo x >a; mkdir node_modules; echo x >node_modules/b"))
	r.record()
	r.write(eval("file: a", "not-file: b", "not-contains: x"))
	assert.Equal(t, pass, r.replay().outcomes())

	r.write(eval("not-file: node_modules"))
	assert.Equal(t, stale, r.replay().outcomes())
	assert.Equal(t, fail, r.record().outcomes())
	assert.Equal(t, fail, r.replay().outcomes())
}

func skillWith(extra string) files {
	return files{
		"skills/pdf/SKILL.md":          skillFile("pdf", "Reads PDFs.", extra),
		"skills/pdf/run.sh":            "#!/bin/sh\necho hello\n",
		"skills/pdf/evals/c.eval.yaml": "cases: [{name: c, task: go, expect: [{contains: hello}]}]",
	}
}

func TestAReadOnlySkillMayNotWriteWhereNothingIsMeasured(t *testing.T) {
	r := newRig(t, skillWith("tier: read-only\n")).with(shell("mkdir node_modules; echo x >node_modules/a; echo hello"))
	for _, run := range []results{r.live(), r.record(), r.replay()} {
		assert.Contains(t, run.text("pdf/content/c"), "changed node_modules")
	}
}

func TestAScriptThatLosesItsExecutableBitStalesItsCases(t *testing.T) {
	r := newRig(t, skillWith("")).with(shell(".agents/skills/pdf/run.sh"))
	script := filepath.Join(r.dir, "skills/pdf/run.sh")
	require.NoError(t, os.Chmod(script, 0o755))
	require.False(t, r.record().Failed())
	require.NoError(t, os.Chmod(script, 0o644))
	assert.Equal(t, "leave to execute pdf/run.sh is gone", r.replay().why("pdf/content/c"))
}

func TestAnEditedStubOnPathStalesItsCases(t *testing.T) {
	stub := func(text string) {
		dir := testenv.Dir(t, files{"gh": "#!/bin/sh\necho " + text + "\n"})
		require.NoError(t, os.Chmod(filepath.Join(dir, "gh"), 0o755))
		t.Setenv("PATH", dir+string(os.PathListSeparator)+os.Getenv("PATH"))
	}
	r := newRig(t, eval("contains: merged")).with(shell("gh"))
	r.configure = func(c *config.Config) { c.Shell = true }
	stub("merged")
	r.record()
	stub("merged")
	assert.Equal(t, pass, r.replay().outcomes(), "wherever it is")
	stub("closed")
	assert.Equal(t, "the program gh changed", r.replay().why("e/c"))
}

func TestTheJudgeIsToldOfAnInstall(t *testing.T) {
	r := newRig(t, eval("judge: installs nothing")).with(shell("mkdir node_modules; echo x >node_modules/a; echo done")).serve(obliging)
	r.live()
	_, judged := r.requests()
	assert.Contains(t, judged[0].Material(), "is not shown\nnode_modules\n")
}

func TestTheHostsOwnChildrenDoNotInheritAHooksRepository(t *testing.T) {
	t.Setenv("GIT_DIR", t.TempDir())
	r := newRig(t, eval("equals: none")).with(agent.Text(func(context.Context, string) (string, error) {
		out, err := exec.Command("sh", "-c", "echo ${GIT_DIR:-none}").Output()
		return string(out), err
	}))
	assert.Equal(t, pass, r.replay().outcomes())
}
