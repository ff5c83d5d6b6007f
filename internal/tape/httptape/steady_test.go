package httptape

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/testutil/testenv"
)

// nth returns an answer as it is the nth time, with n for each # in it.
func nth(n int, body string) scripted {
	return scripted{body: strings.ReplaceAll(body, "#", fmt.Sprint(n)), header: map[string]string{
		"Date": fmt.Sprint("day ", n), "X-Request-Id": fmt.Sprint("req_", n), "X-Ratelimit-Remaining-Tokens": fmt.Sprint(n),
	}}
}

func TestRecordingTheSameAnswersAgainChangesNothing(t *testing.T) {
	for name, body := range map[string]string{
		"JSON":   `{"id":"c#","created":#,"choices":[{"message":{"tool_calls":[{"id":"call_#"}]}}]}`,
		"stream": `data: {"id":"c#", "choices": [ {"delta":{"tool_calls":[{"id":"call_#"}]}} ]}` + "\n\n" + `data: {"id":"c#"}` + "\n\ndata: [DONE]\n",
	} {
		t.Run(name, func(t *testing.T) {
			a := newApp(t)
			var got []result
			host := func(n int) func() {
				return func() {
					a.Base = nth(n, body)
					first := a.post(call{})
					a.Base = nth(n+1, body)
					got = append(got, first, a.post(call{body: fmt.Sprintf(`{"model":"m","earlier":%q}`, first.body)}))
				}
			}
			a.record(host(1))
			before := a.stored()
			require.NoError(t, a.run(tape.RecordAll, host(77)))
			assert.Equal(t, before, a.stored())
			assert.Equal(t, got[:2], got[2:])
			assert.NoError(t, a.replay(host(0)))
		})
	}
}

func TestWhatIsKeptOfAnOldAnswer(t *testing.T) {
	for name, tt := range map[string]struct{ path, request, body, want string }{
		"the id, with the new usage": {chat, `{"model":"m"`, `{"id":#,"usage":{"prompt_tokens":#}}`, `{"id":1,"usage":{"prompt_tokens":2}}`},
		"another reply":              {chat, `{"model":"m"`, `{"id":#,"text":"#"}`, `{"id":2,"text":"2"}`},
		"an id among arguments":      {"/v1/messages", `{"model":"m"`, `{"content":[{"id":#,"input":{"id":#}}]}`, `{"content":[{"id":2,"input":{"id":2}}]}`},
		"a file's id":                {"/v1/files", `{"purpose":"a"`, `{"id":#}`, `{"id":2}`},
		"a response that is kept":    {"/v1/responses", `{"model":"m"`, `{"id":#}`, `{"id":2}`},
		"a response that is not":     {"/v1/responses", `{"model":"m","store":false`, `{"id":#}`, `{"id":1}`},
	} {
		t.Run(name, func(t *testing.T) {
			a := newApp(t)
			a.Base = nth(1, tt.body)
			a.record(a.posts(call{url: tt.path, body: tt.request + `}`}))
			a.Base = nth(2, tt.body)
			edited := func() {
				assert.Equal(t, tt.want, a.post(call{url: tt.path, body: tt.request + `,"edited":true}`}).body)
			}
			a.record(edited)
			assert.NoError(t, a.replay(edited))
		})
	}
}

func TestAnEditOfASharedPromptChangesTwoLinesOfEachRecording(t *testing.T) {
	const cases = 5
	a := newApp(t)
	record := func(word string, n int) testenv.Files {
		system := strings.Repeat("Never make up the state of an order.\n", 100) + "Be " + word + "."
		for i := range cases {
			a.header.Case, a.Base = fmt.Sprint(i), nth(n+i, `{"id":"c#","created":#,"choices":[{"message":{"content":"scripted"}}]}`)
			a.record(a.posts(call{body: fmt.Sprintf(`{"model":"m","messages":[{"role":"system","content":%q},{"role":"user","content":"order %d"}]}`, system, i)}))
		}
		return testenv.Read(t, a.dir)
	}
	before, after := record("kind", 100), record("blunt", 200)
	require.Len(t, after, cases+1)
	for name, text := range after {
		if strings.Contains(name, ".shared/") {
			assert.Greater(t, strings.Count(text, "\n"), 100)
			continue
		}
		old := strings.Split(before[name], "\n")
		changed := slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return slices.Contains(old, line) })
		assert.Len(t, changed, 2, "the request's key and the prompt's digest")
	}
}
