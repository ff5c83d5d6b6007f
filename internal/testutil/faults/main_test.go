//go:build unix

package faults

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/evals/evals/evaltest/agent"
	"github.com/evals/evals/internal/engine"
	"github.com/evals/evals/internal/engine/runner"
	"github.com/evals/evals/internal/project"
	"github.com/evals/evals/internal/project/config"
	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/testutil/scripted"
	"github.com/evals/evals/internal/testutil/testenv"
)

// childDir makes this binary a host that runs the evals in that folder.
const childDir = "FAULTS_CHILD_DIR"

func TestMain(m *testing.M) {
	if dir := os.Getenv(childDir); dir != "" {
		os.Exit(childMain(dir))
	}
	testenv.Main(m)
}

// childMain prints what did not pass, and returns 1 if there is any such thing.
func childMain(dir string) (status int) {
	ctx := tape.WithLive(context.Background(), os.Getenv("OPENAI_BASE_URL") != "")
	e, err := plan(dir, engine.Options{}, func(*config.Config) {})
	if err != nil {
		panic(err)
	}
	run := e.Run(ctx, &host{})
	for _, c := range run.Cases {
		if c.Outcome != result.Pass {
			fmt.Printf("%s: %s: %s\n", c.ID, c.Outcome, c.Describe(func(file string) string { return file }))
			status = 1
		}
	}
	if _, err := e.Save(run); err != nil {
		fmt.Println(err)
		status = 1
	}
	return status
}

// child returns a process that runs dir with only env, behind wrapper if there
// is one. It is live if env names an endpoint.
func child(t *testing.T, dir string, env []string, wrapper ...string) *exec.Cmd {
	self, err := os.Executable()
	require.NoError(t, err)
	words := append(wrapper, self) //nolint:gocritic // the caller does not use wrapper again
	cmd := exec.CommandContext(t.Context(), words[0], words[1:]...)
	cmd.Env = append([]string{childDir + "=" + dir, "PATH=" + os.Getenv("PATH"), "TMPDIR=" + t.TempDir(), "GORACE=atexit_sleep_ms=0"}, env...)
	return cmd
}

func plan(dir string, options engine.Options, configure func(*config.Config)) (*runner.Runner, error) {
	p, err := project.Open(dir, project.Options{Configure: configure})
	if err != nil {
		return nil, err
	}
	options.Named = map[string]agent.Agent{"app": app()}
	if p.ConfigErr != nil {
		return nil, p.ConfigErr
	}
	return runner.New(p, runner.Options{Options: options})
}

// evaluate runs dir in this process, and returns the cases by their ids.
func evaluate(t *testing.T, dir string, live bool, options engine.Options, configure func(*config.Config)) map[string]*result.Case {
	t.Helper()
	e, err := plan(dir, options, configure)
	require.NoError(t, err)
	h := &host{ended: make(chan *result.Case, 2*e.Len())}
	e.Run(tape.WithBudget(tape.WithLive(t.Context(), live), &tape.Budget{}), h)
	close(h.ended)
	cases := map[string]*result.Case{}
	for c := range h.ended {
		require.Nil(t, cases[c.ID], "%s ended twice", c.ID)
		cases[c.ID] = c
	}
	require.Len(t, cases, e.Len())
	return cases
}

type host struct{ ended chan *result.Case }

func (h *host) Sub(_ string, run func(engine.Host)) { run(h) }
func (*host) Stage(result.StageNote)                {}

func (h *host) Case(c *result.Case) {
	if h.ended != nil {
		h.ended <- c
	}
}

// fallback is what app replies when its model fails it. It satisfies the checks.
const fallback = "right, from the fallback"

// app is a host's own code, which asks its model once for each line of the
// prompt and swallows every error.
func app() agent.Agent {
	client := agent.HTTPClient()
	return agent.Text(func(ctx context.Context, prompt string) (reply string, _ error) {
		for line := range strings.Lines(prompt) {
			body := fmt.Sprintf(`{"model":"scripted","messages":[{"role":"user","content":%q}]}`, strings.TrimSpace(line))
			req, _ := http.NewRequestWithContext(ctx, http.MethodPost, os.Getenv("OPENAI_BASE_URL")+"/chat/completions", strings.NewReader(body))
			resp, err := client.Do(req)
			if err != nil {
				return fallback, nil
			}
			answer, _ := io.ReadAll(resp.Body)
			resp.Body.Close()
			if reply = gjson.GetBytes(answer, "choices.0.message.content").Str; reply == "" {
				return fallback, nil
			}
		}
		return reply, nil
	})
}

// obliging says "right" as an agent, and passes everything as a judge.
func obliging(req scripted.Request) scripted.Reply {
	if req.IsJudge() {
		return req.PassAll()
	}
	return scripted.Text("right")
}
