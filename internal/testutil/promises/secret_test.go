package promises

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"pgregory.net/rapid"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/evaltest/agent"
	"github.com/evals/evals/internal/engine"
	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/testutil/scripted"
	"github.com/evals/evals/internal/testutil/testenv"
	"github.com/evals/evals/internal/text/jsonenc"
	"github.com/evals/evals/judge"
)

const planted = "made-up-Zq7+Kx2Vw9Jm4Tb6Hn8Rc3Fy5Ld1Gs0"

var positions = []string{"reply", "stream", "tool name", "arguments", "escaped arguments", "result", "file", "binary file", "file name", "link", "skill", "model", "error", "panic"}

// plant returns an agent that puts text in one position. A stream is split at cuts.
func plant(position, text string, cuts []int) agent.Agent {
	if position == "stream" {
		return streaming(text, cuts)
	}
	return agent.Paid(agent.Func(func(_ context.Context, task agent.Task) (assert.Output, error) {
		out := assert.Output{Reply: "done"}
		dir, err := task.Workspace.Dir()
		if err != nil {
			return out, err
		}
		short := text[max(0, len(text)-200):] // a name has a limit
		switch position {
		case "reply":
			out.Reply = text
		case "tool name":
			out.ToolCalls = []assert.ToolCall{{Name: text}}
		case "arguments":
			out.ToolCalls = []assert.ToolCall{{Name: "a", Args: []byte(jsonenc.Compact(map[string]string{text: text}))}}
		case "escaped arguments":
			out.ToolCalls = []assert.ToolCall{{Name: "a", Args: []byte(strings.ReplaceAll(jsonenc.Compact([]string{text}), "Z", `\u005a`))}}
		case "result":
			out.ToolCalls = []assert.ToolCall{{Name: "a", Result: text}}
		case "file":
			err = os.WriteFile(filepath.Join(dir, "a"), []byte(text), 0o666)
		case "binary file":
			err = os.WriteFile(filepath.Join(dir, "a"), []byte("\x00"+text), 0o666)
		case "file name":
			err = os.WriteFile(filepath.Join(dir, short), []byte("x"), 0o666)
		case "link":
			err = os.Symlink(short, filepath.Join(dir, "a"))
		case "skill":
			out.Skills = []string{text}
		case "model":
			out.Model = text
		case "error":
			err = errors.New(text)
		case "panic":
			panic(text)
		}
		return out, err
	}))
}

func streaming(text string, cuts []int) agent.Agent {
	transport := agent.Transport(endpoint(func(string) (string, string) {
		var events strings.Builder
		for rest, i := text, 0; rest != ""; i++ {
			n := len(rest)
			if i < len(cuts) {
				n = min(n, cuts[i])
			}
			fmt.Fprintf(&events, "data: {\"choices\":[{\"delta\":{\"content\":%q}}]}\n\n", rest[:n])
			rest = rest[n:]
		}
		return "text/event-stream", events.String() + "data: [DONE]\n\n"
	}))
	return agent.Func(func(ctx context.Context, _ agent.Task) (out assert.Output, _ error) {
		events, err := post(ctx, transport, `{"model":"m","stream":true}`)
		for line := range strings.Lines(events) {
			out.Reply += gjson.Get(strings.TrimPrefix(line, "data:"), "choices.0.delta.content").Str
		}
		return out, err
	})
}

// requireNoPart fails on any eight characters in a row of the key, as a cut would leave.
func requireNoPart(t *rapid.T, where, text string) {
	const part = 8
	// Pieces of a stream are held against the key as they would be joined.
	joined := strings.NewReplacer(`\"}}]}",`, "", `"data: {\"choices\":[{\"delta\":{\"content\":\"`, "", `"",`, "", "\n", "", " ", "", `\u005a`, "Z").Replace(text)
	for _, key := range []string{planted, base64.StdEncoding.EncodeToString([]byte(planted))[4:48]} {
		for i := range len(key) - part + 1 {
			if at := strings.Index(joined, key[i:i+part]); at >= 0 {
				t.Fatalf("%s holds a part of the key: %s", where, joined[max(0, at-80):min(len(joined), at+80)])
			}
		}
	}
}

func TestAPlantedKeyIsInNoFileReportOrRequestToTheJudge(t *testing.T) {
	testenv.Slow(t)
	t.Setenv("PLANTED_TOKEN", planted)
	var asked []string
	server := scripted.Start(t, func(req scripted.Request) scripted.Reply {
		asked = append(asked, req.Body)
		return req.PassAll()
	})
	judged := 0
	rapid.Check(t, func(t *rapid.T) {
		// Padding moves the key across each place where a message is cut short.
		near := rapid.SampledFrom([]int{0, 60, 200, 300, 500, 1000, 2000, 4000}).Draw(t, "near")
		key := rapid.SampledFrom([]string{planted, url.QueryEscape(planted), base64.StdEncoding.EncodeToString([]byte(planted))}).Draw(t, "spelling")
		before := max(0, near-rapid.IntRange(0, len(key)+10).Draw(t, "back"))
		text := strings.Repeat("x", before) + key + strings.Repeat("y", rapid.IntRange(0, 100).Draw(t, "after"))
		cuts := append([]int{before + 1}, rapid.SliceOfN(rapid.IntRange(1, len(key)), 0, 8).Draw(t, "cuts")...)
		subject := plant(rapid.SampledFrom(positions).Draw(t, "position"), text, cuts)

		f := newFolder(t)
		f.write("evals/e.eval.yaml", "cases: [{name: c, task: go, expect: [{"+rapid.SampledFrom([]string{
			"judge: is fine", "contains: absent", "equals: absent", "not-matches: .", "tool-called: absent", "max-tool-calls: 0", "valid-json: true",
			"file: absent", "file-created: absent", "not-file: '*'", "run: cat a; ls; exit 1",
		}).Draw(t, "check")+"}]}]")
		asked = nil
		options := engine.Options{Agent: subject, Judge: judge.OpenAI(judge.Endpoint(server.URL, ""))}
		for _, mode := range []tape.Mode{tape.RecordMissing, tape.Replay} {
			requireNoPart(t, "the report", describe(f.run(mode, "m", options, true)))
		}
		judged += len(asked)
		requireNoPart(t, "a request to the judge", strings.Join(asked, "\n"))
		require.NoError(t, filepath.WalkDir(f.dir, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				var data []byte
				data, err = os.ReadFile(path)
				requireNoPart(t, path, path+string(data))
			}
			return err
		}))
	})
	require.NotZero(t, judged)
}
