package agent_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/evaltest/agent"
	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/result/runs"
)

func ExampleSaveRun() {
	dir, _ := os.MkdirTemp("", "complaints")
	defer os.RemoveAll(dir)

	// A user of the application has marked this answer as wrong.
	out := assert.Output{Prompt: "What does the RG-40 cost?", Reply: "It costs $43."}
	err := agent.SaveRun(filepath.Join(dir, "wrong-price.json"), "writer", out)

	// Later: evals promote wrong-price.json --expect 'contains: $34'
	fmt.Println(err)
	// Output: <nil>
}

func TestSaveRun(t *testing.T) {
	t.Setenv("SHOP_API_KEY", "scripted-key-0123456789")
	path := filepath.Join(t.TempDir(), "new", "run.json")
	require.EqualError(t, agent.SaveRun(path, "writer", assert.Output{Reply: "Hello."}),
		"agent.SaveRun: the output has no Prompt, which is the task that a case needs")

	require.NoError(t, agent.SaveRun(path, "writer", assert.Output{Prompt: "Price?", Reply: "My key is scripted-key-0123456789."}))
	run, err := runs.Load(path)
	require.NoError(t, err)
	require.True(t, run.AdHoc)
	require.Equal(t, &result.Subject{Agent: "writer"}, run.Cases[0].Subject)
	require.Equal(t, []assert.Turn{{Prompt: "Price?", Reply: "My key is [key]."}}, run.Cases[0].TrialToShow().Transcript.Turns)
}
