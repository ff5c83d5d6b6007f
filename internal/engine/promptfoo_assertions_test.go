package engine_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/evals/evals/internal/project/config"
)

func asserting(test string) files {
	return files{"promptfooconfig.yaml": "providers: [openai:m]\nprompts: [red fox]\ntests:\n- description: c\n" + test}
}

const asserted = "promptfooconfig/c"

func TestPromptfoosJudgesAreRecorded(t *testing.T) {
	for name, test := range map[string]string{
		"as criteria": "  assert: [{type: llm-rubric, value: Is kind}, {type: factuality, value: A fox}]",
		"in a mean":   "  threshold: 0.5\n  assert: [{type: llm-rubric, value: Is kind}, {type: is-json}]",
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, asserting(test)).serve(obliging)
			assert.Equal(t, map[string]string{asserted: "pass"}, r.record().outcomes())
			_, judged := r.requests()
			assert.Len(t, judged[0].Criteria(), strings.Count(test, "value:"))

			t.Setenv("OPENAI_BASE_URL", "")
			t.Setenv("OPENAI_API_KEY", "")
			assert.Equal(t, "pass", r.replay().outcomes()[asserted])
			r.edit("promptfooconfig.yaml", "Is kind", "Is short")
			assert.NotEqual(t, "pass", r.replay().outcomes()[asserted])
		})
	}
}

func TestPromptfoosCodeRunsAgainInAReplay(t *testing.T) {
	if _, err := exec.LookPath("node"); err != nil {
		t.Skip(err)
	}
	r := newRig(t, asserting("  assert: [{type: javascript, value: file://check.js}]")).serve(obliging)
	r.write(files{"check.js": "module.exports = (output) => output.length > 0"})
	assert.NotEqual(t, "pass", r.record().outcomes()[asserted], "the shell is off")

	r.configure = func(c *config.Config) { c.Shell = true }
	assert.Equal(t, "pass", r.record().outcomes()[asserted])
	r.edit("check.js", "> 0", "< 0")
	assert.Equal(t, "fail", r.replay().outcomes()[asserted])
}

func TestTheRunsJudgeReplacesOneThatIsNotSupported(t *testing.T) {
	r := newRig(t, asserting("  assert: [{type: llm-rubric, value: Is kind, provider: 'exec: judge'}]")).serve(obliging)
	assert.Contains(t, r.live().text(asserted), "a judge that is not a model")
	r.configure = func(c *config.Config) { c.JudgeModel = "j" }
	assert.Equal(t, "pass", r.live().outcomes()[asserted])
}
