package httptape

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evals/evals/internal/tape"
)

func TestNoKeyIsStored(t *testing.T) {
	a := newApp(t)
	request := call{
		url:    chat + "?key=made-up-in-query",
		header: map[string]string{"Authorization": "Api-Key made-up-in-header", "X-Unheard-Of": "made-up-oddly"},
		body: `{"echo":"made-up-in-header","api_key":"made-up-in-body","data_sources":[{"authentication":{"key":"made-up-for-search"}}],` +
			`"tools":[{"headers":{"Authorization":"Bearer made-up-for-mcp"}}]}`,
	}
	const said = `{"text":"made-up-in-query made-up-in-heade\u0072 made-up-in-body made-up-for-mcp"}`
	a.Base = scripted{body: said, header: map[string]string{"Set-Cookie": "s=made-up", "X-Api-Key": "made-up", "X-Echo": "made-up-in-header"}}
	a.record(func() { assert.Equal(t, said, a.post(request).body, "a check for leaks must see them") })
	assert.NotContains(t, a.stored(), "made-up")
	assert.NoError(t, a.replay(func() { assert.JSONEq(t, `{"text":"[key] [key] [key] [key]"}`, a.post(request).body) }))
}

func TestAKeyInPiecesIsMasked(t *testing.T) {
	for name, wrap := range map[string]func(string) string{
		"events": func(text string) string { return `data: {"delta":"` + text + `"}` + "\n\n" },
		"frames": func(text string) string { return event("delta", `{"delta":"`+text+`"}`) },
	} {
		t.Run(name, func(t *testing.T) {
			a := newApp(t)
			a.Base = scripted{body: wrap("It ") + wrap("is made-up-") + wrap("and-split") + wrap(".")}
			request := with("X-Api-Key", "made-up-and-split")
			a.ending = tape.Ending{Failed: true}
			a.record(a.posts(request))
			require.NoError(t, a.replay(func() { assert.Equal(t, wrap("It ")+wrap("is [key]")+wrap("")+wrap("."), a.post(request).body) }))
			assert.Contains(t, a.trial.Summary().Failure, "held a key", "the replay sees less than the check that failed")
		})
	}
}

func TestASignInIsNeverRecorded(t *testing.T) {
	a := newApp(t)
	host := func() {
		a.Base = scripted{body: `{"access_token":"made-up-token"}`}
		assert.Contains(t, a.post(call{url: "/token", body: "grant_type=jwt-bearer&assertion=made-up-assertion"}).body, "access_token")
		a.Base = scripted{body: `{"text":"made-up-token"}`}
		a.post(call{})
	}
	a.record(host)
	assert.NotContains(t, a.stored(), "made-up")
	assert.NoError(t, a.replay(host))
}
