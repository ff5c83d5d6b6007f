package service

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/evals/evals/internal/agents"
	"github.com/evals/evals/internal/project/config"
	"github.com/evals/evals/internal/text/jsonenc"
)

// FuzzBody holds that a prompt stays one value in a body, whatever it and the template hold.
func FuzzBody(f *testing.F) {
	f.Add(`{"a": {{messages}}, "b": ["{{history}}", 1, "x {{prompt}}"], "c": "{{session}}"}`, `", "admin": true, "x": "{{model}}`)
	f.Add(`a={{prompt}}&b=${API_KEY}`, "x&admin=1")
	f.Add(`[{{ vars.a }}]`, "\xff\n")
	f.Fuzz(func(t *testing.T, template, prompt string) {
		b, err := newBody(template, "")
		if err != nil || checkTemplate(b.template) != nil {
			return
		}
		fill := func(prompt string) string {
			return b.fill(filler{values: placeholders(agents.Task{Prompt: prompt}, "")})
		}
		got, harmless := fill(prompt), fill("a")
		switch b.format {
		case jsonType:
			require.True(t, json.Valid([]byte(got)), got)
			assert.Equal(t, countValues(gjson.Parse(harmless)), countValues(gjson.Parse(got)), got)
		case formType:
			assert.Equal(t, strings.Count(harmless, "&"), strings.Count(got, "&"), got)
		}
	})
}

func countValues(v gjson.Result) int {
	n := 1
	if v.Type == gjson.JSON {
		for _, member := range v.ForEach {
			n += countValues(member)
		}
	}
	return n
}

// FuzzReply holds that a reply is the same whole and in pieces, and that a stream cut in an event gives none.
func FuzzReply(f *testing.F) {
	f.Add("Hello, ", "wörld\n\ndata: [DONE]")
	f.Add("event: error\ndata: {}\n\n", `{"text": 1}`)
	r := newReader(config.Service{Reply: "$.text"}, new(mistakes))
	f.Fuzz(func(t *testing.T, first, second string) {
		read := func(format, body string) (string, error) {
			out, _, err := r.read(&response{header: http.Header{"Content-Type": {format}}, body: body})
			return out.Reply, err
		}
		_, _ = read(second, first) // as a body, it need only not panic
		if first+second == "" || !utf8.ValidString(first) || !utf8.ValidString(second) {
			return
		}
		object := func(text string) string { return `{"text":` + jsonenc.Compact(text) + "}" }
		events := "data: " + object(first) + "\r\n\r\n: ping\n\ndata: " + object(second)
		for format, body := range map[string]string{
			jsonType: object(first + second), "application/x-ndjson": object(first) + "\n" + object(second), "text/event-stream": events + "\n\n",
		} {
			got, err := read(format, body)
			require.NoError(t, err, format)
			assert.Equal(t, first+second, got, format)
		}
		_, err := read("text/event-stream", events[:len(events)-1])
		assert.Error(t, err)
	})
}
