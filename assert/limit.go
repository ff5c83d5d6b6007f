package assert

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/text/excerpt"
	"github.com/evals/evals/internal/text/plain"
)

// MaxTokens wants at most n tokens used, input and output together. It is an
// error if the agent reported none.
func MaxTokens(n int) Matcher {
	return &check{wanted: fmt.Sprint("max-tokens ", n), invalid: positive(n), match: func(_ context.Context, out Output) (Result, error) {
		used := out.Usage
		if err := counts(used); err != nil && used.Tokens() <= n {
			return Result{}, err
		}
		found := fmt.Sprintf("%s (%d in, %d out)", plain.Count(used.Tokens(), "token"), used.InputTokens, used.OutputTokens)
		return Result{Pass: used.Tokens() <= n, Found: found}, nil
	}}
}

// MaxCost wants the agent's calls to have cost at most that many dollars, as
// they reported or else by the prices in the settings. It is an error if a
// model has no price.
func MaxCost(dollars float64) Matcher {
	return &check{wanted: fmt.Sprintf("max-cost $%g", dollars), invalid: positive(dollars), match: func(_ context.Context, out Output) (Result, error) {
		const rounding = 1 + 1e-9
		used := out.Usage
		result := Result{Pass: used.Cost <= dollars*rounding, Found: fmt.Sprintf("$%.6g", used.Cost)}
		switch {
		case !result.Pass:
			return result, nil
		case used.Unpriced:
			return Result{}, errors.New("one of the models that the agent called has no price; add it to prices in .evals/config.yml")
		case used.Cost > 0 && used.Uncounted == 0:
			return result, nil
		case used.Tokens() > 0 && used.Cost == 0 && !used.Free:
			return Result{}, fmt.Errorf("a model that the agent called has no price; add it (the first is %s) to prices in .evals/config.yml", excerpt.Quote(out.Model))
		}
		return result, counts(used)
	}}
}

// counts says why used is not all that was used, if it is not.
func counts(used Usage) error {
	switch {
	case used.Uncounted > 0:
		return fmt.Errorf("%s reported no tokens; in a stream, ask for them with stream_options.include_usage", plain.Count(used.Uncounted, "call"))
	case used.Tokens() == 0:
		return errors.New("the agent reported no token usage")
	}
	return nil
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

func positive[N int | float64 | time.Duration](limit N) error {
	if above := limit > 0; !above { // nor is NaN
		return errors.New("the limit must be above zero")
	}
	return nil
}
