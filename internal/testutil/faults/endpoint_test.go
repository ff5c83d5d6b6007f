//go:build unix

package faults

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/evals/evals/internal/engine"
	"github.com/evals/evals/internal/project/config"
	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/testutil/scripted"
	"github.com/evals/evals/internal/testutil/testenv"
)

const passingVerdict = `{"c1":{"evidence":"","reason":"scripted","pass":true}}`

var (
	outages = []scripted.Reply{scripted.Error(http.StatusTooManyRequests, "scripted limit"), scripted.Error(http.StatusInternalServerError, "scripted outage")}
	// Each would make a case pass if what arrived of it were believed.
	breaks = []scripted.Reply{
		{Reset: true},
		{Text: "right" + strings.Repeat(" ", 999), Torn: true},
		{Body: `{"choices":[{"message":{"content":"right"},"finish_reason":"st`},
	}
	malformed = []scripted.Reply{
		{},
		{Text: "Yes, it passes."},
		{Text: `{"pass":true}`},
		{Text: `{"c1":{"evidence":"","reason":"scripted","pass":"true"}}`},
		{Text: `{"c1":{"evidence":"","reason":"scripted","pass":false,"pass":true}}`},
		{Text: `{"c1":{"evidence":"words that nobody said","reason":"scripted","pass":true}}`},
		{Text: passingVerdict[:len(passingVerdict)-1]},
		{Text: passingVerdict + passingVerdict},
		{Text: passingVerdict, Finish: "length"},
		{Text: passingVerdict, Refusal: "scripted refusal"},
	}
)

// A fate is all that will happen to one case, so its outcome is known beforehand.
type fate struct {
	agent, judge []scripted.Reply // in order; the last repeats
	stalls       bool
	want         result.Outcome
}

func pick[T any](rng *rand.Rand, from ...T) T { return from[rng.IntN(len(from))] }

// newFate draws a fate. ownCode is set for app, which retries nothing.
func newFate(rng *rand.Rand, ownCode bool) *fate {
	f := &fate{want: result.Pass}
	right, approved := rng.IntN(8) > 0, rng.IntN(8) > 0
	f.agent = f.call(rng, !ownCode, scripted.Text(map[bool]string{true: "right", false: "wrong"}[right]))
	if f.want == result.Pass && !right {
		f.want = result.Fail
	}
	if f.want != result.Pass {
		return f
	}
	answers := []scripted.Reply{scripted.Text(strings.Replace(passingVerdict, "true", fmt.Sprint(approved), 1))}
	for range pick(rng, 0, 0, 0, 0, 1, 2) {
		answers = append([]scripted.Reply{pick(rng, malformed...)}, answers...)
	}
	switch f.judge = f.call(rng, true, answers...); {
	case f.want == result.Error, len(answers) > 2: // the judge is asked again only once
		f.want = result.Error
	case !approved:
		f.want = result.Fail
	}
	return f
}

// call puts faults before a call's answers, or in their place.
func (f *fate) call(rng *rand.Rand, retried bool, answers ...scripted.Reply) []scripted.Reply {
	var faults []scripted.Reply
	for range pick(rng, 0, 0, 0, 1, 3) {
		faults = append(faults, pick(rng, outages...))
	}
	if rng.IntN(8) == 0 {
		faults = append(faults, pick(rng, breaks...))
	}
	switch lot := rng.IntN(40); {
	case lot == 0:
		f.stalls, answers = true, []scripted.Reply{scripted.Stall()}
	case lot == 1:
		f.stalls, answers = true, []scripted.Reply{pick(rng, breaks...)}
	case lot < 4:
		answers = []scripted.Reply{pick(rng, outages...)}
	case retried || len(faults) == 0:
		return append(faults, answers...)
	}
	f.want = result.Error
	return append(faults, answers...)
}

// fates are by the prompts of their cases.
type fates map[string]*fate

func (all fates) script(t *testing.T) scripted.Script {
	prompt := regexp.MustCompile(`case-\d+`)
	var mu sync.Mutex
	return func(req scripted.Request) (reply scripted.Reply) {
		mu.Lock()
		defer mu.Unlock()
		name := prompt.FindString(req.Body)
		replies := &all[name].agent
		if req.IsJudge() {
			replies = &all[name].judge
		}
		if !assert.NotEmpty(t, *replies, "the judge was paid for %s, which had not passed its free checks", name) {
			return req.PassAll()
		}
		if reply = (*replies)[0]; len(*replies) > 1 {
			*replies = (*replies)[1:]
		}
		return reply
	}
}

func TestAFailingEndpointNeverMakesAPass(t *testing.T) {
	testenv.Slow(t)
	const cases = 1000
	rng := rand.New(rand.NewPCG(1, 2))
	all, ids := fates{}, map[string]string{}
	files := testenv.Files{"evals/app.eval.yaml": "agent: app\ncases:\n", "evals/model.eval.yaml": "cases:\n"}
	for i := range cases {
		name, suite, extra := fmt.Sprint("case-", i), pick(rng, "app", "model", "model", "model"), ""
		all[name], ids[name] = newFate(rng, suite == "app"), suite+"/"+name
		if i%25 == 0 { // a folder to remove, and a process to end
			extra = `, {run: "sleep 600 >/dev/null 2>&1 &"}`
		}
		files["evals/"+suite+".eval.yaml"] += fmt.Sprintf("  - {name: %s, task: %[1]s, timeout: %s, expect: [{not-contains: wrong}, {judge: is right}%s]}\n",
			name, map[bool]string{true: "300ms", false: "2m"}[all[name].stalls], extra)
	}
	dir, temp := testenv.Dir(t, files), t.TempDir()
	t.Setenv("TMPDIR", temp)
	before := goleak.IgnoreCurrent()
	server := scripted.Start(t, all.script(t))
	server.Setenv(t)

	live := evaluate(t, dir, true, engine.Options{}, func(c *config.Config) { c.Concurrency, c.Record = 200, config.RecordMissing })
	server.Close()
	replayed := evaluate(t, dir, false, engine.Options{}, func(*config.Config) {})

	require.Len(t, live, cases)
	counts := map[result.Outcome]int{}
	for name, f := range all {
		got, again := live[ids[name]], replayed[ids[name]]
		counts[f.want]++
		assert.Equal(t, f.want, got.Outcome, "%s: %s", name, got.Summary)
		if f.want == result.Error {
			assert.Contains(t, got.Summary, "could not evaluate", name)
			assert.Contains(t, []result.Outcome{result.Skip, result.Error}, again.Outcome, "%s, replayed", name)
		} else {
			assert.Equal(t, f.want, again.Outcome, "%s, replayed: %s", name, again.Summary)
		}
	}
	assert.Greater(t, min(counts[result.Pass], counts[result.Fail], counts[result.Error]), cases/10, "the seed should give plenty of each: %v", counts)

	goleak.VerifyNone(t, before)
	assertNoProcessIn(t, temp)
	left, err := os.ReadDir(temp)
	require.NoError(t, err)
	assert.Empty(t, slices.DeleteFunc(left, func(e os.DirEntry) bool { return filepath.Ext(e.Name()) == ".lock" }))
}
