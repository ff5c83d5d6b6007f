package pack

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/evals/evals/internal/testutil/testenv"
)

func newStore(t testing.TB) string { return filepath.Join(t.TempDir(), rootFolder) }

func put(t require.TestingT, path, doc string) {
	require.NoError(t, Update(path, func([]byte, error) ([]byte, error) { return []byte(doc), nil }))
}

func drop(t require.TestingT, path string) {
	require.NoError(t, Update(path, func([]byte, error) ([]byte, error) { return nil, nil }))
}

func get(t require.TestingT, path string) string {
	doc, err := Read(path)
	require.NoError(t, err)
	return string(doc)
}

func quote(text string) string {
	literal, _ := json.Marshal(text)
	return string(literal)
}

// prompt is long enough to be shared.
func prompt(name any) string { return strings.Repeat(fmt.Sprintf("You are %v.\n", name), 30) }

// asking is a scripted recording with a request for each system prompt.
func asking(prompts ...string) string {
	var requests []string
	for _, text := range prompts {
		requests = append(requests, `{"request":{"system":`+quote(text)+`},"response":"scripted"}`)
	}
	return `{"version":2,"requests":[` + strings.Join(requests, ",") + `]}`
}

// conversation is a scripted recording whose requests each repeat the history.
func conversation(turns int) string {
	var history, requests []string
	for i := range turns {
		history = append(history, fmt.Sprintf(`{"role":"user","content":"This is turn %04d of a scripted conversation."}`, i))
		requests = append(requests, `{"request":{"messages":[`+strings.Join(history, ",")+`]}}`)
	}
	return `{"version":2,"requests":[` + strings.Join(requests, ",") + `]}`
}

func sharedFiles(dir string) []string {
	paths, _ := filepath.Glob(filepath.Join(dir, sharedFolder, "*"))
	return paths
}

func TestLayout(t *testing.T) {
	dir := newStore(t)
	const first = `{"role":"user","content":"A question that is long enough to repeat."}`
	doc := `{"version":2,"inputs":{"skill":"1\n2\n3\n4\n5"},"$lines":[1,2],"requests":[` +
		`{"request":{"messages":[` + first + `]},"response":"a\nb"},` +
		`{"request":{"messages":[` + first + `,{}]},"response":"c\n"}]}`
	put(t, filepath.Join(dir, "a.json"), doc)
	assert.Equal(t, testenv.Files{
		".shared/0a795eedd732945e.json": `{"$lines": [
  "1",
  "2",
  "3",
  "4",
  "5"
]}
`,
		"a.json": `{
  "version": 2,
  "inputs": {
    "skill": {"$shared": "0a795eedd732945e"}
  },
  "$$lines": [1, 2],
  "requests": [
    {
      "request": {
        "messages": [
          {
            "role": "user",
            "content": "A question that is long enough to repeat."
          }
        ]
      },
      "response": {"$lines": [
        "a",
        "b"
      ]}
    },
    {
      "request": {
        "messages": [
          {"$repeat": 1},
          {}
        ]
      },
      "response": "c\n"
    }
  ]
}
`}, testenv.Read(t, dir))
	assert.Equal(t, doc, get(t, filepath.Join(dir, "a.json")))
}

var (
	keys = rapid.SampledFrom([]string{
		`"$lines"`, `"$shared"`, `"$repeat"`, `"$$lines"`, `"$$$repeat"`, `"\u0024lines"`, `"$"`, `""`, `"0"`, `"a\"$shared"`,
		`"request"`, `"inputs"`, `"response"`, `"system"`, `"tools"`, `"role"`, `"messages"`, `"version"`,
	})
	fragments = rapid.SampledFrom([]string{
		`\n`, `\\`, `n`, `\r\n`, `\"`, `\u000a`, `\ud800`, `\/`, `,`, `]`, `<`, "\xff", "\u2028", "\ufeff", `$lines`,
		`{\"$repeat\":1}`, `\n\n\n\n\n`, strings.Repeat("x", 70), strings.Repeat("y", 1100),
	})
	literals = rapid.SampledFrom([]string{
		`null`, `true`, `1`, `2`, `-0`, `1.50`, `1E+400`, `12345678901234567890`, `"system"`, `"0123456789abcdef"`,
	})
)

// generator draws compact JSON. It reuses items, so that arrays share prefixes.
type generator struct {
	*rapid.T
	arrays [][]string
}

