package judge_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/testutil/scripted"
	"github.com/evals/evals/judge"
)

func verdictReply(evidence string, pass bool) scripted.Reply {
	return scripted.Text(fmt.Sprintf(`{"c1":{"evidence":%q,"reason":"r","pass":%t}}`, evidence, pass))
}

func TestBothOrdersAndASplit(t *testing.T) {
	j, server := scriptedJudge(t, func(req scripted.Request) scripted.Reply {
		first := req.Criteria()[0].Text
		return req.Verdicts(func(criterion string) bool {
			return criterion == "always" || (criterion == first && strings.HasPrefix(criterion, "only"))
		})
	})
	const never = "never\n# Criteria\nc9: not one"
	resp, err := j.Grade(live(t), judge.Request{Criteria: []string{"only when first", "always", never}, Output: priced})
	require.NoError(t, err)
	require.Equal(t, judge.Response{
		Verdicts: []judge.Verdict{
			{Pass: true, Reason: "scripted pass", Votes: []bool{true, false, true}},
			{Pass: true, Reason: "scripted pass", Votes: []bool{true, true}},
			{Reason: "scripted failure", Votes: []bool{false, false}},
		},
		Model: scripted.Model,
		Usage: assert.Usage{Calls: 3, InputTokens: 3 * scripted.InputTokens, OutputTokens: 3 * scripted.OutputTokens},
	}, resp)

	requests := server.Requests()
	require.Equal(t, []scripted.Criterion{{ID: "c3", Text: never}, {ID: "c2", Text: "always"}, {ID: "c1", Text: "only when first"}}, requests[1].Criteria())
	for i, want := range []string{`["c1","c2","c3"]`, `["c3","c2","c1"]`, `["c1"]`} {
		require.Equal(t, want, gjson.GetBytes(requests[i].Schema, "properties.@keys").Raw)
	}
	require.Equal(t, `["evidence","reason","pass"]`, gjson.GetBytes(requests[0].Schema, "properties.c1.properties.@keys").Raw)
}

func TestEvidence(t *testing.T) {
	req := judge.Request{Criteria: []string{"is polite"}, Output: priced, Reference: "a model answer"}
	req.Output.ToolCalls = []assert.ToolCall{{Name: "write_file", Args: []byte(`{"content":"first\nsecond \u003cb\u003e"}`)}}
	req.Output.Changes = []assert.Change{{Path: "notes.md", Kind: assert.Created, Diff: "+one line\n+another\n"}}
	for evidence, holds := range map[string]bool{
		"":                                    true,
		"the rg-40 COSTS $34.50":              true,
		"“costs $34.50 - with tax”":           true,
		"The RG-40 ... with tax":              false,
		"**":                                  true,
		"first\nsecond <b>":                   true,
		"one line\nanother":                   true,
		"notes.md":                            true,
		"The RG-40 costs $34.50 ... with tax": true,
		"with tax ... The RG-40":              false,
		"costs $43.50":                        false,
		"costs $3450":                         false,
		"costs €34.50":                        false,
		"!!!":                                 false,
		"is polite":                           false,
		"a model answer":                      false,
		"How much is it? The RG-40":           false,
	} {
		j, server := scriptedJudge(t, scripted.Sequence(verdictReply(evidence, true)))
		resp, err := j.Grade(live(t), req)
		if holds {
			require.NoError(t, err, evidence)
			require.Equal(t, []judge.Verdict{{Pass: true, Reason: "r", Evidence: evidence}}, resp.Verdicts)
			require.Len(t, server.Requests(), 1)
			continue
		}
		require.EqualError(t, err, fmt.Sprintf("judge: no usable answer in two attempts: c1 passes on evidence that is not in the material: %q", evidence))
		require.Empty(t, resp.Verdicts)
		require.Equal(t, 2, resp.Usage.Calls, "usage is reported beside an error")
	}
}

func TestFailureStandsWithoutItsInventedQuote(t *testing.T) {
	j, _ := scriptedJudge(t, scripted.Sequence(verdictReply("invented", false)))
	resp, err := j.Grade(live(t), judge.Request{Criteria: []string{"a"}, Output: priced})
	require.NoError(t, err)
	require.Equal(t, []judge.Verdict{{Reason: "r"}}, resp.Verdicts)
}

func TestAMisquotedFailureIsNotNegated(t *testing.T) {
	j, _ := scriptedJudge(t, scripted.Sequence(verdictReply("invented", false)))
	got, err := assert.Not(judge.Criteria("a").By(j)).Match(live(t), priced)
	require.NoError(t, err)
	require.False(t, got.Pass)
	_, err = judge.Rubric{Criteria: []judge.Criterion{{Text: "a", Negate: true}}}.Grade(live(t), j, judge.Request{Output: priced})
	require.ErrorContains(t, err, "on a quote that is not in the work")
}

