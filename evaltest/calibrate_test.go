//go:build unix

package evaltest_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/evals/evals/internal/testutil/testenv"
)

const calibrateTests = `package support_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/evals/evals/evaltest"
	"github.com/evals/evals/judge"
)

// lookingFor is a scripted judge that passes a reply with word in it.
func lookingFor(word string) evaltest.Option {
	return evaltest.WithJudge(judge.Func(func(_ context.Context, req judge.Request) ([]judge.Verdict, error) {
		return []judge.Verdict{{Pass: strings.Contains(req.Output.Reply, word), Reason: "scripted"}}, nil
	}))
}

func TestMeasure(t *testing.T) {
	for _, f := range evaltest.Calibrate(t, "labels.jsonl", evaltest.WithVariant("keen", lookingFor("Hello")), evaltest.WithVariant("lax", lookingFor(""))) {
		fmt.Println(f.Variant, f.Agreement, *f.Kappa, len(f.Disagreements))
	}
}

func TestMet(t *testing.T)    { evaltest.Calibrate(t, "labels.jsonl", lookingFor(""), evaltest.WithMinPassRate(0.5)) }
func TestMissed(t *testing.T) { evaltest.Calibrate(t, "labels.jsonl", lookingFor(""), evaltest.WithMinPassRate(0.6)) }
func TestBroken(t *testing.T) { evaltest.Calibrate(t, "labels.jsonl", evaltest.WithJudge(judge.Func(nil))) }
func TestUnpaid(t *testing.T) { evaltest.Calibrate(t, "labels.jsonl") }
`

func TestCalibrate(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	h := newHost(t, testenv.Files{"evals_test.go": calibrateTests, "labels.jsonl": `{"prompt": "Hi", "reply": "Hello", "criterion": "greets", "pass": true}
{"id": "rude", "prompt": "Hi", "reply": "Go away", "criterion": "greets", "pass": false}
`})
	before := testenv.Read(t, h.root)
	out, _ := h.shell("go test -vet=off -v ./support")
	for _, want := range []string{
		"keen 1 1 0\nlax 0.5 0 1\n", `labels.jsonl:2: rude: labelled fail, judged pass, on "greets"`,
		"--- PASS: TestMeasure\n", "--- SKIP: TestMeasure/lax/labels/", "--- PASS: TestMet\n",
		"--- FAIL: TestMissed\n", "which is under the minimum of 60%", "--- FAIL: TestBroken\n",
		"--- SKIP: TestUnpaid/labels/", "graded 0 of 2 labels",
	} {
		assert.Contains(t, out, want)
	}
	assert.Equal(t, before, testenv.Read(t, h.root))
}
