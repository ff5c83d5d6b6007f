package engine_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/evals/evals/internal/project/config"
	"github.com/evals/evals/internal/testutil/scripted"
)

const twoByTwo = `
prompts:
  - {label: terse, raw: "Name {{thing}}."}
  - {label: kind, raw: "Please name {{thing}}."}
providers:
  - {id: "openai:small", label: s}
  - {id: "openai:large", label: l}
tests:
  - {description: gauge, vars: {thing: the gauge}, assert: [{type: contains, value: large}]}
`

// comparing has a scripted model that answers with its own name.
func comparing(t *testing.T) *rig {
	r := newRig(t, files{"shop.yaml": twoByTwo}).serve(func(req scripted.Request) scripted.Reply { return scripted.Reply{Text: req.Model} })
	t.Setenv("EVALS_MODEL", "")
	return r
}

func TestAFilesVariantsEachHaveTheirOwnRecording(t *testing.T) {
	r := comparing(t)
	want := map[string]string{"terse+s/shop/gauge": "fail", "terse+l/shop/gauge": "pass", "kind+s/shop/gauge": "fail", "kind+l/shop/gauge": "pass"}
	assert.Equal(t, want, r.record().outcomes())
	replayed := r.replay()
	assert.Equal(t, want, replayed.outcomes())
	sent, _ := r.requests()
	assert.Empty(t, sent)

	for _, part := range replayed.FileVariants() {
		assert.Equal(t, "shop/gauge", part.Cases[0].ID, part.Variant)
	}
	assert.Len(t, replayed.FileVariants(), 4)

	r.edit("shop.yaml", "Please name", "Kindly name")
	r.record()
	sent, _ = r.requests()
	assert.Len(t, sent, 2, "only the edited prompt is paid for again")
}

func TestProvidersThatTheSettingsReplaceRunOnce(t *testing.T) {
	r := comparing(t)
	r.configure = config.Variant{Model: "x-large"}.Apply
	assert.Equal(t, map[string]string{"terse/shop/gauge": "pass", "kind/shop/gauge": "pass"}, r.live().outcomes())
}

func TestNamingTheProvidersOwnAgentKeepsTheirModels(t *testing.T) {
	r := comparing(t)
	r.configure = config.Variant{Agent: "openai"}.Apply
	want := map[string]string{"terse+s/shop/gauge": "fail", "terse+l/shop/gauge": "pass", "kind+s/shop/gauge": "fail", "kind+l/shop/gauge": "pass"}
	assert.Equal(t, want, r.live().outcomes())
}

func TestAModelFromTheEnvironmentAnswersInNoProvidersName(t *testing.T) {
	r := comparing(t)
	t.Setenv("EVALS_MODEL", "x-large")
	replaced := map[string]string{"terse/shop/gauge": "pass", "kind/shop/gauge": "pass"}
	assert.Equal(t, replaced, r.record().outcomes())
	sent, _ := r.requests()
	assert.Len(t, sent, 2, "one call for each prompt")

	t.Setenv("EVALS_MODEL", "")
	assert.Equal(t, replaced, r.replay().outcomes(), "a replay needs no variable")

	written := map[string]string{"terse+s/shop/gauge": "fail", "terse+l/shop/gauge": "pass", "kind+s/shop/gauge": "fail", "kind+l/shop/gauge": "pass"}
	assert.Equal(t, written, r.record().outcomes(), "a live run without it asks the file's models")
	assert.Equal(t, written, r.replay().outcomes(), "the last to be recorded is replayed")
}

func TestProvidersWhoseSettingsDifferStayApartUnderOneModel(t *testing.T) {
	r := comparing(t)
	r.edit("shop.yaml", "label: l}", "label: l, config: {temperature: 0.7}}\n  - {id: 'openai:tiny', label: t}\n  - echo")
	t.Setenv("EVALS_MODEL", "x-large")
	want := map[string]string{
		"terse+settings-of-s/shop/gauge": "pass", "terse+settings-of-l/shop/gauge": "pass", "terse+echo/shop/gauge": "fail",
		"kind+settings-of-s/shop/gauge": "pass", "kind+settings-of-l/shop/gauge": "pass", "kind+echo/shop/gauge": "fail",
	}
	assert.Equal(t, want, r.record().outcomes())
	t.Setenv("EVALS_MODEL", "")
	assert.Equal(t, want, r.replay().outcomes())
}

func TestAnotherVendorsModelIsNotSentToOpenAI(t *testing.T) {
	r := newRig(t, files{"shop.yaml": "providers: [ollama:chat:tiny]\nprompts: [Hello there]\ntests: [{description: a, assert: [{type: contains, value: x}]}]\n"})
	t.Setenv("OPENAI_BASE_URL", "")
	assert.Contains(t, r.live().text("shop/a"), "a file never chooses the host: set OPENAI_BASE_URL")
}
