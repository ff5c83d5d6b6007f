package engine_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"

	testify "github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/testutil/scripted"
	"github.com/evals/evals/internal/testutil/testenv"
)

func scored(task, check string) files {
	return files{"s.eval.yaml": fmt.Sprintf("cases:\n- name: c\n  task: %s\n  expect: [%s]\n", task, check)}
}

func embedding(embed func(string) []float64) scripted.Script {
	return func(req scripted.Request) scripted.Reply {
		if req.IsEmbeddings() {
			return req.Embeddings(embed)
		}
		return obliging(req)
	}
}

func TestSimilarToIsPaidOnce(t *testing.T) {
	r := newRig(t, scored("red fox", "similar-to: {value: red hen, min: 0.4}")).serve(embedding(scripted.WordCounts))
	testify.Contains(t, r.record().text("s/c"), "EVALS_EMBEDDING_MODEL")
	testify.Empty(t, r.server.Requests(), "not even the agent is paid")

	t.Setenv("EVALS_EMBEDDING_MODEL", "small")
	testify.Equal(t, "pass", r.record().outcomes()["s/c"])
	require.Len(t, r.server.Requests(), 2)
	testify.Equal(t, []string{"red hen", "red fox"}, r.server.Requests()[1].Inputs)
	testify.Contains(t, testenv.Read(t, r.dir)[r.recordings()[0]], `"cosine": 0.5`)

	r.edit("s.eval.yaml", "0.4", "0.6")
	testify.Contains(t, r.record().text("s/c"), "similarity 0.5")
	r.edit("s.eval.yaml", "0.6", "0.5")

	t.Setenv("EVALS_EMBEDDING_MODEL", "large")
	testify.Contains(t, r.replay().text("s/c"), "model is large, and was small")
	for _, name := range []string{"EVALS_EMBEDDING_MODEL", "EVALS_MODEL", "OPENAI_BASE_URL", "OPENAI_API_KEY"} {
		t.Setenv(name, "")
	}
	testify.Equal(t, "pass", r.replay().outcomes()["s/c"])
	r.edit("s.eval.yaml", "red hen", "red owl")
	testify.Contains(t, r.replay().text("s/c"), "the expected output changed")
	testify.Equal(t, "small", r.replay().get("s/c").Trials[0].Recorded.EmbeddingModel)
	testify.Len(t, r.server.Requests(), 2)
}

func TestSimilarToWaitsForFreeChecks(t *testing.T) {
	r := newRig(t, scored("a", "similar-to: {value: a, min: 1, model: m}, contains: b")).with(echo).serve(embedding(scripted.WordCounts))
	testify.Equal(t, "fail", r.live().outcomes()["s/c"])
	testify.Empty(t, r.server.Requests())
}

func TestBadEmbeddingsNeverPass(t *testing.T) {
	long := strings.Repeat("red fox ", 100)
	for want, script := range map[string]scripted.Script{
		"all zeros":       embedding(func(string) []float64 { return []float64{0, 0} }),
		"unequal lengths": embedding(func(text string) []float64 { return append(scripted.WordCounts(text), make([]float64, len(text))...) }),
		"to its end":      embedding(func(text string) []float64 { return scripted.WordCounts(text[:min(len(text), 500)]) }),
		"does not fit":    scripted.Sequence(scripted.Error(http.StatusBadRequest, "maximum context length is 8192 tokens")),
		"bad input":       scripted.Sequence(scripted.Error(http.StatusBadRequest, "bad input")),
		"/embeddings":     scripted.Sequence(scripted.Error(http.StatusNotFound, "no such route")),
		"0 embeddings":    scripted.Sequence(scripted.Text("a completion")),
		"list of numbers": scripted.Sequence(scripted.Reply{Body: `{"data": [{"embedding": [1]}, {"embedding": [null]}, {"embedding": [1]}]}`}),
	} {
		got := newRig(t, scored(long, "not-similar-to: {value: hen, min: 0.9, model: m}")).with(echo).serve(script).live()
		testify.Contains(t, got.outcomes()["s/c"], "error", want)
		testify.Contains(t, got.text("s/c"), want)
	}
	whole := newRig(t, scored(long, "similar-to: {value: red fox, min: 1, model: m}")).with(echo).serve(embedding(scripted.WordCounts))
	testify.Equal(t, "pass", whole.live().outcomes()["s/c"])

	whole.write(scored(`'{"a": " "}'`, "not-json-path: {path: a, similar-to: {value: hen, min: 0.9, model: m}}"))
	testify.Contains(t, whole.live().text("s/c"), "an empty reply")
}

func TestCaseThatOnlyMeasures(t *testing.T) {
	got := newRig(t, scored("a", "rouge-1: {value: b, metric: overlap}")).with(echo).live()
	testify.NotEqual(t, "pass", got.outcomes()["s/c"])
	testify.Contains(t, got.text("s/c"), "nothing to check")
}

type paidTone struct{ calls *int }

func (paidTone) String() string { return "tone" }
func (paidTone) Paid() bool     { return true }

func (p paidTone) Match(context.Context, assert.Output) (assert.Result, error) {
	*p.calls++
	return assert.Result{Metric: "rudeness"}, nil
}

func TestHostScoreIsRecordedWithoutItsThreshold(t *testing.T) {
	calls := 0
	r := newRig(t, scored("a", "score: {x-tone: kind, max: 0.2}")).with(echo)
	r.project.Matchers = map[string]func(string) (assert.Matcher, error){"x-tone": func(string) (assert.Matcher, error) { return paidTone{&calls}, nil }}
	testify.Equal(t, "pass", r.record().outcomes()["s/c"])
	r.edit("s.eval.yaml", "max", "min")
	testify.Contains(t, r.replay().text("s/c"), "rudeness 0")
	testify.Equal(t, 1, calls)
}

func TestAMeanGoesByItsWeights(t *testing.T) {
	r := newRig(t, scored("red fox", "mean: {min: 0.6, of: [{contains: red, weight: 2}, contains: hen]}")).with(echo)
	testify.Equal(t, "pass", r.live().outcomes()["s/c"])
	r.edit("s.eval.yaml", "weight: 2", "weight: 1")
	testify.Contains(t, r.live().text("s/c"), "score 0.5")
}
