package casefile_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/evals/evals/cmd/evals/internal/casefile"
)

func generated(prompts ...string) (cases []casefile.Object) {
	for _, prompt := range prompts {
		cases = append(cases, casefile.With(casefile.With(nil, "prompt", prompt), "_meta", casefile.With(nil, "generated", true)))
	}
	return cases
}

func replace(name, text string, cases []casefile.Object) (string, error) {
	f, err := casefile.Parse(name, []byte(text))
	if err != nil {
		return "", err
	}
	var into *casefile.List
	if len(f.Lists) > 0 {
		into = f.Lists[len(f.Lists)-1]
	}
	after, err := f.Replace(into, cases)
	return string(after), err
}

func TestReplaceFollowsTheLayout(t *testing.T) {
	const old, fresh = `{"prompt":"old","_meta":{"generated":true}}`, `{"prompt":"<new>","_meta":{"generated":true}}`
	for _, test := range []struct{ why, name, before, after string }{
		{"one line", "e.json", `[{"a": 1}]`, `[{"a": 1}, ` + fresh + `]`},
		{"in place", "e.json", "[\n " + old + ",\n {\"a\": 1},\n " + old + "\n]", "[\n " + fresh + ",\n {\"a\": 1}\n]"},
		{
			"tabs, CRLF and a byte order mark", "e.json", "\uFEFF{\"evals\": [\r\n\t{\r\n\t\t\"a\": 1\r\n\t}\r\n]}",
			"\uFEFF{\"evals\": [\r\n\t{\r\n\t\t\"a\": 1\r\n\t},\r\n\t{\r\n\t\t\"prompt\": \"<new>\",\r\n\t\t\"_meta\": {\r\n\t\t\t\"generated\": true\r\n\t\t}\r\n\t}\r\n]}",
		},
		{
			"an empty list", "e.json", "{\n  \"evals\": []\n}\n",
			"{\n  \"evals\": [\n    {\n      \"prompt\": \"<new>\",\n      \"_meta\": {\n        \"generated\": true\n      }\n    }\n  ]\n}\n",
		},
		{"only true marks a case", "e.json", `[{"_meta": {"generated": "true"}}]`, `[{"_meta": {"generated": "true"}}, ` + fresh + `]`},
		{"no last line end", "e.jsonl", "{\"a\": 1}\n\n{\"a\": 2}", "{\"a\": 1}\n\n{\"a\": 2}\n" + fresh + "\n"},
		{
			"comments stay", "e.yaml", "cases:\n  # mine\n  - a: 1\n\n  # also mine\n  - _meta: {generated: true}\n    b: 2\n# the end\nname: x\n",
			"cases:\n  # mine\n  - a: 1\n\n  # also mine\n  - prompt: <new>\n    _meta:\n      generated: true\n# the end\nname: x\n",
		},
		{"dashes at the margin", "e.yml", "cases:\n- a: |\n    # text\n\nname: x", "cases:\n- a: |\n    # text\n- prompt: <new>\n  _meta:\n    generated: true\n\nname: x"},
	} {
		got, err := replace(test.name, test.before, generated("<new>"))
		require.NoError(t, err, test.why)
		assert.Equal(t, test.after, got, test.why)
	}
}

func TestReplaceRefusesWhatItWouldChange(t *testing.T) {
	for why, text := range map[string]string{
		"a line end would join the value":        "cases:\n  - a: |\n      text",
		"blank lines are part of the value":      "cases:\n  - a: |+\n      text\n\nname: x\n",
		"a person's case uses a generated one":   "cases:\n  - {a: &x 1, _meta: {generated: true}}\n  - b: *x\n",
		"the list has no dashes":                 "cases: [{a: 1}]\n",
		"UTF-16":                                 "\xff\xfe-\x00 \x00a\x00",
		"the lines end in carriage returns only": "cases:\r  - a: 1\r  - b: 2\r",
	} {
		_, err := replace("e.yaml", text, generated("new"))
		assert.ErrorContains(t, err, "cannot be edited safely", why)
	}
}

// A sample is a file that mixes both kinds of case, with the bytes of a person's.
type sample struct {
	name, text string
	authored   []string
}

func jsonText(t *rapid.T) string {
	text, err := json.Marshal(rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{`}, {`, `"]`, "- a\n# b", `"_meta":{"generated":true}`})).Draw(t, "text"))
	require.NoError(t, err)
	return string(text)
}

