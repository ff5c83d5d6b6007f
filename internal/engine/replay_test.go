package engine_test

import (
	"context"
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	check "github.com/evals/evals/assert"
	"github.com/evals/evals/evaltest/agent"
	"github.com/evals/evals/internal/project/config"
	"github.com/evals/evals/internal/testutil/scripted"
	"github.com/evals/evals/internal/testutil/testenv"
)

func TestMaskingAKeyNeverTurnsAFailureIntoAPass(t *testing.T) {
	t.Run("in an answer to the host", func(t *testing.T) {
		r := newRig(t, eval("not-contains: sk-")).serve(scripted.Sequence(scripted.Text("It is " + scripted.Key)))
		r.with(app(r.server.URL, "Be brief.", true))
		assert.Equal(t, fail, r.record().outcomes())
		assert.Contains(t, r.replay().text("e/c"), "a check failed on work that held a key")

		r.serve(obliging).with(app(r.server.URL, "Keep secrets.", true))
		assert.Equal(t, pass, r.record().outcomes())
		assert.Equal(t, pass, r.replay().outcomes())
	})
	t.Run("with a check that is added later", func(t *testing.T) {
		r := newRig(t, eval("contains: It is")).serve(func(scripted.Request) scripted.Reply { return scripted.Text("It is " + scripted.Key) })
		for _, subject := range []agent.Agent{agent.OpenAI(), app(r.server.URL, "Be brief.", true)} {
			r.write(eval("contains: It is"))
			assert.Equal(t, pass, r.with(subject).record().outcomes())
			assert.Equal(t, pass, r.replay().outcomes())
			r.write(eval("contains: It is", "not-contains: sk-"))
			assert.Equal(t, "an answer held a key, which a new check could not see, and the eval file changed", r.replay().why("e/c"))
			assert.Equal(t, fail, r.record().outcomes())
			assert.Equal(t, fail, r.replay().outcomes())
		}
	})
	t.Run("in a file", func(t *testing.T) {
		r := newRig(t, eval("not-run: grep -q sk- key.txt")).with(agent.Paid(agent.Command("sh", "-c", "echo $OPENAI_API_KEY >key.txt"))).serve(obliging)
		assert.Equal(t, fail, r.record().outcomes())
		assert.Equal(t, fail, r.replay().outcomes())
	})
}

func TestAPaidAgentsOwnFolderIsNotTakenForAnEmptyOne(t *testing.T) {
	own := testenv.Dir(t, files{"junk.txt": "junk\n"})
	r := newRig(t, eval("judge: is tidy")).serve(obliging).with(agent.Paid(agent.Func(func(context.Context, agent.Task) (check.Output, error) {
		return check.Output{Reply: "done", Dir: own, Changes: []check.Change{{Path: "junk.txt", Kind: check.Created, Diff: "+junk\n"}}}, nil
	})))
	assert.Equal(t, pass, r.record().outcomes())
	assert.Equal(t, pass, r.replay().outcomes(), "the judge's material is as it was")

	r.write(eval("not-file: junk.txt"))
	assert.Equal(t, fail, r.live().outcomes())
	assert.Equal(t, "the check's verdict was not recorded", r.replay().why("e/c"))
	assert.Equal(t, fail, r.record().outcomes(), "the agent runs again, for its folder")
	assert.Equal(t, fail, r.replay().outcomes())
}

func TestAFileThatNamesItsWorkspaceReplaysInAnother(t *testing.T) {
	writer := agent.Command("sh", "-c", `echo x >"$(printf 'caf\351')"; echo x >a; ln -s "$PWD/a" link; echo "test -f $PWD/link && test -z \"\$WORKSPACE\"" >test.sh`)
	for name, a := range map[string]agent.Agent{"paid": agent.Paid(writer), "free": writer} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, eval("run: sh test.sh", "judge: is tidy")).with(a).serve(obliging)
			assert.Equal(t, pass, r.record().outcomes())
			assert.NotContains(t, testenv.Read(t, r.dir)[r.recordings()[0]], os.TempDir())
			assert.Equal(t, pass, r.replay().outcomes())
		})
	}
}

func TestARunOfUnderAMillisecondReplaysAsTimed(t *testing.T) {
	r := newRig(t, eval("max-duration: 1m")).with(agent.Paid(echo))
	r.record()
	assert.Equal(t, pass, r.replay().outcomes())
}

