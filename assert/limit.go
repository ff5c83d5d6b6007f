package assert

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/text/plain"
)

// MaxTokens wants at most n tokens used, input and output together. It is an
// error if the agent reported none.
func MaxTokens(n int) Matcher {
	return &check{wanted: fmt.Sprint("max-tokens ", n), invalid: positive(n), match: func(_ context.Context, out Output) (Result, error) {
		used := out.Usage
		if used.Tokens() == 0 {
			return Result{}, errors.New("the agent reported no token usage")
		}
		found := fmt.Sprintf("%s (%d in, %d out)", plain.Count(used.Tokens(), "token"), used.InputTokens, used.OutputTokens)
		return Result{Pass: used.Tokens() <= n, Found: found}, nil
	}}
}

// MaxToolCalls wants at most n tool calls.
func MaxToolCalls(n int) Matcher {
	var invalid error
	if n < 0 {
		invalid = errors.New("the limit is negative")
	}
	return onActions(fmt.Sprint("max-tool-calls ", n), invalid, func(out Output) Result {
		return Result{Pass: len(out.ToolCalls) <= n, Found: counted("tool call", toolNames(out))}
	})
}

// MaxDuration wants the agent to have taken at most d. It is an error if the
// run was not timed.
func MaxDuration(d time.Duration) Matcher {
	return &check{wanted: "max-duration " + d.String(), invalid: positive(d), match: func(ctx context.Context, out Output) (Result, error) {
		tape.Timed(ctx)
		if out.Duration == 0 {
			return Result{}, errors.New("the run was not timed (Output.Duration is zero)")
		}
		return Result{Pass: out.Duration <= d, Found: out.Duration.String()}, nil
	}}
}

func positive[N int | time.Duration](limit N) error {
	if limit <= 0 {
		return errors.New("the limit must be above zero")
	}
	return nil
}