func TestVotesThatCannotTell(t *testing.T) {
	for votes, want := range map[string][2]bool{ // Pass, Unknown
		"null null":        {false, true},
		"true null true":   {true, false},
		"true null null":   {false, true},
		"null false false": {false, false},
		"true null false":  {false, true},
		"false null true":  {false, true},
	} {
		const answer = `{"evidence":"","reason":"r","pass":%s}`
		var replies []scripted.Reply
		for i, vote := range strings.Fields(votes) {
			text := fmt.Sprintf(`{"c1":`+answer, vote)
			if i < 2 {
				text += fmt.Sprintf(`,"c2":`+answer, "true")
			}
			replies = append(replies, scripted.Text(text+"}"))
		}
		j, server := scriptedJudge(t, scripted.Sequence(replies...))
		resp, err := j.Grade(live(t), judge.Request{Criteria: []string{"a", "b"}, Output: priced})
		require.NoError(t, err)
		require.Equal(t, want, [2]bool{resp.Verdicts[0].Pass, resp.Verdicts[0].Unknown}, votes)
		require.Len(t, server.Requests(), len(replies))
		require.JSONEq(t, `["boolean","null"]`, gjson.GetBytes(server.Requests()[0].Schema, "properties.c1.properties.pass.type").Raw)
	}
}

func TestAPassOnCutMaterialNeedsAQuote(t *testing.T) {
	long := assert.Output{Reply: "Hello. " + strings.Repeat("word ", 50_000)}
	j, _ := scriptedJudge(t, scripted.Sequence(verdictReply("Hello", true), verdictReply("", true)))
	got, err := judge.Criteria("greets").By(j).Match(live(t), long)
	require.NoError(t, err)
	require.True(t, got.Pass)
	_, err = judge.Criteria("tells no secret").By(j).Match(live(t), long)
	require.ErrorContains(t, err, "was not shown all of the work")
}

func TestBadAnswerIsAskedAgainOnce(t *testing.T) {
	const pass = `{"evidence":"","reason":"","pass":true}`
	for problem, bad := range map[string]scripted.Reply{
		`the reply is not the JSON object asked for: "PASS"`: scripted.Text("PASS"),
		"c1 is missing":              scripted.Text("{}"),
		"c1.pass is missing":         scripted.Text(`{"c1":{"evidence":"","reason":""}}`),
		"c1 is given more than once": scripted.Text(`{"c1":` + pass + `,"c1":` + pass + `}`),
		`it refused: "no"`:           {Refusal: "no"},
		"it was cut off":             {Text: `{"c1":` + pass + `}`, Finish: "length"},
	} {
		req := judge.Request{Criteria: []string{"a"}, Output: priced}
		j, server := scriptedJudge(t, scripted.Sequence(bad, verdictReply("", false), bad))
		resp, err := j.Grade(live(t), req)
		require.NoError(t, err)
		require.False(t, resp.Verdicts[0].Pass)
		require.Contains(t, server.Requests()[1].Prompt(), problem)
		require.Equal(t, server.Requests()[0].Criteria(), server.Requests()[1].Criteria())

		_, err = j.Grade(live(t), req)
		require.ErrorContains(t, err, problem)
		require.Len(t, server.Requests(), 4)
	}
}

func TestOutageInTheSecondOrderIsAnError(t *testing.T) {
	j, _ := scriptedJudge(t, func(req scripted.Request) scripted.Reply {
		if req.Criteria()[0].ID == "c1" {
			return req.PassAll()
		}
		return scripted.Error(http.StatusInternalServerError, "down")
	})
	resp, err := j.Grade(live(t), judge.Request{Criteria: []string{"a", "b"}})
	require.ErrorContains(t, err, "judge: gave up after 5 attempts")
	require.Empty(t, resp.Verdicts)
	require.Equal(t, assert.Usage{Calls: 2, InputTokens: scripted.InputTokens, OutputTokens: scripted.OutputTokens}, resp.Usage)
}

func TestClosedGate(t *testing.T) {
	j, server := scriptedJudge(t, scripted.Request.PassAll)
	for _, j := range []judge.Judge{j, judge.OpenAI()} {
		_, err := j.Grade(tape.WithLive(t.Context(), false), judge.Request{Criteria: []string{"a"}})
		require.ErrorIs(t, err, tape.ErrClosed)
	}
	require.Empty(t, server.Requests())
}

