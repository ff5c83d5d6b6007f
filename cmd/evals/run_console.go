package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/term"

	"github.com/evals/evals/discover"
	"github.com/evals/evals/internal/engine"
	"github.com/evals/evals/internal/engine/runner"
	"github.com/evals/evals/internal/project"
	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/sys/interrupt"
	"github.com/evals/evals/internal/text/overview"
	"github.com/evals/evals/internal/text/plain"
)

// A console is the engine's [engine.Host] in a shell. With -v, it prints cases as they end.
type console struct {
	*app
	project          *project.Project
	flags            *runFlags
	args             []string
	colour, progress bool
	// brief leaves cases, stages and warnings to the overview.
	brief bool
	stop  context.CancelCauseFunc
	said  map[result.Problem]bool

	mu               sync.Mutex
	total, done, bad int
}

func newConsole(a *app, p *project.Project, flags *runFlags, args []string, total int) *console {
	return &console{
		app: a, project: p, flags: flags, args: args, total: total,
		colour: isTerminal(a.stdout) && os.Getenv("NO_COLOR") == "", progress: isTerminal(a.stderr),
	}
}

func isTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb"
}

// untilClosed returns a context that ends when the console cannot be written, as
// after "| head". SIGPIPE would end the process with no cleanup.
func (s *console) untilClosed(parent context.Context) (ctx context.Context, release func()) {
	ignored := make(chan os.Signal, 1) // signal.Ignore would pass to children
	signal.Notify(ignored, syscall.SIGPIPE)
	ctx, s.stop = context.WithCancelCause(parent)
	return ctx, func() { s.stop(nil); signal.Stop(ignored) }
}

// sayUnmet comes before anything is paid, and saves each case from repeating it.
func (s *console) sayUnmet(unmet []discover.Problem) {
	s.said = map[result.Problem]bool{}
	for _, p := range unmet {
		s.said[result.Problem{File: p.Path, Line: p.Line, Message: p.Message}] = true
	}
	if len(unmet) > 0 {
		fmt.Fprintln(s.stderr, strings.Join(overview.Few("warning", strings.Split(s.project.Describe(unmet), "\n"), !s.brief), "\n"))
	}
}

func (s *console) Sub(_ string, run func(engine.Host)) { run(s) }

func (s *console) Case(c *result.Case) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.done++
	if c.Cause == result.Setup { // the run ends with it
		return
	}
	if c.Outcome.Bad() {
		s.bad++
	}
	if s.printsAtOnce(c) {
		text := s.head(result.Outcome(c.ShownAs()), c.ID)
		if message := c.Describe(s.project.Place); message != "" {
			text += ": " + message
		}
		s.print(text)
	}
	if s.progress {
		fmt.Fprintf(s.stderr, "\r\x1b[K%d of %s done, %d failing", s.done, plain.Count(s.total, "case"), s.bad)
	}
}

// printsAtOnce holds for a case whose folder was kept too, since no report names that.
func (s *console) printsAtOnce(c *result.Case) bool {
	trial := c.TrialToShow()
	return s.flags.verbose || !s.brief && c.Outcome.Bad() || trial != nil && trial.Kept != ""
}

func (s *console) Stage(note result.StageNote) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.brief {
		s.print(s.stageText(note))
	}
}

func (s *console) stageText(note result.StageNote) string {
	var outcome result.Outcome
	if note.Failed {
		outcome = result.Fail
	}
	return s.head(outcome, note.ID()) + ": " + strings.Join(note.Lines, "\n    ")
}

var colours = map[result.Outcome]int{result.Pass: 32, result.Fail: 31, result.Error: 35, result.Skip: 33, "miss": 33}

// head returns an outcome and an id, which start the lines on a case or a stage.
func (s *console) head(outcome result.Outcome, id string) string {
	label := fmt.Sprintf("%-5s", strings.ToUpper(cmp.Or(string(outcome), "stage")))
	if s.colour && outcome != "" {
		label = fmt.Sprintf("\x1b[%dm%s\x1b[0m", colours[outcome], label)
	}
	return label + " " + plain.Line(inVariant(s.project.Config.Variant, id))
}

func (s *console) print(text string) {
	if s.flags.format.isJSON() || s.flags.dryRun {
		return
	}
	s.clearProgress()
	if _, err := fmt.Fprintln(s.stdout, text); err != nil {
		s.stop(interrupt.ErrInterrupted)
	}
}

func (s *console) clearProgress() {
	if s.progress {
		fmt.Fprint(s.stderr, "\r\x1b[K")
	}
}

// commandLine repeats what the run was asked to cover, and who was to answer.
func (s *console) commandLine(run *result.Run, more ...string) string {
	words, recorded := slices.Concat([]string{"evals", "run"}, s.args, more), run.Recorded()
	models := s.flags.models
	if len(models) == 0 && run.Variant != "" && !s.flags.byID { // an id may name another variant
		words = append(words, "--variant", run.Variant)
	}
	if len(models) == 0 {
		models = []string{cmp.Or(os.Getenv("EVALS_MODEL"), recorded.Model)}
	}
	if s.flags.trials > 0 {
		words = append(words, "--trials", strconv.Itoa(s.flags.trials))
	}
	if s.flags.compare {
		words = append(words, "--compare")
	}
	if s.flags.failed {
		words = append(words, "--failed")
	}
	if s.flags.changed {
		words = append(words, "--changed="+s.flags.since)
	}
	flags := [][2]string{
		{"--tag", strings.Join(s.flags.tags, ",")},
		{"--agent", s.flags.agent},
	}
	for _, model := range models {
		flags = append(flags, [2]string{"--model", model})
	}
	for _, flag := range append(flags, [][2]string{
		{"--judge", cmp.Or(s.flags.judge, os.Getenv("EVALS_JUDGE"), recorded.Judge)},
		{"--judge-model", cmp.Or(s.flags.judgeModel, os.Getenv("EVALS_JUDGE_MODEL"), recorded.JudgeModel)},
	}...) {
		if flag[1] != "" {
			words = append(words, flag[:]...)
		}
	}
	return runner.Variables(recorded, "EVALS_MODEL", "EVALS_JUDGE", "EVALS_JUDGE_MODEL") + plain.ShellLine(words...)
}
