package agentcli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/gate"
	"github.com/evals/evals/internal/plain"
	"github.com/evals/evals/internal/proc"
)

// emptyPrompt stands for a message with no text, which every CLI refuses.
const emptyPrompt = "(no message)"

// shownLimit is the most of a CLI's own words that an error repeats.
const shownLimit = 2000

var errBadKey = errors.New("the endpoint refused the key")

// A session is one conversation with a CLI.
type session struct {
	cli     *CLI
	config  Config
	task    Task
	program string
	signIn  signIn
	folders

	id     string                // the CLI's name for it, once a turn has ended
	booked map[string]gate.Usage // by model, where the CLI reports running totals
	out    assert.Output
}

// converse takes every turn. The gate has admitted the first.
func (s *session) converse(ctx context.Context) (err error) {
	s.out.Prompt = s.task.Prompt
	if s.out.Reply, err = s.take(ctx, s.task.Prompt); err != nil || s.task.TriggerOnly {
		return err
	}
	for i, prompt := range s.task.FollowUps {
		if s.id == "" {
			return fmt.Errorf("%s named no session, so it cannot be given a follow-up", s.cli.Name)
		}
		if err := gate.Enter(ctx); err != nil {
			return err
		}
		reply, err := s.take(ctx, prompt)
		s.out.FollowUps = append(s.out.FollowUps, assert.Turn{Prompt: prompt, Reply: reply})
		if err != nil {
			return fmt.Errorf("follow-up %d: %w", i+1, err)
		}
	}
	return nil
}

// take runs one process, adds what it did to the output and returns its reply.
func (s *session) take(ctx context.Context, prompt string) (string, error) {
	t := &turn{task: &s.task, prompt: prompt}
	result, err := s.start(ctx, t)
	if s.cli.complete != nil {
		s.cli.complete(s, t, result)
	}
	if err == nil {
		err = s.verdict(t, result)
	} else if t.notice != "" {
		err = fmt.Errorf("%w; the last trouble it reported: %s", err, s.shown(t.notice))
	}
	s.book(ctx, t, err == nil)
	s.keep(t)
	return s.tidy(t.reply()), err
}

func (s *session) start(ctx context.Context, t *turn) (result proc.Result, err error) {
	args, env, err := s.cli.configure(s)
	if err != nil {
		return result, fmt.Errorf("configuring %s: %w", s.cli.Name, err)
	}
	if s.cli.unwanted != nil {
		aside := &shelf{root: s.root}
		defer func() { err = errors.Join(err, aside.restore()) }()
		if err := aside.hold(s.cli.unwanted(s)); err != nil {
			return result, err
		}
	}
	result, err = proc.Run(ctx, proc.Command{
		Name: s.program, Args: args, Dir: s.dir, Env: s.environment(ctx, env), Stdin: asText(t.prompt),
		OnLine: func(line []byte) bool { return t.feed(s.cli, line) },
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
		return emptyPrompt
	case trimmed[0] == '/':
		return " " + prompt
	}
	return prompt
}

// verdict returns why a turn cannot be graded, or nil. The exit code alone says
// little: a trigger hit can exit 1, and a refused tool call exits 0.
func (s *session) verdict(t *turn, result proc.Result) error {
	name := s.cli.Name
	switch {
	case t.badKey:
		return fmt.Errorf("%s: %w; check %s: %s", name, errBadKey, s.signIn.source, s.shown(t.failure))
	case t.failure != "":
		return fmt.Errorf("%s failed: %s", name, s.shown(t.failure))
	case t.decided, t.atLimit && s.task.TriggerOnly:
		return nil
	case t.atLimit:
		return fmt.Errorf("%s reached its limit of turns before it finished; raise agent.MaxTurns", name)
	case !t.ended:
		return fmt.Errorf("%s ended (%s) with no final event%s", name, exit(result), s.stderr(result))
	case result.ExitCode != 0:
		return fmt.Errorf("%s answered, then failed (%s)%s", name, exit(result), s.stderr(result))
	}
	return nil
}

func exit(result proc.Result) string {
	if result.ExitCode < 0 {
		return "killed by a signal"
	}
	return fmt.Sprintf("exit code %d", result.ExitCode)
}

// shown masks before it cuts, so that no half of a key is left.
func (s *session) shown(message string) string {
	return plain.Quote(s.tidy(message), shownLimit)
}

// stderr returns the end of the process's stderr, where the cause usually is.
func (s *session) stderr(result proc.Result) string {
	text := strings.TrimSpace(s.tidy(result.Stderr))
	if text == "" {
		return " and wrote nothing to stderr"
	}
	if extra := len(text) - shownLimit; extra > 0 {
		text = "..." + text[len(plain.Cut(text, extra)):]
	}
	return "; stderr:\n" + plain.Block(text, "    ")
}

// book tells the gate what the turn cost. A turn that succeeded is booked even
// with no figures, so that a dollar limit learns that it cannot price it.
func (s *session) book(ctx context.Context, t *turn, succeeded bool) {
	total := gate.Usage(s.out.Usage)
	total.Calls++
	if len(t.usage) == 0 && succeeded {
		gate.Spend(ctx, t.model, gate.Usage{})
	}
	// The meter keeps the last model that it is told of, so helper models go first.
	models := slices.DeleteFunc(slices.Sorted(maps.Keys(t.usage)), func(model string) bool { return model == t.model })
	if _, used := t.usage[t.model]; used {
		models = append(models, t.model)
	}
	for _, model := range models {
		used := t.usage[model]
		if s.cli.runningUsage {
			used = s.since(model, used)
		}
		used = gate.Spend(ctx, model, used)
		used.Calls = 0
		total = total.Plus(used)
	}
	s.out.Usage = assert.Usage(total)
}

// since turns a running total into this turn's part.
func (s *session) since(model string, total gate.Usage) gate.Usage {
	before := s.booked[model]
	if s.booked == nil {
		s.booked = map[string]gate.Usage{}
	}
	s.booked[model] = total
	if total.InputTokens < before.InputTokens || total.OutputTokens < before.OutputTokens {
		return total // it has begun to count afresh
	}
	return gate.Usage{
		InputTokens:  total.InputTokens - before.InputTokens,
		OutputTokens: total.OutputTokens - before.OutputTokens,
		Cost:         max(0, total.Cost-before.Cost),
	}
}

// keep adds the turn's findings to the session's.
func (s *session) keep(t *turn) {
	if t.session != "" {
		s.id = t.session
	}
	if t.model != "" {
		s.out.Model = t.model
	}
	for _, call := range t.calls {
		call.Args, call.Result = s.tidyJSON(call.Args), s.tidy(call.Result)
		s.out.ToolCalls = append(s.out.ToolCalls, call.ToolCall)
	}
	for _, name := range t.skills {
		if !slices.Contains(s.out.Skills, name) {
			s.out.Skills = append(s.out.Skills, name)
		}
	}
}

// turnLimit returns the most model turns for one message, or "" for no limit.
func (s *session) turnLimit() string {
	switch {
	case s.task.TriggerOnly:
		return "1"
	case s.config.MaxTurns > 0:
		return strconv.Itoa(s.config.MaxTurns)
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
