package agent

import (
	"errors"
	"strings"
	"time"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/result/stored"
)

// SaveRun writes what an agent did in your application to the JSON file at path,
// so that "evals promote" can make a case of it. agentName is what eval files
// call the agent in "agent:"; leave it empty for the one given to WithAgent.
//
// The values of environment variables that are named like keys are masked.
// Everything else that the user and the agent wrote is saved as it is.
func SaveRun(path, agentName string, out assert.Output) error {
	if strings.TrimSpace(out.Prompt) == "" {
		return errors.New("agent.SaveRun: the output has no Prompt, which is the task that a case needs")
	}
	ungraded := result.Ending{Outcome: result.Skip, Summary: "saved by an application, and not graded"}
	return stored.Write(path, result.Run{
		Version: result.Version, Dir: ".", Started: time.Now().UTC().Add(-out.Duration), Seconds: out.Duration.Seconds(), Live: true, AdHoc: true,
		Cases: []*result.Case{{
			ID: "task", Group: agentName, Ending: ungraded, Subject: &result.Subject{Agent: agentName}, Seconds: out.Duration.Seconds(),
			Trials: []result.Trial{{Ending: ungraded, Agent: "host", Transcript: result.NewTranscript(out)}},
		}},
	})
}
