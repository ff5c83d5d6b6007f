package engine_test

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	check "github.com/evals/evals/assert"
	"github.com/evals/evals/evaltest/agent"
	"github.com/evals/evals/internal/testutil/scripted"
)

const adkTurns = `[
{"query": "hello", "reference": "hello", "expected_tool_use": []},
{"query": "list", "reference": "list", "expected_tool_use": [{"tool_name": "list_files", "tool_input": {"path": "."}}]},
{"query": "bye", "reference": "bye", "expected_tool_use": []}]`

// lister echoes each message, and first calls a tool if that is "list".
func lister(req scripted.Request) scripted.Reply {
	if req.IsJudge() {
		return obliging(req)
	}
	switch last := req.Messages[len(req.Messages)-1]; {
	case last.Role == "tool":
		return scripted.Text("list")
	case last.Content == "list":
		return scripted.Calls(scripted.Tool("list_files", "path", "."))
	default:
		return scripted.Text(last.Content)
	}
}

// askModel is a host's agent that reports only text, and answers one message without its model.
func askModel(skipped string) agent.Agent {
	return agent.Text(func(ctx context.Context, prompt string) (string, error) {
		if prompt == skipped {
			return prompt, nil
		}
		body := `{"model": "m", "tools": [{"type": "function", "function": {"name": "list_files"}}], "messages": [{"role": "user", "content": "` + prompt + `"}]}`
		req, err := http.NewRequestWithContext(ctx, http.MethodPost, os.Getenv("OPENAI_BASE_URL")+"/chat/completions", strings.NewReader(body))
		if err != nil {
			return "", err
		}
		resp, err := agent.HTTPClient().Do(req)
		if err != nil {
			return "", err
		}
		defer resp.Body.Close()
		_, err = io.Copy(io.Discard, resp.Body)
		return prompt, err
	})
}

// wholeTalk holds the conversation itself, and gives its call that turn.
type wholeTalk int

func (turn wholeTalk) Run(context.Context, agent.Task) (check.Output, error) {
	return check.Output{
		Reply: "hello", FollowUps: []check.Turn{{Prompt: "list", Reply: "list"}, {Prompt: "bye", Reply: "bye"}},
		ToolCalls: []check.ToolCall{{Name: "list_files", Args: json.RawMessage(`{"path": "."}`), Turn: int(turn)}},
	}, nil
}

func TestADKTrajectoriesLiveAndReplayed(t *testing.T) {
	for name, tt := range map[string]struct {
		agent         agent.Agent
		outcome, text string
	}{
		"built in":           {nil, "pass", ""},
		"observed":           {askModel(""), "pass", ""},
		"observed and paid":  {agent.Paid(askModel("")), "pass", ""},
		"one turn unseen":    {agent.Paid(askModel("bye")), "error", "in turn 3 do not show"},
		"text only":          {echo, "error", "text"},
		"whole conversation": {agent.Paid(wholeTalk(2)), "pass", ""},
		"wrong turn":         {agent.Paid(wholeTalk(3)), "fail", "tool_trajectory_avg_score 0.3333"},
		"turn not known":     {agent.Paid(wholeTalk(0)), "error", "not known in which turn"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, files{"tests/fixture/talk.test.json": adkTurns}).with(tt.agent).serve(lister)
			for _, run := range []func() results{r.record, r.replay} {
				got := run()
				require.Len(t, got.Cases, 1)
				text := got.text(got.Cases[0].ID)
				assert.EqualValues(t, tt.outcome, got.Cases[0].Outcome, text)
				assert.Contains(t, text, tt.text)
				t.Setenv("OPENAI_API_KEY", "")
			}
			assert.Equal(t, [2]int{}, r.paid())
		})
	}
}

func TestADKJudgedMetrics(t *testing.T) {
	const rubrics = `"rubric_based_final_response_quality_v1": {"threshold": 0.6, "rubrics": [{"rubric_content": {"text_property": "is kind"}}]}`
	const hard = `{"type": "FINAL_RESPONSE_QUALITY", "rubric_content": {"text_property": "is impossible"}}`
	turn := func(reference, more string) string {
		return `{"user_content": {"parts": [{"text": "hi"}]}, "final_response": {"parts": [{"text": "` + reference + `"}]}` + more + `}`
	}
	for name, tt := range map[string]struct {
		talk, criteria, outcome string
		score                   float64
	}{
		"match":    {`"conversation": [` + turn("hi", "") + "," + turn("impossible", "") + "]", `"final_response_match_v2": 0.5`, "pass", 0.5},
		"rubrics":  {`"conversation": [` + turn("", "") + "," + turn("", `, "rubrics": [`+hard+"]") + "]", rubrics, "pass", 2.0 / 3},
		"scenario": {`"rubrics": [` + hard + `], "conversation_scenario": {"starting_prompt": "hi", "conversation_plan": "PLAN"}`, rubrics, "fail", 0.5},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, files{
				"a.evalset.json":   `{"eval_set_id": "s", "eval_cases": [{"eval_id": "c", ` + tt.talk + `}]}`,
				"test_config.json": `{"criteria": {` + tt.criteria + `}}`,
			}).serve(func(req scripted.Request) scripted.Reply {
				switch {
				case !strings.Contains(req.Body, "PLAN"):
					return lister(req)
				case strings.Contains(req.Body, "xyzzy"):
					return scripted.UserDone()
				}
				return scripted.UserSays("xyzzy")
			})
			for _, run := range []func() results{r.record, r.replay} {
				got := run()
				c := got.Cases[0]
				require.EqualValues(t, tt.outcome, c.Outcome, got.text(c.ID))
				assert.InDelta(t, tt.score, c.Trials[0].Checks[0].Score, 1e-9)
			}
			assert.Equal(t, [2]int{}, r.paid())
			assert.Equal(t, name == "scenario", slices.ContainsFunc(r.server.Requests(), func(req scripted.Request) bool {
				return req.IsJudge() && strings.Contains(req.Body, "xyzzy")
			}), "the simulated turn is judged")
		})
	}
}

func TestEachMetricOfADK(t *testing.T) {
	all := files{}
	for name, criteria := range map[string]string{
		"exact-fail":     `"tool_trajectory_avg_score": 1`,
		"any-order-fail": `"tool_trajectory_avg_score": {"threshold": 1, "match_type": "ANY_ORDER"}`,
		"no-args-pass":   `"tool_trajectory_avg_score": {"threshold": 1, "match_type": "IN_ORDER", "ignore_args": true}`,
		"response-pass":  `"response_match_score": 0.6`,
		"response-fail":  `"response_match_score": 0.7`,
	} {
		all[name+"/test_config.json"] = `{"criteria": {` + criteria + `}}`
		all[name+"/"+name+".test.json"] = strings.NewReplacer(`"reference": "bye", `, "", `"."`, `"src"`).Replace(adkTurns)
	}
	verdicts(t, newRig(t, all).serve(lister), len(all)/2)
}
