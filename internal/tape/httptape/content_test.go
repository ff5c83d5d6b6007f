package httptape

import (
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evals/evals/internal/tape"
)

const (
	uuid1 = "0b9f6a52-7c1e-4d0a-9a55-3f1f0e8c2b11"
	uuid2 = "F47AC10B-58CC-4372-A567-0E02B2C3D479"
)

func with(name, value string) call { return call{header: map[string]string{name: value}} }

func form(boundary, file string) call {
	c := with("Content-Type", "multipart/form-data; boundary="+boundary)
	c.body = "--" + boundary + "\r\nContent-Disposition: form-data; name=\"file\"\r\n\r\n" + file + "\r\n--" + boundary + "--\r\n"
	return c
}

func image(seed string) call {
	data := base64.StdEncoding.EncodeToString([]byte(strings.Repeat(seed, 600_000)))
	return call{body: `{"model":"m","image_url":"data:image/png;base64,` + data + `"}`}
}

func TestWhatARequestIsComparedBy(t *testing.T) {
	same := map[string][2]call{
		"JSON's form":           {{body: `{"a":1,"b":"x\ny"}`}, {body: `{"b": "\u0078\r\ny", "a": 1}`}},
		"a property's keywords": {{body: `{"properties":{"properties":{"a":1,"b":2}}}`}, {body: `{"properties":{"properties":{"b":2,"a":1}}}`}},
		"a gateway":             {{url: "http://localhost:1/gateway/openai/chat/completions"}, {}},
		"another API's gateway": {{url: "/anthropic/v1/messages"}, {url: "/v1/messages"}},
		"a gateway and a model": {{url: "/gw/v1beta/models/a:generateContent", body: "{}"}, {url: "/v1beta/models/a:generateContent", body: "{}"}},
		"a key parameter":       {{url: chat + "?key=made-up-one&a=1&b=2"}, {url: chat + "?b=2&a=1"}},
		"a key in the body":     {{body: `{"api_key":"made-up-two"}`}, {body: `{"api_key":""}`}},
		"a form's boundary":     {form("b1b1", "\xff"), form("b2b2", "\xff")},
	}
	for _, name := range []string{"Authorization", "X-Api-Key", "User-Agent", "X-Stainless-Os", "Traceparent", "Idempotency-Key", "X-Amz-Date", "X-Request-Id"} {
		same[name] = [2]call{with(name, "x"), {}}
	}
	different := map[string][2]call{
		"a schema's order":      {{body: `{"s":{"properties":{"a":{},"b":{}}}}`}, {body: `{"s":{"properties":{"b":{},"a":{}}}}`}},
		"a model in the path":   {{url: "/models/a" + chat}, {url: "/models/b" + chat}},
		"a deployment":          {{url: "/openai/deployments/a/chat/completions"}, {url: "/openai/deployments/b/chat/completions"}},
		"a prefix and no model": {{url: "/a" + chat, body: "{}"}, {url: "/b" + chat, body: "{}"}},
		"a tool's path":         {{url: "/ford/models/x", body: "{}"}, {url: "/audi/models/x", body: "{}"}},
		"prompt_key":            {{url: chat + "?prompt_key=a-prompt-with-a-long-name-1"}, {url: chat + "?prompt_key=a-prompt-with-a-long-name-2"}},
		"a malformed query":     {{url: chat + "?a=1;b"}, {url: chat + "?a=2;b"}},
		"data called a key":     {{body: `{"key":"order-1001"}`}, {body: `{"key":"order-1002"}`}},
		"a tool's argument":     {{body: `{"messages":[{"password":"a"}]}`}, {body: `{"messages":[{"password":"b"}]}`}},
		"an image":              {image("a"), image("b")},
		"a form's file":         {form("b1b1", "\xff"), form("b1b1", "\xfe")},
	}
	for _, name := range []string{"Anthropic-Beta", "Azureml-Model-Deployment", "X-Model-Key"} {
		different[name] = [2]call{with(name, "a"), with(name, "b")}
	}
	for replays, pairs := range map[bool]map[string][2]call{true: same, false: different} {
		for name, pair := range pairs {
			t.Run(name, func(t *testing.T) {
				a := newApp(t)
				a.record(a.posts(pair[0]))
				assert.Less(t, len(a.stored()), 1500)
				require.NoError(t, a.replay(a.posts(pair[0])))
				if err := a.replay(a.posts(pair[1])); replays {
					assert.NoError(t, err)
				} else {
					assert.EqualError(t, err, "the recording is stale: "+differs)
				}
			})
		}
	}
}

func TestAnEmbeddingIsOneLine(t *testing.T) {
	a := newApp(t)
	a.Base = scripted{body: `{"data":[{"embedding":[` + strings.Repeat("-0.25,\n", 3071) + `1e-3]}]}`}
	a.record(a.posts(call{url: "/v1/embeddings"}))
	assert.Less(t, strings.Count(a.stored(), "\n"), 60)
}

func TestAStaleRequestIsComparedWithTheNearest(t *testing.T) {
	a := newApp(t)
	ticket := func(n int, tone string) call {
		return call{body: fmt.Sprintf(`{"a":"ticket %d","system":"Be brief.\nBe %s."}`, n, tone)}
	}
	a.record(func() {
		for n := range 9 {
			a.post(ticket(n, "kind"))
		}
	})
	var stale *tape.Stale
	require.ErrorAs(t, a.replay(a.posts(ticket(7, "blunt"))), &stale)
	assert.Equal(t, []string{differs}, stale.Changes)
	assert.Contains(t, stale.Detail, "\n-Be kind.\"\n+Be blunt.\"\n")
	assert.Contains(t, stale.Detail, "\n   \"a\": \"ticket 7\"")

	require.ErrorAs(t, a.replay(a.posts(ticket(7, strings.Repeat("so ", 9000)))), &stale)
	assert.Less(t, len(stale.Detail), 4100)

	require.ErrorAs(t, a.replay(func() {
		for n := range 10 {
			a.post(ticket(n, "kind"))
		}
	}), &stale)
	assert.Equal(t, &tape.Stale{Changes: []string{missing}}, stale)
}

