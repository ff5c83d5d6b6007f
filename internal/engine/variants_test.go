package engine_test

import (
	"maps"
	"slices"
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

func TestAModelFromTheEnvironmentReplaysWithoutIt(t *testing.T) {
	r := comparing(t)
	t.Setenv("EVALS_MODEL", "x-large")
	recorded := r.record().outcomes()
	assert.Equal(t, []string{"pass", "pass", "pass", "pass"}, slices.Collect(maps.Values(recorded)))
	t.Setenv("EVALS_MODEL", "")
	assert.Equal(t, recorded, r.replay().outcomes())
}

func TestAnotherVendorsModelIsNotSentToOpenAI(t *testing.T) {
	r := newRig(t, files{"shop.yaml": "providers: [ollama:chat:tiny]\nprompts: [Hello there]\ntests: [{description: a, assert: [{type: contains, value: x}]}]\n"})
	t.Setenv("OPENAI_BASE_URL", "")
	assert.Contains(t, r.live().text("shop/a"), "a file never chooses the host: set OPENAI_BASE_URL")
}
