package toolloop_test

import (
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/evaltest/agent"
	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/judge"
)

// TestRealEndpoint checks the protocol against the endpoint that
// EVALS_TEST_BASE_URL names. It asks nothing of the model's wits, so that one
// with random weights passes.
func TestRealEndpoint(t *testing.T) {
	baseURL, key, model := os.Getenv("EVALS_TEST_BASE_URL"), os.Getenv("EVALS_TEST_API_KEY"), os.Getenv("EVALS_TEST_MODEL")
	if baseURL == "" {
		t.Skip("set EVALS_TEST_BASE_URL, EVALS_TEST_MODEL and perhaps EVALS_TEST_API_KEY to try a real endpoint")
	}
	if err := tape.Check(t.Context()); err != nil {
		t.Skip(err)
	}
	require.NotEmpty(t, model, "set EVALS_TEST_MODEL")
	const maxTokens = 2000
	subject := agent.OpenAI(agent.Endpoint(baseURL, key), agent.Model(model), agent.MaxTokens(maxTokens))
	grader := judge.OpenAI(judge.Endpoint(baseURL, key), judge.Model(model), judge.MaxTokens(maxTokens))

	t.Run("agent", func(t *testing.T) {
		out, err := subject.Run(t.Context(), agent.Task{
			Prompt: "Write hello into a.txt.", FollowUps: []string{"Now read it back."},
			Skills: twoSkills, Follow: "pdf", Workspace: newToolWorkspace(t, nil),
		})
		requireAnswered(t, err, out.Model, out.Usage, "it was cut off")
		t.Logf("%d tool calls, %d follow-ups", len(out.ToolCalls), len(out.FollowUps))
	})
	t.Run("judge", func(t *testing.T) {
		resp, err := grader.Grade(t.Context(), judge.Request{
			Criteria: []string{"names a price", "is in French"},
			Output:   assert.Output{Prompt: "How much is it?", Reply: "It costs $34."},
		})
		// Evidence is looked at only once an answer has met the schema.
		requireAnswered(t, err, resp.Model, resp.Usage, "evidence that is not in the material")
		t.Logf("%+v", resp.Verdicts)
	})
	t.Run("past the context", func(t *testing.T) {
		size := os.Getenv("EVALS_TEST_CONTEXT")
		if size == "" { // a guess that fell short would be a large prompt, accepted and billed
			t.Skip("set EVALS_TEST_CONTEXT to the model's context size, in tokens")
		}
		words, err := strconv.Atoi(size)
		require.NoError(t, err, "EVALS_TEST_CONTEXT")
		_, err = subject.Run(t.Context(), agent.Task{Prompt: strings.Repeat("word ", words+1)})
		require.ErrorContains(t, err, "the prompt does not fit the model's context")
		t.Log(err)
	})
}

// requireAnswered lets through one error, which is the model's doing and not the protocol's.
func requireAnswered(t *testing.T, err error, model string, usage assert.Usage, tolerated string) {
	t.Helper()
	t.Logf("model %q, %+v, error: %v", model, usage, err)
	if err != nil {
		require.ErrorContains(t, err, tolerated)
	}
	require.NotEmpty(t, model)
	require.Positive(t, usage.InputTokens)
	require.Positive(t, usage.OutputTokens)
}