func TestIgnore(t *testing.T) {
	request := func(id, date, text string) call {
		return call{
			url: "/threads/" + id + "/runs?at=" + strings.ReplaceAll(date, ":", "%3A"), header: map[string]string{"X-Session": id},
			body: `{"input":"Today:\n` + date + `. ` + text + `","` + id + `":1}`,
		}
	}
	old, now := request(uuid1, "2026-01-02T03:04:05Z", "Hi"), request(uuid2, "2027-11-12T13:14:15.5Z", "Hi")

	t.Run("added to a recording", func(t *testing.T) {
		a := newApp(t)
		a.record(a.posts(old))
		err := a.replay(a.posts(now))
		assert.ErrorContains(t, err, "agent.Ignore")
		assert.ErrorContains(t, err, "agent.Now")
		a.Ignore = patterns{UUIDs, Timestamps}
		assert.NoError(t, a.replay(a.posts(now)))
	})
	t.Run("sent, and not stored", func(t *testing.T) {
		a := newApp(t, UUIDs, Timestamps)
		a.Base = transportFunc(func(req *http.Request) (*http.Response, error) {
			sent, _ := io.ReadAll(req.Body)
			assert.Equal(t, old, call{req.URL.RequestURI(), string(sent), map[string]string{"X-Session": req.Header.Get("X-Session")}})
			return scripted{body: answer}.RoundTrip(req)
		})
		a.record(a.posts(old))
		assert.NotContains(t, a.stored(), uuid1)
		assert.NoError(t, a.replay(a.posts(now)))
		assert.EqualError(t, a.replay(a.posts(request(uuid2, "2027-11-12", "Bye"))), "the recording is stale: "+differs)
		a.Ignore = nil
		assert.Error(t, a.replay(a.posts(now)), "once the patterns are gone")
	})
	t.Run("once only", func(t *testing.T) {
		a := newApp(t, regexp.MustCompile(`^.*\n`))
		a.record(a.posts(call{body: "a\nb\nc"}))
		assert.NoError(t, a.replay(a.posts(call{body: "x\nb\nc"})))
		assert.Error(t, a.replay(a.posts(call{body: "a\nx\nc"})))
	})
	t.Run("never a model's date", func(t *testing.T) {
		for _, pair := range [][2]call{
			{{body: `{"model":"m-2026-01-01"}`}, {body: `{"model":"m-2026-02-02"}`}},
			{{url: "/models/m-2026-01-01" + chat}, {url: "/models/m-2026-02-02" + chat}},
		} {
			a := newApp(t, Timestamps)
			a.record(a.posts(pair[0]))
			assert.EqualError(t, a.replay(a.posts(pair[1])), "the recording is stale: "+differs)
		}
	})
}

func TestTimestamps(t *testing.T) {
	texts := []string{time.Now().String(), "2026-03-04 05:06:07.5 +0100 CET m=+0.001", "March 4th, 2026 at 5:06 PM", "4 March 2026"}
	for _, zone := range []*time.Location{time.UTC, time.FixedZone("PST", -8*3600), time.FixedZone("", 5*3600+1800)} {
		at := time.Date(2026, 3, 4, 5, 6, 7, 890, zone)
		texts = append(texts, at.String())
		for _, layout := range []string{
			time.RFC3339, time.RFC3339Nano, time.DateOnly, time.DateTime, time.TimeOnly, time.RFC1123, time.RFC1123Z, time.RFC822, time.RFC850,
			time.ANSIC, time.UnixDate, time.RubyDate, time.StampMilli, "Monday, January 2, 2006", "2006/01/02 15:04", "01/02/2006",
		} {
			texts = append(texts, at.Format(layout))
		}
	}
	for _, text := range texts {
		assert.Equal(t, "It is @ NOW.", Timestamps.ReplaceAllString("It is "+text+" NOW.", "@"), text)
	}
	for _, text := range []string{"order 1001", "v1.2.3", "May I have 2", "555-123-4567", "1234-56-78", "John 3:16"} {
		assert.NotRegexp(t, Timestamps, text)
	}
}

func TestVersion1ReplaysByItsOwnRules(t *testing.T) {
	a := newApp(t)
	a.header = tape.Header{Eval: "app.md", Case: "own calls"}
	require.NoError(t, os.CopyFS(a.dir, os.DirFS(filepath.FromSlash("../../engine/testdata/version1/evals"))))
	request := func(text string) call {
		return call{
			url: "/gateway/chat/completions?prompt_key=a", header: map[string]string{"Anthropic-Beta": "a"},
			body: `{"messages":[{"content":"Be brief.","role":"system"},{"role":"user","content":"` + text + `"}],"model":"m"}`,
		}
	}
	var stale *tape.Stale
	require.ErrorAs(t, a.replay(a.posts(request("bye"))), &stale)
	assert.NotContains(t, stale.Detail, "anthropic-beta")

	a.Base = nil // which nothing may reach
	for _, mode := range []tape.Mode{tape.Replay, tape.RecordMissing, tape.Replay} {
		assert.NoError(t, a.run(mode, func() {
			got := a.post(request("hello"))
			assert.Equal(t, "application/json", got.header.Get("Content-Type"))
			assert.Contains(t, got.body, `"content":"hello"`)
		}))
	}
}
