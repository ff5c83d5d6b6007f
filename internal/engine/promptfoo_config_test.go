package engine_test

import (
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evals/evals/internal/project/config"
	"github.com/evals/evals/internal/testutil/scripted"
)

func TestAPromptfooSuiteIsRecordedThenReplayed(t *testing.T) {
	r := newRig(t, files{
		"shop/promptfooconfig.yaml": "prompts: [file://chat.json, {label: plain, raw: 'Spell {{word}}'}]\nproviders: [openai:shop-1]\ntests: file://tests.csv",
		"shop/chat.json":            `[{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Say {{word}}"}]`,
		"shop/tests.csv":            "word,__description,__expected\nred,says,contains: Say\nblue,judged,grade: names a colour\n",
	}).serve(obliging)
	t.Setenv("EVALS_MODEL", "")
	t.Setenv("EVALS_JUDGE_MODEL", scripted.Model)
	want := map[string]string{"chat/shop/says": "pass", "chat/shop/judged": "pass", "plain/shop/says": "fail", "plain/shop/judged": "pass"}
	recorded := r.record()
	require.Equal(t, want, recorded.outcomes(), recorded.text("chat/shop/says"))
	var sent [][]scripted.Message
	asked, _ := r.requests()
	for _, req := range asked {
		assert.Equal(t, "shop-1", req.Model)
		sent = append(sent, req.Messages)
	}
	assert.Contains(t, sent, []scripted.Message{{Role: "system", Content: "Be brief."}, {Role: "user", Content: "Say red"}})
	assert.Contains(t, sent, []scripted.Message{{Role: "user", Content: "Spell blue"}})

	t.Setenv("OPENAI_BASE_URL", "")
	t.Setenv("OPENAI_API_KEY", "")
	assert.Equal(t, want, r.replay().outcomes())
	r.edit("shop/chat.json", "Be brief.", "Be kind.")
	assert.NotEqual(t, "pass", r.replay().outcomes()["chat/shop/says"])
}

func TestPromptfooCodeMakesACaseOnlyWhereTheShellIsAllowed(t *testing.T) {
	if _, err := exec.LookPath("node"); err != nil {
		t.Skip("no node")
	}
	r := newRig(t, files{
		"promptfooconfig.yaml": `prompts: [file://prompt.js]
providers: [echo]
tests:
  - description: made
    vars: {a: one, c: file://var.js}
    options: {transformVars: "({b: vars.a + '!'})"}
    assert: [{type: equals, value: "one! {{c}} c=one!"}]`,
		"prompt.js": "module.exports = ({vars}) => `${vars.b} {{c}} ${vars.c}`",
		"var.js":    "module.exports = (name, prompt, vars) => ({output: `${name}=${vars.b}`})",
	})
	assert.Contains(t, r.replay().outcomes()["promptfooconfig/made"], "skip")
	r.configure = func(c *config.Config) { c.Shell = true }
	run := r.replay()
	assert.Equal(t, "pass", run.outcomes()["promptfooconfig/made"], run.text("promptfooconfig/made"))
}
