package evaltest

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/evals/evals/internal/project"
	"github.com/evals/evals/internal/project/config"
	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/testutil/testenv"
)

func TestEachOptionSetsItsSetting(t *testing.T) {
	t.Setenv("EVALS_MODEL", "from the environment")
	dir := testenv.Dir(t, testenv.Files{".evals/config.yml": "budget: {calls: 1, tokens: 2}\ntimeout: 1s\n"})
	p, o := open(t, project.Open, dir, []Option{
		WithModel("agent"), WithJudgeModel("judge"), WithConcurrency(3), WithTimeout(time.Minute), WithTrials(4), WithPassRate(0.5),
		WithTriggerPassRate(0.75), WithTokenBudget(99), WithCoverage(), WithShell(), WithSandbox("jail", "{dir}"),
		WithKeptWorkspaces(), WithBudget(Budget{Calls: 10}), WithBaseline(),
	})
	want := config.Default()
	want.Path, want.Base = p.Config.Path, dir
	want.Model, want.JudgeModel, want.Concurrency, want.Timeout, want.Trials, want.PassRate = "agent", "judge", 3, time.Minute, 4, 0.5
	want.TriggerPassRate, want.TokenBudget, want.RequireCoverage, want.Shell, want.Sandbox = 0.75, 99, true, true, []string{"jail", "{dir}"}
	want.KeepWorkspaces, want.Budget = true, tape.Limits{Calls: 10, Tokens: 2}
	assert.Equal(t, want, p.Config)
	assert.True(t, o.runner.Baseline)
}

func TestAMisusedOptionNamesItself(t *testing.T) {
	for want, option := range map[string]Option{
		"WithAgent needs an agent, and got nil": WithAgent(nil),
		"WithJudge needs a judge":               WithJudge(nil),
		"WithConcurrency needs a value above 0": WithConcurrency(0),
		"WithPassRate needs a share":            WithPassRate(90),
		"WithSandbox needs a command":           WithSandbox(),
		"WithBudget needs limits":               WithBudget(Budget{Dollars: -1}),
	} {
		var o options
		if option(&o); assert.Len(t, o.mistakes, 1, want) {
			assert.ErrorContains(t, o.mistakes[0], "evaltest."+want)
		}
	}
}
