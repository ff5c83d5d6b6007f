package flow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/agents"
	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/text/plain"
)

// shownBytes is how much of a check or a reason a message quotes.
const shownBytes = 300

// verifyError reports a required step that did not pass its verify: the flow was
// evaluated, and failed.
type verifyError struct {
	Path     string // the flow's file, from Project.Dir
	Line     int    // the verify's
	Agent    string // the last to try
	Verify   string // what was wanted
	Found    string
	Attempts int
}

func (f *verifyError) Error() string {
	return fmt.Sprintf("%s:%d: %s failed its verify after %s: %s; found: %s",
		f.Path, f.Line, f.Agent, plain.Count(f.Attempts, "attempt"), f.Verify, f.Found)
}

// Is matches [agents.ErrFailed].
func (f *verifyError) Is(target error) bool { return target == agents.ErrFailed }

// An outcome is how one step ended.
type outcome struct {
	step     *step
	agent    string          // the last to try
	attempts []assert.Output // the last one is the step's result
	// failure is why the last attempt broke the flow's own rules: its verify or
	// its timeout. Retries, on-fail and "?" apply to that, and never to err.
	failure error
	err     error
}

func (o *outcome) text() string {
	if len(o.attempts) == 0 {
		return ""
	}
	return o.attempts[len(o.attempts)-1].Text()
}

func (r *run) wholeFlow(ctx context.Context) (assert.Output, error) {
	var done [][]outcome
	for queue := r.flow.groups(); len(queue) > 0; {
		group := r.together(ctx, queue[0], done)
		done, queue = append(done, group), queue[1:]
		if err := stopper(group); err != nil {
			return merge(r.task.Prompt, done), err
		}
		if picked := delegated(group); len(picked) > 0 {
			queue = slices.Insert(queue, 0, picked)
		}
	}
	return merge(r.task.Prompt, done), nil
}

// together runs a group's steps at once, and returns their outcomes in order.
func (r *run) together(ctx context.Context, steps []*step, earlier [][]outcome) []outcome {
	outcomes := make([]outcome, len(steps))
	var wg sync.WaitGroup
	for i, st := range steps {
		o := &outcomes[i]
		*o = outcome{step: st, agent: st.agent.text, err: errors.New("it ended its goroutine without returning")}
		wg.Go(func() {
			defer func() {
				if value := recover(); value != nil {
					o.err = fmt.Errorf("panic: %v", value)
				}
				if o.err != nil {
					o.err = r.at(o, o.err)
				}
			}()
			o.err = r.runStep(ctx, o, r.prompt(st, earlier))
		})
	}
	wg.Wait()
	return outcomes
}

func (r *run) at(o *outcome, err error) error {
	return fmt.Errorf("%s:%d: %s: %w", r.flow.path, o.step.agent.line, o.agent, err)
}

func (r *run) runStep(ctx context.Context, o *outcome, prompt string) error {
	for range 1 + o.step.retries {
		if err := r.attempt(ctx, o, prompt); err != nil || o.failure == nil {
			return err
		}
	}
	if o.step.onFail.text == "" {
		return nil
	}
	prompt = paragraphs(prompt, rescueNote(o))
	o.agent = o.step.onFail.text
	return r.attempt(ctx, o, prompt)
}

// attempt runs the step once, and sets or clears o.failure.
func (r *run) attempt(ctx context.Context, o *outcome, prompt string) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	st, limited := o.step, ctx
	late := fmt.Errorf("the step's timeout of %v passed", st.timeout)
	if st.timeout > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeoutCause(ctx, st.timeout, late)
		defer cancel()
	}
	out, err := r.call(limited, o.agent, st, prompt)
	out.Prompt = prompt
	o.attempts, o.failure = append(o.attempts, out), nil
	switch {
	case refused(err):
		return err
	case ctx.Err() != nil:
		return cmp.Or(err, context.Cause(ctx))
	case limited.Err() != nil:
		o.failure = r.at(o, late)
		return nil
	case err != nil, st.verify == nil:
		return err
	}
	result, err := r.check(ctx, st.verify, o.agent, &o.attempts[len(o.attempts)-1])
	if err != nil {
		return fmt.Errorf("verify %v: %w", st.verify, err)
	}
	if !result.Pass {
		o.failure = &verifyError{r.flow.path, st.verify.line, o.agent, st.verify.String(), result.Found, len(o.attempts)}
	}
	return nil
}

func refused(err error) bool { return errors.Is(err, tape.ErrClosed) || errors.Is(err, tape.ErrBudget) }

// stopper returns why the flow cannot go on after a group, or nil. A step that
// could not be evaluated outranks one that failed, and a crash outranks a
// closed gate, which would only skip the case.
func stopper(group []outcome) error {
	var crash, refusal, failure error
	for _, o := range group {
		switch {
		case refused(o.err):
			refusal = cmp.Or(refusal, o.err)
		case o.err != nil:
			crash = cmp.Or(crash, o.err)
		case !o.step.optional:
			failure = cmp.Or(failure, o.failure)
		}
	}
	return cmp.Or(crash, refusal, failure)
}

// merge makes one output of the steps'. The text is each step's last attempt.
// Tool calls, context, skills and usage count from every attempt, since they happened.
func merge(prompt string, groups [][]outcome) assert.Output {
	all := assert.Output{Prompt: prompt}
	var texts []string
	for _, o := range slices.Concat(groups...) {
		texts = append(texts, o.text())
		for _, out := range o.attempts {
			all.ToolCalls, all.Skills = append(all.ToolCalls, out.ToolCalls...), append(all.Skills, out.Skills...)
			all.TextOnly, all.Model, all.Usage = all.TextOnly || out.TextOnly, cmp.Or(all.Model, out.Model), all.Usage.Plus(out.Usage)
			all.Traffic, all.Context = all.Traffic.Plus(out.Traffic), append(all.Context, out.Context...)
		}
	}
	all.Reply = paragraphs(texts...)
	return all
}
