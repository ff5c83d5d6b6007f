package recording

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/sys/workspace"
)

// A file that opens can be used, and saved again in a form that then stays as it is.
func FuzzFile(f *testing.F) {
	for _, folder := range []string{"evals", "skills/pdf/evals"} {
		names, _ := filepath.Glob(filepath.Join("../engine/testdata/version1", folder, Folder, "*.json"))
		require.NotEmpty(f, names)
		for _, name := range names {
			data, err := os.ReadFile(name)
			require.NoError(f, err)
			f.Add(data)
		}
	}
	f.Add([]byte(`{"version":1,"takes":{"trial 1":{"run":{"turns":[{"reply":["a",null]}],"reported":{"changes":[]}},"gradings":[{"verdicts":[{}]}]}}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		takes, err := decode(data)
		if err != nil {
			return
		}
		for _, take := range takes {
			if take.Run != nil {
				take.Run.Output()
			}
			for _, g := range take.Gradings {
				require.Len(t, g.Response().Verdicts, len(g.Verdicts))
			}
		}
		saved, err := encode(file{Version: version, Takes: takes})
		if err != nil { // a date that JSON can read and not write
			return
		}
		takes, err = decode(saved)
		require.NoError(t, err)
		again, err := encode(file{Version: version, Takes: takes})
		require.NoError(t, err)
		require.Equal(t, string(saved), string(again))
	})
}

// A replay grades what the live run did, byte for byte.
func FuzzRun(f *testing.F) {
	f.Add("one\r\ntwo\n", "a.txt", []byte("text\n\n"))
	f.Add("<\u2028>\x00", "caf\xe9.txt", []byte{0xff, 0})
	f.Fuzz(func(t *testing.T, text, name string, content []byte) {
		text = strings.ToValidUTF8(text, "\uFFFD") // as the engine does
		args, _ := json.Marshal(map[string]string{"text": text})
		out := assert.Output{
			Prompt: text, Reply: text, FollowUps: []assert.Turn{{Prompt: text, Reply: text}}, Duration: time.Second,
			ToolCalls: []assert.ToolCall{{Name: text, Args: args, Result: text}},
		}
		changes := []workspace.Change{{Path: strings.ToValidUTF8(name, "\uFFFD"), Kind: assert.Created, Diff: text, Content: append([]byte{}, content...)}}
		saved, err := encode(file{Version: version, Takes: map[string]Take{"trial 1": {Run: NewRun(Origin{}, out, changes)}}})
		require.NoError(t, err)
		takes, err := decode(saved)
		require.NoError(t, err)
		replayed, rebuilt := takes["trial 1"].Run.Output()
		require.Equal(t, out, replayed)
		require.Equal(t, changes, rebuilt)
	})
}
