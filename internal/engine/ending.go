package engine

import (
	"errors"
	"strings"

	"github.com/evals/evals/internal/agents"
	"github.com/evals/evals/internal/project"
	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/sys/interrupt"
	"github.com/evals/evals/internal/sys/tempdir"
	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/text/secret"
)

const couldNot = "could not evaluate: "

const shellIsOff = "the shell is not allowed (EVALS_SHELL=1, or shell: true in the settings)"

func skipped(cause result.Cause, reason string) result.Ending {
	return result.Ending{Outcome: result.Skip, Cause: cause, Summary: reason}
}

// endingFor classifies what stopped a trial or a check. A stale recording is a
// skip here; the settings decide whether it stays one.
func endingFor(err error) result.Ending {
	var stale *tape.Stale
	switch {
	case errors.As(err, &stale):
		end := skipped(result.Stale, stale.Error())
		end.Changed, end.Detail = stale.Cause(), stale.Detail
		return end
	case errors.Is(err, tape.ErrShort):
		return skipped(result.NoModel, "it needs a model, which -short rules out, and has no recording")
	case errors.Is(err, tape.ErrClosed):
		return skipped(result.NoModel, "it needs a model, and has no recording")
	case errors.Is(err, agents.ErrOwnFolder):
		return skipped(result.NoModel, err.Error())
	case errors.Is(err, project.ErrInGo):
		return skipped(result.NotRunnable, err.Error())
	}
	summary, detail, _ := strings.Cut(strings.TrimSpace(secret.Mask(err.Error())), "\n")
	end := result.Ending{Outcome: result.Error, Summary: couldNot + summary, Detail: detail}
	switch {
	case errors.Is(err, tape.ErrBudget):
		end.Cause = result.OverBudget
	case errors.Is(err, tape.ErrSetup):
		end.Cause = result.Setup
	case errors.Is(err, interrupt.ErrInterrupted):
		end.Cause = result.Interrupted
	case tempdir.Unusable(err):
		end.Summary += "; TMPDIR names another temporary folder"
	}
	return end
}