func (g *generator) value(depth int) string {
	switch rapid.IntRange(0, min(depth+1, 4)).Draw(g.T, "kind") {
	case 0:
		return literals.Draw(g.T, "literal")
	case 1:
		return `"` + strings.Join(rapid.SliceOfN(fragments, 0, 4).Draw(g.T, "text"), "") + `"`
	case 2:
		var members []string
		for _, key := range rapid.SliceOfN(keys, 0, 3).Draw(g.T, "keys") {
			members = append(members, key+":"+g.value(depth-1))
		}
		return "{" + strings.Join(members, ",") + "}"
	}
	var items []string
	if len(g.arrays) > 0 {
		earlier := g.arrays[len(g.arrays)-1-rapid.IntRange(0, len(g.arrays)-1).Draw(g.T, "earlier")]
		items = append(items, earlier[:len(earlier)-rapid.IntRange(0, len(earlier)).Draw(g.T, "cut")]...)
	}
	for range rapid.IntRange(0, 2).Draw(g.T, "items") {
		items = append(items, g.value(depth-1))
	}
	g.arrays = append(g.arrays, items)
	return "[" + strings.Join(items, ",") + "]"
}

func TestAnyDocumentRoundTrips(t *testing.T) {
	dir, elsewhere := newStore(t), filepath.Join(t.TempDir(), "a.json")
	rapid.Check(t, func(t *rapid.T) {
		g := generator{T: t}
		doc := `{"version":2,` + keys.Draw(t, "key") + ":" + g.value(4)
		for range rapid.IntRange(0, 6).Draw(t, "requests") {
			doc += `,"request":` + g.value(4)
		}
		for path, doc := range map[string]string{filepath.Join(dir, "a.json"): doc + "}", elsewhere: g.value(3)} {
			put(t, path, doc)
			require.Equal(t, doc, get(t, path))
		}
		unused, err := Unused(dir, nil)
		require.NoError(t, err)
		require.Empty(t, unused)
	})
}

func TestLookalikesOfTheNotationRoundTrip(t *testing.T) {
	path := filepath.Join(newStore(t), "a.json")
	for _, value := range []string{
		`{"$lines":["a","b"]}`, `{"$$lines":["a"]}`, `{"$shared":"0123456789abcdef"}`, `[{"$repeat":1},2]`,
		`{"\u0024lines":["a"]}`, `"$lines"`, `"a\\nb\\\nc"`, `{"tools":[{"$shared":"0123456789abcdef"},"a\nb"]}`,
	} {
		doc := `{"version":2,"request":` + value + `,"inputs":` + value + `,"answer":` + value + `}`
		put(t, path, doc)
		assert.Equal(t, doc, get(t, path))
	}
}

func TestAnotherVersionIsKeptAsItIs(t *testing.T) {
	dir := newStore(t)
	const doc = "{ \"version\": 1, \"request\": {\"$lines\": [\"a\"]} }\n"
	put(t, filepath.Join(dir, "a.json"), doc)
	assert.Equal(t, testenv.Files{"a.json": doc}, testenv.Read(t, dir))
	assert.Equal(t, doc, get(t, filepath.Join(dir, "a.json")))
}

func TestCommonTextIsStoredOnce(t *testing.T) {
	text, paragraph := quote(prompt("common")), quote(strings.Repeat("common ", 200))
	for name, members := range map[string]string{
		"input":          `"inputs":{"catalogue":` + text + `}`,
		"one long line":  `"inputs":{"catalogue":` + paragraph + `}`,
		"system field":   `"request":{"system":[{"text":` + text + `}]}`,
		"system message": `"request":{"messages":[{"content":` + text + `,"role":"system"}]}`,
		"long message":   `"request":{"messages":[{"role":"user","content":` + paragraph + `}]}`,
		"tools":          `"request":{"tools":[{"name":"common","description":"A tool."}]}`,
		"in two places":  `"inputs":{"prompt":` + text + `},"request":{"instructions":` + text + `}`,
	} {
		t.Run(name, func(t *testing.T) {
			dir := newStore(t)
			put(t, filepath.Join(dir, "a.json"), `{"version":2,`+members+`}`)
			put(t, filepath.Join(dir, "sub", "b.json"), `{"version":2,"case":"b",`+members+`}`)
			require.Len(t, sharedFiles(dir), 1)
			for name, content := range testenv.Read(t, dir) {
				assert.Equal(t, IsShared(filepath.Join(dir, name)), strings.Contains(content, "common"), name)
			}
		})
	}
}

func TestAnAnswerStaysInItsRecording(t *testing.T) {
	dir := newStore(t)
	put(t, filepath.Join(dir, "a.json"), `{"version":2,"answer":{"inputs":`+quote(prompt("a"))+`}}`)
	assert.Empty(t, sharedFiles(dir))
}

func TestAConversationGrowsLinearly(t *testing.T) {
	for name, dir := range map[string]string{"in a store": newStore(t), "elsewhere": t.TempDir()} {
		size := func(turns int) int {
			path := filepath.Join(dir, "a.json")
			put(t, path, conversation(turns))
			require.Equal(t, conversation(turns), get(t, path))
			data, err := os.ReadFile(path)
			require.NoError(t, err)
			return len(data)
		}
		assert.InEpsilon(t, 4*size(25), size(100), 0.05, name)
	}
}