func TestAPaidProgramDependsOnItsArguments(t *testing.T) {
	bot := func(args ...string) agent.Agent {
		return agent.Paid(agent.Command("sh", append([]string{"-c", "echo hello", "bot"}, args...)...))
	}
	r := newRig(t, eval("contains: hello"))
	r.with(bot("--model", "small", "--api-key", "one", "TOKEN=one", "/home/ada/bot.py", "--log=/home/ada/log", "http://localhost:1/v1")).record()

	r.with(bot("--model", "small", "--api-key", "", "TOKEN=", "/ci/work/bot.py", "--log=/ci/log", "http://localhost:2/v1"))
	assert.Equal(t, pass, r.replay().outcomes(), "keys, folders and addresses do not count")
	r.with(bot("--model", "large", "--api-key", "", "TOKEN=", "/ci/work/bot.py", "--log=/ci/log", "http://localhost:2/v1"))
	assert.Equal(t, "the agent's setting command line changed", r.replay().why("e/c"))
}

func TestAFlowDependsOnItsRegisteredAgentsAndItsJudge(t *testing.T) {
	r := newRig(t, files{
		"evals/e.md": "---\nflow: f\n---\n## c\ntask: hello\nexpect:\n  - contains: hello\n",
		"flows/f.md": "1. [[writer]] - Write.\n   verify: judge: is polite\n", "agents/other/agent.md": "Idle.",
	}).serve(obliging)
	writer := func(opts ...agent.Option) { r.options.Named = map[string]agent.Agent{"writer": agent.OpenAI(opts...)} }
	writer(agent.Model("small"))
	require.Equal(t, pass, r.record().outcomes())
	assert.Equal(t, pass, r.replay().outcomes())

	writer(agent.Model("large"), agent.Temperature(1))
	assert.Equal(t, "the agent's setting Model of writer changed; the agent's setting Temperature of writer is new", r.replay().why("e/c"))

	writer(agent.Model("small"))
	r.configure = func(c *config.Config) { c.JudgeModel = "other" }
	assert.Equal(t, "the model that judges the flow's steps is other, and was scripted", r.replay().why("e/c"))
	r.configure = func(c *config.Config) { c.Model = "" }
	assert.Equal(t, pass, r.replay().outcomes())
}

func TestAComparisonThatIsNotRecordedIsStale(t *testing.T) {
	r := recordedSkills(t)
	r.configure = func(c *config.Config) { c.Compare = true }
	assert.Equal(t, "trial 1 without the skill was not recorded", r.replay().why("pdf/content/c"))
	r.record()
	assert.False(t, r.replay().Failed())
}

// twoCalls is a host that asks twice, and gives up on an answer that says "junk".
func twoCalls(url string) agent.Agent {
	return agent.Func(func(ctx context.Context, task agent.Task) (out check.Output, err error) {
		for _, system := range []string{"Draft.", "Edit."} {
			if out, _ = app(url, system, true).Run(ctx, task); strings.Contains(out.Reply, "junk") {
				return out, errors.New("cannot use the answer")
			}
		}
		return out, nil
	})
}

func TestAHostPaysOnlyForTheCallThatFailed(t *testing.T) {
	r := newRig(t, eval("contains: hello")).serve(scripted.Sequence(scripted.Text("one"), scripted.Error(503, "scripted outage"), scripted.Text("two")))
	r.with(twoCalls(r.server.URL))
	assert.Equal(t, map[string]string{"e/c": "error"}, r.record().outcomes())
	assert.Equal(t, map[string]string{"e/c": "error stale"}, r.replay().outcomes())
	assert.Equal(t, pass, r.record().outcomes())
	assert.Equal(t, [2]int{1, 0}, r.paid())
}

func TestAnAnswerThatTheHostRejectsTwiceIsAskedForAgain(t *testing.T) {
	junk, fine := scripted.Text("junk"), scripted.Text("fine")
	r := newRig(t, eval("contains: hello")).serve(scripted.Sequence(fine, junk, fine, fine, junk))
	r.with(twoCalls(r.server.URL))
	assert.Equal(t, "could not evaluate: cannot use the answer", r.record().get("e/c").Summary)

	require.Equal(t, pass, r.record().outcomes())
	assert.Equal(t, [2]int{1, 0}, r.paid(), "the first answer was kept")
	assert.True(t, r.run(t.Context(), true, config.RecordAll).Failed())
	assert.Equal(t, pass, r.replay().outcomes(), "nothing is replaced by less")
}
