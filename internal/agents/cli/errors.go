package cli

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/evals/evals/internal/model/chat"
	"github.com/evals/evals/internal/sys/proc"
	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/text/plain"
)

// excerptLimit is the most of a CLI's own words that an error repeats.
const excerptLimit = 2000

var (
	errBadKey      = fmt.Errorf("the endpoint refused the key%.0w", tape.ErrUnusable)
	errRateLimited = errors.New("the endpoint's rate limit is reached")
	errHidden      = errors.New("its sandbox lacked its own program")
)

// turnError returns why a turn cannot be graded, or nil. The exit code alone says
// little: a trigger hit can exit 1, and a refused tool call exits 0.
func (s *session) turnError(t *turn, result proc.Result) error {
	name := s.cli.Name
	switch {
	case t.badKey:
		return fmt.Errorf("%s: %w; check %s: %s", name, errBadKey, s.credentials.source, s.excerpt(t.failure))
	case t.rateLimited:
		return fmt.Errorf("%s: %w; lower EVALS_CONCURRENCY: %s", name, errRateLimited, s.excerpt(t.failure))
	case t.behind != "":
		return fmt.Errorf("%s: %w; set program in the settings (in Go, agent.Program) to that path: %s", name, errHidden, s.excerpt(t.behind))
	case t.overstepped():
		return fmt.Errorf("%s called the tool %s, and a judge may use none", name, s.excerpt(t.calls[0].Name))
	case t.unusable:
		return fmt.Errorf("%s failed: %s%.0w", name, s.excerpt(t.failure), tape.ErrUnusable)
	case t.incomplete != "":
		return fmt.Errorf("%s failed: %w: %s", name, chat.ErrIncomplete, s.excerpt(t.incomplete))
	case t.failure != "":
		return fmt.Errorf("%s failed: %s", name, s.excerpt(t.failure))
	case s.task.TriggerOnly && t.ended && t.silent():
		return fmt.Errorf("%s gave an empty reply, so it cannot be told whether it would load a skill", name)
	case t.decided, t.atLimit && s.task.TriggerOnly:
		return nil
	case t.atLimit && s.config.MaxTurns <= 0 && s.task.Generation.MaxTurns > 0:
		return fmt.Errorf("%s reached the case's limit of %s before it finished", name, plain.Count(s.task.Generation.MaxTurns, "turn"))
	case t.atLimit:
		return fmt.Errorf("%s reached its limit of turns before it finished; raise maxTurns in the settings (in Go, agent.MaxTurns)", name)
	case !t.ended:
		return fmt.Errorf("%s ended (%s) with no final event%s", name, exit(result), s.stderr(result))
	case result.ExitCode != 0:
		return fmt.Errorf("%s answered, then failed (%s)%s", name, exit(result), s.stderr(result))
	}
	return nil
}

// lasting reports whether an HTTP status is about the account or the model, and not one request.
func lasting(status int) bool {
	return status == http.StatusPaymentRequired || status == http.StatusForbidden || status == http.StatusNotFound
}

func exit(result proc.Result) string {
	if result.ExitCode < 0 {
		return "killed by a signal"
	}
	return fmt.Sprintf("exit code %d", result.ExitCode)
}

// excerpt masks before it cuts, so that no half of a key is left.
func (s *session) excerpt(message string) string {
	return plain.Quote(s.sanitize(message), excerptLimit)
}

// stderr returns the end of the process's stderr, where the cause usually is.
func (s *session) stderr(result proc.Result) string {
	text := strings.TrimSpace(s.sanitize(result.Stderr))
	if text == "" {
		return " and wrote nothing to stderr"
	}
	if extra := len(text) - excerptLimit; extra > 0 {
		text = "..." + text[len(plain.Cut(text, extra)):]
	}
	return "; stderr:\n" + plain.Block(text, "    ")
}
