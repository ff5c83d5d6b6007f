package engine

import (
	"errors"
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/evals/evals/internal/project"
	"github.com/evals/evals/internal/recording"
	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/sys/interrupt"
	"github.com/evals/evals/internal/sys/tempdir"
	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/tape/httptape"
	"github.com/evals/evals/internal/text/secret"
)

const (
	couldNot = "could not evaluate: "
)

var errNoShell = errors.New("a check runs a command, and the shell is not allowed (evaltest.WithShell, or shell: true in the settings)")

var errOwnFolder = errors.New("a check looks in the agent's own folder, which a recording cannot rebuild; run it live, or have the agent work in Task.Workspace")

func skipped(cause result.Cause, reason string) result.Ending {
	return result.Ending{Outcome: result.Skip, Cause: cause, Summary: reason}
}

func staleEnding(change error) result.Ending {
	end := skipped(result.Stale, "the recording is stale: "+change.Error())
	end.Changed = change.Error()
	return end
}

// endingFor classifies what stopped a trial or a check. A stale recording is a
// skip here; the settings decide whether it stays one.
func endingFor(err error) result.Ending {
	var stale *recording.Stale
	var mismatch *httptape.Mismatch
	switch {
	case errors.As(err, &stale):
		return staleEnding(stale)
	case errors.As(err, &mismatch):
		end := staleEnding(mismatch)
		end.Detail = mismatch.Diff
		return end
	case errors.Is(err, tape.ErrShort):
		return skipped(result.NoModel, "it needs a model, which -short rules out, and has no recording")
	case errors.Is(err, tape.ErrClosed):
		return skipped(result.NoModel, "it needs a model, and has no recording")
	case errors.Is(err, errOwnFolder):
		return skipped(result.NoModel, err.Error())
	case errors.Is(err, project.ErrInGo), errors.Is(err, errNoShell):
		return skipped(result.NotRunnable, err.Error())
	}
	summary, detail, _ := strings.Cut(strings.TrimSpace(secret.Mask(err.Error())), "\n")
	end := result.Ending{Outcome: result.Error, Summary: couldNot + summary, Detail: detail}
	switch {
	case errors.Is(err, tape.ErrBudget):
		end.Cause = result.OverBudget
	case errors.Is(err, interrupt.ErrInterrupted):
		end.Cause = result.Interrupted
	case tempdir.Unusable(err):
		end.Summary += "; TMPDIR names another temporary folder"
	}
	return end
}

// shielded calls a host's code, and returns a panic in it as an error.
func shielded[T any](who string, call func() (T, error)) (value T, err error) {
	defer func() {
		if thrown := recover(); thrown != nil {
			err = fmt.Errorf("%s panicked: %v\n%s", who, thrown, hostFrames(debug.Stack()))
		}
	}()
	return call()
}

// hostFrames cuts a stack down to the frames between the panic and this package.
func hostFrames(stack []byte) string {
	_, frames, _ := strings.Cut(string(stack), "\npanic(")
	frames, _, _ = strings.Cut(frames, "\ngithub.com/evals/evals/internal/engine.")
	if lines := strings.SplitN(frames, "\n", 3); len(lines) == 3 {
		return lines[2]
	}
	return ""
}
