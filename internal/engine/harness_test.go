package engine_test

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/evals/evals/evaltest/agent"
	"github.com/evals/evals/internal/engine"
	"github.com/evals/evals/internal/project"
	"github.com/evals/evals/internal/project/config"
	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/testutil/scripted"
	"github.com/evals/evals/internal/testutil/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

type files = testenv.Files

// A rig is a folder of evals, and how to run it.
type rig struct {
	t         *testing.T
	dir       string
	options   engine.Options
	project   project.Options
	configure func(*config.Config)
	server    *scripted.Server
	seen      int // the server's requests before the last run
}

func newRig(t *testing.T, content files) *rig { return &rig{t: t, dir: testenv.Dir(t, content)} }

func (r *rig) with(a agent.Agent) *rig {
	r.options.Agent = a
	return r
}

// serve points the default agent and judge at a scripted endpoint.
func (r *rig) serve(script scripted.Script) *rig {
	r.server = scripted.Start(r.t, script)
	r.server.Setenv(r.t)
	return r
}

func (r *rig) write(content files) { testenv.Write(r.t, r.dir, content) }

// edit replaces text that must be in the file.
func (r *rig) edit(name, from, to string) {
	r.t.Helper()
	text := testenv.Read(r.t, r.dir)[name]
	require.Contains(r.t, text, from)
	r.write(files{name: strings.ReplaceAll(text, from, to)})
}

func (r *rig) replay() results { return r.run(r.t.Context(), false, config.RecordNothing) }
func (r *rig) live() results   { return r.run(r.t.Context(), true, config.RecordNothing) }
func (r *rig) record() results { return r.run(r.t.Context(), true, config.RecordMissing) }

func (r *rig) run(ctx context.Context, live bool, record config.Record) results {
	r.t.Helper()
	r.project.Configure = func(c *config.Config) {
		if c.Record = record; r.configure != nil {
			r.configure(c)
		}
	}
	p, err := project.Open(r.dir, r.project)
	require.NoError(r.t, err)
	require.NoError(r.t, p.ConfigErr)
	p.Live = live
	e := engine.New(p, r.options)
	if r.server != nil {
		r.seen = len(r.server.Requests())
	}
	return results{e.Run(tape.WithBudget(tape.WithLive(ctx, live), &tape.Budget{}), engine.Silent), r.t}
}

// requests returns what the last run sent to the agent's model, and to the judge's.
func (r *rig) requests() (agent, judge []scripted.Request) {
	for _, req := range r.server.Requests()[r.seen:] {
		if req.IsJudge() {
			judge = append(judge, req)
		} else {
			agent = append(agent, req)
		}
	}
	return agent, judge
}

// paid counts the last run's requests: the agent's, then the judge's.
func (r *rig) paid() [2]int {
	agent, judge := r.requests()
	return [2]int{len(agent), len(judge)}
}

func (r *rig) recordings() []string {
	var names []string
	for name := range testenv.Read(r.t, r.dir) {
		if filepath.Base(filepath.Dir(name)) == ".recordings" {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

type results struct {
	*result.Run
	t *testing.T
}

// outcomes maps each id to its outcome, and its cause if it has one. Budgets
// that pass are left out.
func (r results) outcomes() map[string]string {
	outcomes := map[string]string{}
	for _, c := range r.Cases {
		if c.Stage != result.Budget || c.Outcome != result.Pass {
			outcomes[c.ID] = strings.TrimSpace(string(c.Outcome) + " " + string(c.Cause))
		}
	}
	return outcomes
}

func (r results) get(id string) *result.Case {
	r.t.Helper()
	i := slices.IndexFunc(r.Cases, func(c *result.Case) bool { return c.ID == id })
	require.GreaterOrEqual(r.t, i, 0, "no case %s among %v", id, r.outcomes())
	return r.Cases[i]
}

func (r results) text(id string) string {
	r.t.Helper()
	return r.get(id).Describe(func(file string) string { return file })
}

var echo = agent.Text(func(_ context.Context, prompt string) (string, error) { return prompt, nil })

// obliging echoes the prompt as an agent. As a judge it passes every criterion
// that does not say "impossible".
func obliging(req scripted.Request) scripted.Reply {
	if req.IsJudge() {
		return req.Verdicts(func(criterion string) bool { return !strings.Contains(criterion, "impossible") })
	}
	return scripted.Text(req.Prompt())
}

// using makes the calls one after another, and then replies with what they returned.
func using(calls ...scripted.Call) scripted.Script {
	return func(req scripted.Request) scripted.Reply {
		done := req.Results()
		switch {
		case req.IsJudge():
			return obliging(req)
		case len(done) < len(calls):
			return scripted.Calls(calls[len(done)])
		}
		return scripted.Text("done: " + strings.Join(done, "\n"))
	}
}

func skillFile(name, description, extra string) string {
	return "---\nname: " + name + "\ndescription: " + description + "\n" + extra + "---\nThe body of " + name + ".\n"
}