func drawJSON(t *rapid.T, lines bool) sample {
	spaces, between := []string{"", " ", "\t", "\n  ", "\r\n\t"}, []string{",", " , ", ",\n", "\n,", ",\r\n\r\n"}
	s := sample{name: "e.json"}
	if lines {
		s.name, spaces, between = "e.jsonl", spaces[:3], []string{"\n", "\r\n", "\n \n"}
	}
	space := func() string { return rapid.SampledFrom(spaces).Draw(t, "space") }
	for i, mine := range rapid.SliceOfN(rapid.Bool(), 0, 6).Draw(t, "mine") {
		marker := `,"_meta":` + space() + `{"generated":true}`
		if mine {
			marker = rapid.SampledFrom([]string{"", `,"n":1.0e3`, `,"_meta":{"generated":false}`, `,"x":[{"_meta":{"generated":true}}]`}).Draw(t, "extra")
		}
		item := "{" + space() + `"prompt":` + jsonText(t) + marker + space() + "}"
		if mine {
			s.authored = append(s.authored, item)
		}
		if i > 0 {
			s.text += rapid.SampledFrom(between).Draw(t, "between")
		}
		s.text += item
	}
	if !lines {
		s.text = fmt.Sprintf(rapid.SampledFrom([]string{"[%s]", `{"tags": ["]"], "evals" : [%s], "z": {}}`}).Draw(t, "frame"), space()+s.text+space())
	}
	s.text = rapid.SampledFrom([]string{"", "\uFEFF", "\n"}).Draw(t, "start") + s.text + rapid.SampledFrom([]string{"", "\n"}).Draw(t, "end")
	return s
}

func drawYAML(t *rapid.T) sample {
	margin, lineEnd := rapid.SampledFrom([]string{"", "  ", "    "}).Draw(t, "margin"), rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "line end")
	s := sample{name: "e.yaml", text: "# top" + lineEnd + "cases:" + lineEnd}
	for _, mine := range rapid.SliceOfN(rapid.Bool(), 1, 6).Draw(t, "mine") {
		lines := rapid.SampledFrom([][]string{
			{"- task: plain # why"}, {"-", "  task: 'it''s'"}, {"- task: |", "    - no item", "", "    # no comment"},
			{"- task: >-", "    folded", "  expect:", "  - contains: x"},
		}).Draw(t, "item")
		if !mine {
			lines = append(lines[:len(lines):len(lines)], "  _meta: {generated: true}")
		}
		item := margin + strings.Join(lines, lineEnd+margin) + lineEnd
		note := rapid.SampledFrom([]string{"", lineEnd, margin + "# a note" + lineEnd}).Draw(t, "note")
		if s.text, s.authored = s.text+note+item, append(s.authored, note); mine {
			s.authored = append(s.authored, item)
		}
	}
	s.text += rapid.SampledFrom([]string{"", "name: x", "# bottom"}).Draw(t, "end")
	return s
}

func TestAPersonsCasesKeepEveryByte(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var s sample
		if syntax := rapid.IntRange(0, 2).Draw(t, "syntax"); syntax == 2 {
			s = drawYAML(t)
		} else {
			s = drawJSON(t, syntax == 1)
		}
		prompts := rapid.SliceOfN(rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"yes", "1", "- x", "a: b\n\n", " #"})), 0, 3).Draw(t, "prompts")
		after, err := replace(s.name, s.text, generated(prompts...))
		require.NoError(t, err, "%q", s.text)

		rest := after
		for _, bytes := range s.authored {
			_, tail, found := strings.Cut(rest, bytes)
			require.True(t, found, "%q is not intact, in its place, in %q", bytes, after)
			rest = tail
		}
		f, err := casefile.Parse(s.name, []byte(after))
		require.NoError(t, err)
		got := []string{}
		for _, item := range f.Generated() {
			got = append(got, item.Value.Get("prompt").Str)
		}
		require.Equal(t, append([]string{}, prompts...), got)

		again, err := replace(s.name, after, generated(prompts...))
		require.NoError(t, err)
		require.Equal(t, after, again, "a second run changed the file")
	})
}

func FuzzReplace(f *testing.F) {
	f.Add("e.json", `{"evals": [{"a": 1}, {"_meta": {"generated": true}}]}`)
	f.Add("e.jsonl", "{\"a\": 1}\n{\"_meta\": {\"generated\": true}}")
	f.Add("e.yaml", "cases: &c\n  - a: 1\n  - _meta: {generated: true}\n")
	f.Fuzz(func(t *testing.T, name, text string) {
		if after, err := replace(name, text, generated("new")); err == nil {
			assert.Contains(t, after, "new")
		}
	})
}
