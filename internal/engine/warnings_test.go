package engine_test

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evals/evals/evaltest/agent"
	"github.com/evals/evals/internal/project/config"
	"github.com/evals/evals/internal/result"
)

var saysWord = agent.Text(func(context.Context, string) (string, error) { return "word", nil })

func TestWarningsGoWithTheirCases(t *testing.T) {
	const warned, clean = "## c\ntask: t\n\nA remark.\nexpect:\n- contains: word\n", "## d\ntask: t\nexpect:\n- contains: word\n"
	cases := newRig(t, files{"evals/a.md": strings.Repeat(warned, 5) + clean}).with(saysWord).replay().Cases
	require.Len(t, cases, 6)
	for _, c := range cases[:5] {
		assert.Equal(t, result.Pass, c.Outcome)
		require.Len(t, c.Warnings, 1)
		assert.Equal(t, c.Line+3, c.Warnings[0].Line)
		assert.Contains(t, c.Describe(strings.TrimSpace), "warning: this text is not part of the task")
	}
	assert.Empty(t, cases[5].Warnings)
}

func TestAMistypedAgentIsNotTheHosts(t *testing.T) {
	const eval = "---\nagent: wirter\n---\n## c\ntask: t\nexpect:\n- contains: word\n"
	r := newRig(t, files{"evals/a.md": eval}).with(saysWord)
	outcome := func() result.Outcome { return r.replay().Cases[0].Outcome }
	assert.Equal(t, result.Pass, outcome(), "there is no other agent to mean")

	r.options.Named = map[string]agent.Agent{"writer": saysWord}
	assert.Equal(t, result.Error, outcome(), "near a registered name")

	r.options.Named = nil
	r.write(files{"agents/writer/agent.md": "Write."})
	assert.Equal(t, result.Error, outcome(), "beside an agent's file")

	r.configure = func(c *config.Config) { c.Registered.Agents = []string{"wirter"} }
	assert.Equal(t, result.Pass, outcome(), "the settings say that Go code provides it")
}
