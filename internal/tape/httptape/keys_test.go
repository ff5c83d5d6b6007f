package httptape

import (
	"cmp"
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

func TestCredentialsOfOtherShapesAreNotStored(t *testing.T) {
	form := map[string]string{"Content-Type": "application/x-www-form-urlencoded"}
	for name, tt := range map[string]struct {
		request call
		answer  scripted
	}{
		"in a tool's URL":   {request: call{body: `{"tools":[{"url":"https://u:made-up-01@a.test/?api_key=made-up-02"}]}`}},
		"a tool's header":   {request: call{body: `{"tools":[{"headers":{"X-Odd":"made-up-03"}}]}`}},
		"in camel case":     {request: call{body: `{"secretAccessKey":"made-up-04","token":"made-up-05"}`}},
		"a function's code": {request: call{url: chat + "?code=made-up-and-long-06"}},
		"a cookie's echo":   {with("Cookie", "s=made-up-and-long-07"), scripted{body: `"made-up-and-long-07"`}},
		"a signed location": {answer: scripted{body: "{}", header: map[string]string{"Operation-Location": "https://a.test/?sig=made-up-08"}}},
		"a login":           {call{url: "/api/login", body: `{"password":"made-up-09"}`}, scripted{body: `{"token":"made-up-10"}`}},
		"a bare token":      {call{url: "/sts/issueToken", body: "{}"}, scripted{body: "made-up-and-long-11", header: map[string]string{"Content-Type": "text/plain"}}},
		"a role": {
			call{url: "/", header: form, body: "Action=AssumeRoleWithWebIdentity&WebIdentityToken=made-up-12"},
			scripted{body: "<R><SessionToken>made-up-13</SessionToken></R>", header: map[string]string{"Content-Type": "text/xml"}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			a := newApp(t)
			tt.answer.body = cmp.Or(tt.answer.body, "{}")
			a.Base = tt.answer
			a.record(a.posts(tt.request))
			assert.NotContains(t, a.stored(), "made-up")
			assert.NoError(t, a.replay(a.posts(tt.request)))
		})
	}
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
