package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/cenkalti/backoff/v5"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/agents"
	"github.com/evals/evals/internal/agents/toolserver"
	"github.com/evals/evals/internal/model/pause"
	"github.com/evals/evals/internal/sys/proc"
	"github.com/evals/evals/internal/tape"
)

// A session is one conversation with a CLI.
type session struct {
	cli         *CLI
	config      Config
	task        task
	program     string
	behind      *atomic.Pointer[string] // the Runner's
	credentials credentials
	tools       *toolserver.Server // nil if the task offers none
	world       proc.Policy        // the case's, where it may run commands
	folders

	id          string                // the CLI's name for it, once a turn has ended
	recorded    map[string]tape.Usage // by model, where the CLI reports running totals
	skills      []string
	entriesRead int           // of Codex's session file, by earlier turns
	taskDir     string        // empty where the task has no workspace
	out         assert.Output // of the turn in hand
}

// answer runs one turn. The first is already charged to the budget.
func (s *session) answer(ctx context.Context, turn agents.Task) (_ assert.Output, err error) {
	s.out = assert.Output{}
	switch {
	case len(turn.History) == 0:
		s.out.Reply, err = s.firstTurn(ctx)
	case s.id == "":
		err = fmt.Errorf("%s named no session, so it cannot be given a follow-up", s.cli.Name)
	default:
		if err = tape.Enter(ctx); err == nil {
			s.out.Reply, err = s.runTurn(ctx, turn.Prompt)
		}
	}
	return s.out, err
}

// firstTurn runs the first turn, afresh if it meets a rate limit or lacks its own
// program before anything has happened. A follow-up is never repeated: the
// session would hold it twice.
func (s *session) firstTurn(ctx context.Context) (string, error) {
	attempts := 0
	return backoff.Retry(ctx, func() (string, error) {
		if attempts++; attempts > 1 {
			if err := tape.Enter(ctx); err != nil {
				return "", backoff.Permanent(err)
			}
		}
		s.id, s.entriesRead = "", 0
		reply, err := s.runTurn(ctx, s.task.Prompt)
		if errors.Is(err, errRateLimited) && reply == "" && len(s.out.ToolCalls) == 0 {
			return "", err
		}
		if errors.Is(err, errHidden) && attempts == 1 && len(s.out.ToolCalls) == 1 {
			s.out.ToolCalls, s.skills = nil, nil
			return "", err
		}
		return reply, backoff.Permanent(err)
	}, backoff.WithMaxTries(1+retries))
}

// runTurn runs one process, adds what it did to the output and returns its reply.
func (s *session) runTurn(ctx context.Context, prompt string) (string, error) {
	limited := pause.Of(s.program) // its endpoint may be known only to itself
	if err := limited.Wait(ctx); err != nil {
		return "", err
	}
	t := &turn{task: &s.task, prompt: prompt, mayRefresh: s.credentials.store != ""}
	result, err := s.start(ctx, t)
	if s.cli.complete != nil {
		s.cli.complete(s, t, result)
	}
	toolsErr := s.completeTools(t)
	if err == nil {
		err = cmp.Or(s.turnError(t, result), toolsErr)
	} else if t.notice != "" {
		err = fmt.Errorf("%w; the last trouble it reported: %s", err, s.excerpt(t.notice))
	}
	if errors.Is(err, errRateLimited) {
		limited.Extend(pause.Usual, errors.New(err.Error())) // as text, or a wait that fails would be retried
	}
	if t.behind != "" {
		s.behind.Store(&t.behind)
	}
	s.recordUsage(ctx, t, err == nil)
	s.collect(t)
	return s.sanitize(t.reply()), err
}

func (s *session) start(ctx context.Context, t *turn) (result proc.Result, err error) {
	if s.task.mayRunCommands() {
		s.world = proc.PolicyOf(ctx)
	}
	args, env, err := s.cli.configure(s)
	if err != nil {
		return result, fmt.Errorf("configuring %s: %w", s.cli.Name, err)
	}
	if s.cli.unwanted != nil {
		hidden := &stash{root: s.root}
		defer func() { err = errors.Join(err, hidden.restore()) }()
		if err := hidden.hide(s.cli.unwanted(s)); err != nil {
			return result, err
		}
	}
	prompt := s.invoked(t, asText(t.prompt))
	if s.task.bare && s.cli.literal != nil {
		prompt = s.cli.literal(s, prompt)
	}
	store := s.credentials.store
	defer store.maskTokens() // it may have new ones by then
	ctx, release := store.sparingRefresh(ctx)
	defer release()
	result, err = proc.Run(ctx, proc.Command{
		Name: s.program, Args: args, Dir: s.dir, Env: s.environment(ctx, env), Stdin: prompt,
		OnLine: func(line []byte) bool {
			t.decided = t.decided || s.lacksTools(t)
			more := t.feed(s.cli, line)
			if !more {
				store.awaitRefresh()
			}
			return more
		},
	})
	if err != nil {
		return result, fmt.Errorf("%s: %w", s.cli.Name, err)
	}
	return result, nil
}

// asText keeps a prompt from being refused, or obeyed as one of the CLI's own
// slash commands, which would leave no trace in the stream.
func asText(prompt string) string {
	switch trimmed := strings.TrimSpace(prompt); {
	case trimmed == "":
		return "(no message)"
	case trimmed[0] == '/':
		return " " + prompt
	}
	return prompt
}

// collect adds the turn's output to the session's.
func (s *session) collect(t *turn) {
	s.id = cmp.Or(t.session, s.id)
	s.out.Model = cmp.Or(t.model, s.out.Model)
	if t.lastMessage > 0 {
		s.out.LastMessage = s.sanitize(t.reply()[t.lastMessage:])
	}
	for _, call := range t.calls {
		call.Args, call.Result = s.sanitizeJSON(call.Args), s.sanitize(call.Result)
		s.out.ToolCalls = append(s.out.ToolCalls, call.ToolCall)
	}
	for _, name := range t.skills {
		if !slices.Contains(s.skills, name) {
			s.skills = append(s.skills, name)
		}
	}
}

// turnLimit returns the most model turns for one message, or "" for no limit.
func (s *session) turnLimit() string {
	switch {
	case s.task.TriggerOnly, s.task.bare:
		return "1"
	case s.config.MaxTurns > 0:
		return strconv.Itoa(s.config.MaxTurns)
	case s.task.Generation.MaxTurns > 0:
		return strconv.Itoa(s.task.Generation.MaxTurns)
	}
	return ""
}

// withFlag adds a flag that has a value, as one word so that no value can pose as a flag.
func withFlag(args []string, flag, value string) []string {
	if value == "" {
		return args
	}
	return append(args, flag+"="+value)
}
