package promote

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	check "github.com/evals/evals/assert"

	"github.com/evals/evals/discover"
	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/testutil/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const (
	header    = "---\nname: writer-regressions\nagent: writer\n---\n"
	firstCase = "\n## first\ntask: Say hello.\nexpect:\n  - contains: hello\n"
)

func task(prompt string) *result.Run {
	return &result.Run{AdHoc: true, Cases: []*result.Case{{
		Subject: &result.Subject{Agent: "writer"},
		Trials:  []result.Trial{{Transcript: &result.Transcript{Turns: []check.Turn{{Prompt: prompt, Reply: "It costs $43."}}}}},
	}}}
}

func request(t *testing.T, existing string) (req Request, path string) {
	req = Request{Run: task("Quote the price of the RG-40."), Folder: filepath.Join(t.TempDir(), "evals"), Expect: []string{"contains: $34"}}
	path = filepath.Join(req.Folder, "writer-regressions.md")
	if existing != "" {
		require.NoError(t, os.MkdirAll(req.Folder, 0o777))
		require.NoError(t, os.WriteFile(path, []byte(existing), 0o666))
	}
	return req, path
}

func read(t require.TestingT, path string) string {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func TestAppendKeepsWhatWasThere(t *testing.T) {
	const added = "\n## quote the price of the rg-40\ntask: Quote the price of the RG-40.\nexpect:\n  - contains: $34\n  - judge: names one price\n"
	crlf := func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") }
	for name, tt := range map[string]struct{ before, after string }{
		"no file":           {"", header + added},
		"a blank file":      {"\n", header + added},
		"only frontmatter":  {header, header + added},
		"a case":            {header + firstCase, header + firstCase + added},
		"no final line end": {header + strings.TrimSuffix(firstCase, "\n"), header + firstCase + added},
		"BOM and CRLF":      {"\ufeff" + crlf(header+firstCase), "\ufeff" + crlf(header+firstCase+added)},
	} {
		t.Run(name, func(t *testing.T) {
			req, path := request(t, tt.before)
			req.Should = []string{"names\none price "}
			got, err := Append(t.Context(), req)
			require.NoError(t, err)
			assert.Equal(t, tt.after, read(t, path))
			assert.Equal(t, &Promoted{path, strings.Count(tt.after, "\n") - 4, "quote the price of the rg-40", added[1:], false}, got)
			left, _ := os.ReadDir(req.Folder)
			assert.Len(t, left, 1, "the draft is gone")
		})
	}
}

func TestAppendChoosesTheMostReadableForm(t *testing.T) {
	for prompt, want := range map[string]string{
		"One line: plain.":           "task: One line: plain.\n",
		`"In quotes"`:                "task: |\n  \"In quotes\"\n",
		"Two\n\n## lines\nexpect:":   "task: |\n  Two\n\n  ## lines\n  expect:\n",
		"Ends in a space \n\x1b[31m": `task-json: "Ends in a space \n\u001b[31m"` + "\n",
	} {
		req, _ := request(t, "")
		req.Run = task(prompt)
		got, err := Append(t.Context(), req)
		require.NoError(t, err)
		assert.Contains(t, got.Text, "\n"+want+"expect:\n")
	}
}

func TestAnyTaskReadsBackExactly(t *testing.T) {
	pieces := rapid.SampledFrom([]string{
		"\n", "\n\n", "\r\n", "\r", " ", "  ", "\t", "## ", "# ", "task: ", "expect:", "  - contains: x", "- ", "```", "~~~", "---", "|", ">",
		`"`, "'", `\`, "<!--", "-->", "\ufeff", "\u2028", "\u00a0", "\x00", "word", "é", "日本語", "🙂",
	})
	texts := rapid.Map(rapid.SliceOfN(rapid.OneOf(pieces, pieces, pieces, rapid.String()), 1, 8), func(parts []string) string { return strings.Join(parts, "") }).
		Filter(func(s string) bool { return strings.TrimSpace(s) != "" })
	newFolder := t.TempDir
	rapid.Check(t, func(t *rapid.T) {
		folder := newFolder()
		prompts := rapid.SliceOfNDistinct(texts, 1, 3, rapid.ID).Draw(t, "tasks")
		sentence := texts.Filter(func(s string) bool { return oneLine(s) != "" }).Draw(t, "sentence")
		for _, prompt := range prompts {
			_, err := Append(t.Context(), Request{Run: task(prompt), Folder: folder, Should: []string{sentence}})
			require.NoError(t, err)
		}
		catalog, err := discover.Load(filepath.Join(folder, "writer-regressions.md"), discover.Options{})
		require.NoError(t, err)
		require.Len(t, catalog.Suites[0].Cases, len(prompts))
		for i, c := range catalog.Suites[0].Cases {
			require.Equal(t, prompts[i], c.Prompt)
			require.Len(t, c.Criteria, 1)
			require.Equal(t, oneLine(sentence), c.Criteria[0].Text)
		}
	})
}

func TestAppendRefuses(t *testing.T) {
	for name, tt := range map[string]struct {
		existing string
		change   func(*Request)
		want     string
	}{
		"an eval run": {change: func(r *Request) { r.Run.AdHoc = false }, want: ErrEvalRun.Error()},
		"no task": {change: func(r *Request) { r.Run.Cases[0].Trials = nil },
			want: "the run has no task on record: run it again with `evals run --agent NAME --task TEXT`"},
		"several turns": {change: func(r *Request) { t := r.Run.Cases[0].Trials[0].Transcript; t.Turns = append(t.Turns, t.Turns[0]) },
			want: "the run has 2 turns, and a markdown case holds one: write it as a YAML eval with follow-ups"},
		"no check": {change: func(r *Request) { r.Expect = nil },
			want: `a case needs something to check: give --should "a sentence for the judge" or --expect "contains: text"`},
		"a bare needle": {change: func(r *Request) { r.Expect = []string{"$34"} },
			want: `--expect "$34": want a check on one line, such as "contains: text"`},
		"a second line": {change: func(r *Request) { r.Expect = []string{"contains: a\n## b"} },
			want: `--expect "contains: a\n## b": want a check on one line, such as "contains: text"`},
		"a blank sentence": {change: func(r *Request) { r.Should = []string{" "} }, want: "--should is empty: say in a sentence what the reply should do"},
		"a mistyped check": {change: func(r *Request) { r.Expect = []string{"conains: x"} }, want: `the case would not load: unknown check "conains"`},
		"a name in use": {header + firstCase, func(r *Request) { r.Name = "first" },
			`FILE:6: a case is named "first" already: choose another --name`},
		"the same case": {header + firstCase, func(r *Request) { r.Run, r.Expect = task("Say hello."), []string{"contains: hello"} },
			"FILE:6: the file has this task with these checks already"},
		"another agent's file": {existing: "---\nagent: editor\n---\n" + firstCase,
			want: "FILE:2: the file does not name the agent of this run: correct its frontmatter, or choose another folder with --to"},
		"prose": {existing: "Notes on regressions.\n", want: "FILE is not an eval: move it away, or choose another folder with --to"},
		"an open fence": {existing: header + firstCase + "\n```\n",
			want: "FILE would not read as it should with a case at its end: `evals check` shows what is wrong in it"},
		"UTF-16": {existing: "\xff\xfe-\x00", want: "FILE is not UTF-8: save it as UTF-8, so that it can be added to"},
	} {
		t.Run(name, func(t *testing.T) {
			req, path := request(t, tt.existing)
			if tt.change != nil {
				tt.change(&req)
			}
			_, err := Append(t.Context(), req)
			require.ErrorContains(t, err, strings.ReplaceAll(tt.want, "FILE", path))
			if tt.existing == "" {
				assert.NoDirExists(t, req.Folder)
			} else {
				assert.Equal(t, tt.existing, read(t, path))
			}
		})
	}
}

func TestAppendNumbersARepeatedName(t *testing.T) {
	req, _ := request(t, "")
	_, err := Append(t.Context(), req)
	require.NoError(t, err)
	req.Expect = []string{"contains: $43"}
	got, err := Append(t.Context(), req)
	require.NoError(t, err)
	assert.Equal(t, "quote the price of the rg-40 2", got.Name)
	assert.True(t, got.PassesAlready, "the reply that went wrong has $43")
}

func TestAppendWaitsItsTurn(t *testing.T) {
	req, path := request(t, header+firstCase)
	other, err := openFile(path, result.Subject{Agent: "writer"})
	require.NoError(t, err)
	_, err = Append(t.Context(), req)
	require.EqualError(t, err, "another promotion is writing "+path+": try again, or delete "+other.draft+" if none is")
	other.close()
	_, err = Append(t.Context(), req)
	require.NoError(t, err)
}

func TestTheSubjectStaysInTheFolder(t *testing.T) {
	for subject, want := range map[result.Subject]string{
		{Agent: "../../up: there"}: "up-there-regressions.md",
		{Flow: "publish"}:          "publish-regressions.md",
		{}:                         "regressions.md",
	} {
		req, _ := request(t, "")
		req.Run.Cases[0].Subject = &subject
		for _, check := range []string{"contains: one", "contains: two"} {
			req.Expect = []string{check}
			got, err := Append(t.Context(), req)
			require.NoError(t, err)
			assert.Equal(t, filepath.Join(req.Folder, want), got.File)
		}
	}
}