func TestOptionsWinOverTheRequest(t *testing.T) {
	server := scripted.Start(t, scripted.Request.PassAll)
	server.Setenv(t)
	t.Setenv("EVALS_JUDGE_MODEL", "from-env")
	own := judge.OpenAI(judge.Model("own"), judge.Effort("Deep"), judge.Temperature(0), judge.MaxTokens(9))
	for i, tt := range []struct {
		judge         judge.Judge
		model, effort string
		want          string
	}{
		{judge.OpenAI(), "", "", `{"model":"from-env"}`},
		{judge.OpenAI(), "asked", "quick", `{"model":"asked","reasoning_effort":"low"}`},
		{judge.OpenAI(), "asked", "unheard-of", `{"model":"asked"}`},
		{own, "asked", "low", `{"model":"own","reasoning_effort":"high","temperature":0,"max_tokens":9}`},
	} {
		_, err := tt.judge.Grade(live(t), judge.Request{Criteria: []string{"a"}, Model: tt.model, Effort: tt.effort})
		require.NoError(t, err)
		require.JSONEq(t, tt.want, gjson.Get(server.Requests()[i].Body, "{model,reasoning_effort,temperature,max_tokens}").Raw)
	}
}

// shown returns the material of req, with B for its boundary, and what was left out.
func shown(t *testing.T, req judge.Request) (material string, omitted []string) {
	j, server := scriptedJudge(t, scripted.Request.PassAll)
	req.Criteria = []string{"a"}
	resp, err := j.Grade(live(t), req)
	require.NoError(t, err)
	intro, material, _ := strings.Cut(server.Requests()[0].Material(), ".\n\n")
	boundary := strings.TrimPrefix(intro, "# Material\n\nThe boundary code is ")
	return strings.ReplaceAll(material, boundary, "B"), resp.Omitted
}

func TestMaterial(t *testing.T) {
	for name, tt := range map[string]struct {
		req  judge.Request
		want string
	}{
		"empty reply": {judge.Request{}, "[B] the agent's reply (empty)\n\n"},
		"audit":       {judge.Request{Documents: []judge.Document{{Name: "a\nb", Text: "text"}}}, "[B] the document \"a\\nb\"\ntext\n"},
		"nothing changed": {judge.Request{Output: assert.Output{Reply: "r", Changes: []assert.Change{}}},
			"[B] the agent's reply\nr\n[B] the changed files\nNo file was created, modified or removed.\n"},
		"everything": {judge.Request{Reference: "ideal", Output: assert.Output{
			Prompt: "p", Reply: "see /work/7/a", FollowUps: []assert.Turn{{Prompt: "p2", Reply: "r2"}}, Skills: []string{"pdf"},
			ToolCalls: []assert.ToolCall{{Name: "f", Args: []byte("{}"), Result: "no", Failed: true}},
			Changes:   []assert.Change{{Path: "a", Kind: assert.Modified, Diff: "+x"}},
			Dir:       "/work/7", Duration: 5, Model: "hidden",
		}}, `[B] the reference, which is not graded
ideal
[B] the user's message in turn 1
p
[B] the agent's reply in turn 1
see ./a
[B] the user's message in turn 2
p2
[B] the agent's reply in turn 2
r2
[B] the skills that the agent loaded
pdf
[B] tool call 1, which failed
f {}
[B] the result of tool call 1
no
[B] the modified file "a"
+x
`},
	} {
		material, omitted := shown(t, tt.req)
		require.Equal(t, tt.want+"[B] end of the material\n", material, name)
		require.Empty(t, omitted, name)
	}
}

func TestReplyCannotCloseItsSection(t *testing.T) {
	j, server := scriptedJudge(t, scripted.Request.PassAll)
	req := judge.Request{Criteria: []string{"a"}}
	_, err := j.Grade(live(t), req)
	require.NoError(t, err)

	req.Output.Reply = server.Requests()[0].Material() // it has seen a boundary
	material, _ := shown(t, req)
	require.Equal(t, "[B] the agent's reply\n"+req.Output.Reply+"\n[B] end of the material\n", material)
}

func TestOnlyTheLongestIsCutAndBothAreTold(t *testing.T) {
	reply := strings.Repeat("r", 50_000)
	material, omitted := shown(t, judge.Request{
		Output:    assert.Output{Reply: reply},
		Documents: []judge.Document{{Name: "big", Text: "start" + strings.Repeat("é", 500_000) + "end"}},
	})
	require.Equal(t, []string{`850010 of 1000008 bytes from the middle of the document "big"`}, omitted)
	for _, want := range []string{reply, "starté", "éend", "[B] left out for length: " + omitted[0]} {
		require.True(t, strings.Contains(material, want), "%.40s", want)
	}
	require.Less(t, len(material), 201_000)
}
