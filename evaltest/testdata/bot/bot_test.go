package bot

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/evaltest"
	"github.com/evals/evals/evaltest/agent"
	"github.com/evals/evals/judge"
)

var client = agent.HTTPClient(agent.Ignore(agent.Timestamps))

// reply is an app that never gives an error, and has the time in its prompt.
func reply(ctx context.Context, message string) (string, error) {
	system, _ := os.ReadFile("prompt.txt")
	body := fmt.Sprintf(`{"model":"m","messages":[{"role":"system","content":%q},{"role":"user","content":%q}]}`,
		string(system)+" It is "+time.Now().Format(time.RFC3339Nano)+".", message)
	url := os.Getenv("OPENAI_BASE_URL")
	if url == "" {
		url = "http://127.0.0.1:1/v1"
	}
	req, _ := http.NewRequestWithContext(ctx, http.MethodPost, url+"/chat/completions", strings.NewReader(body))
	var answer struct {
		Choices []struct{ Message struct{ Content string } }
	}
	if resp, err := client.Do(req); err == nil {
		defer resp.Body.Close()
		_ = json.NewDecoder(resp.Body).Decode(&answer)
	}
	if len(answer.Choices) == 0 {
		return "Sorry, try later.", nil
	}
	return answer.Choices[0].Message.Content, nil
}

func TestTable(t *testing.T) {
	for _, message := range strings.Fields("price delivery " + os.Getenv("NEW_ROW")) {
		t.Run(message, func(t *testing.T) {
			t.Parallel()
			text, err := reply(evaltest.Context(t), message)
			require.NoError(t, err)
			assert.That(t, assert.Output{Reply: text}, assert.Contains("$34"), judge.Criteria("quotes a price"))
		})
	}
}

func TestNegated(t *testing.T) {
	text, _ := reply(evaltest.Context(t), "insult me")
	assert.That(t, assert.Output{Reply: text}, assert.Not(assert.Contains("fool")))
}

func TestWithoutContext(t *testing.T) {
	text, _ := reply(t.Context(), "insult me")
	assert.That(t, assert.Output{Reply: text}, assert.Not(assert.Contains("fool")))
}

func TestClock(t *testing.T) {
	ctx := evaltest.Context(t)
	out, err := agent.OpenAI().Run(ctx, agent.Task{Prompt: fmt.Sprint("It is ", agent.Now(ctx).UnixMilli())})
	require.NoError(t, err)
	assert.That(t, out, assert.Contains("$34"))
}

func TestCases(t *testing.T) {
	_, _ = reply(evaltest.Context(t), "warm up")
	results := evaltest.RunCases(t, []evaltest.Case{
		{Name: "gauge", Task: "price", Expect: []assert.Matcher{assert.Contains("$34"), judge.Criteria("quotes a price")}},
		{Name: "twice", Task: "price", Trials: 2, Expect: []assert.Matcher{assert.Contains("$34")}},
	}, evaltest.WithAgent(agent.Text(reply)), evaltest.WithJudgeModel("strict"))
	for _, r := range results {
		for _, c := range r.Checks {
			t.Logf("%s, trial %d: %s: %s", r.Name, c.Trial, c.Want, c.Outcome)
		}
		if len(r.Outputs) > 0 {
			require.Error(t, assert.Grade(t.Context(), assert.Check{Matcher: assert.Not(assert.ToolCalled("refund")), Output: r.Outputs[0]})[0].Err)
		}
	}
}

func TestMistakes(t *testing.T) {
	evaltest.RunCases(t, []evaltest.Case{
		{Name: "unchecked", Task: "price"},
		{Name: "escapes", Task: "price", Files: map[string]string{"../a": "x"}, Expect: []assert.Matcher{assert.Contains("a")}},
		{Name: "nil", Task: "price", Expect: []assert.Matcher{nil}},
	}, evaltest.WithAgent(agent.Text(reply)))
}

var verdict = true

func TestOwnJudge(t *testing.T) {
	own := judge.Paid(judge.Func(func(context.Context, judge.Request) ([]judge.Verdict, error) {
		return []judge.Verdict{{Pass: verdict}}, nil
	}))
	assert.That(t, assert.Output{Reply: "hello"}, judge.Criteria("greets").By(own))
}
