package engine_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/evals/evals/evaltest/agent"
	"github.com/evals/evals/internal/project/config"
)

func TestACheckOnAToolThatABuiltInAgentLacksIsAnError(t *testing.T) {
	for _, tool := range []string{"refund", "bash"} {
		r := newRig(t, eval("not-tool-called: "+tool)).serve(obliging)
		for _, run := range []results{r.live(), r.record(), r.replay()} {
			assert.Contains(t, run.text("e/c"), `could not evaluate: the agent has no tool "`+tool+`"`)
		}
	}
}

func TestEveryToolThatIsOfferedMayBeChecked(t *testing.T) {
	r := newRig(t, eval("not-tool-called: bash")).serve(obliging)
	r.configure = func(c *config.Config) { c.Shell = true }
	assert.Equal(t, pass, r.record().outcomes())
	asked, _ := r.requests()
	assert.NotEmpty(t, asked[0].Tools)
	for _, tool := range asked[0].Tools {
		r.write(eval("not-tool-called: " + tool))
		assert.Equal(t, pass, r.replay().outcomes(), tool)
	}
}

func TestAHostsAgentMayHaveAnyTool(t *testing.T) {
	wrapper := struct{ agent.Agent }{agent.OpenAI()}
	for _, a := range []agent.Agent{wrapper, agent.Paid(wrapper)} {
		r := newRig(t, eval("not-tool-called: refund")).serve(obliging).with(a)
		for _, run := range []results{r.live(), r.record(), r.replay()} {
			assert.Equal(t, pass, run.outcomes())
		}
	}
}
