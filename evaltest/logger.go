package evaltest

import (
	"fmt"
	"io"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/evals/evals/discover"
	"github.com/evals/evals/internal/engine/runner"
	"github.com/evals/evals/internal/project"
	"github.com/evals/evals/internal/project/config"
	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/sys/testflag"
	"github.com/evals/evals/internal/text/overview"
	"github.com/evals/evals/internal/text/plain"
)

const (
	indent           = "    "
	mostRemedies     = 3 // for stale cases, without -v
	progressInterval = 10 * time.Second
)

// A logger writes what one [Run] has to say.
type logger struct {
	t       *testing.T
	project *project.Project
	command goTest
	// caller is the file and line of the call to Run. t.Helper cannot find it
	// from a subtest that another goroutine started.
	caller             string
	verbose, artifacts bool
	cases              int
	places             sync.Map
	said               map[result.Problem]bool

	mu        sync.Mutex
	done, bad int
	calls     int
	reasons   map[string]bool // of the errors shown
}

// callSite returns where the function that calls it was called.
func callSite() (file string, line int) {
	_, file, line, _ = runtime.Caller(2)
	return file, line
}

func newLogger(t *testing.T, p *project.Project, cases int, file string, line int) *logger {
	if !testflag.IsOn("fullpath") {
		file = filepath.Base(file)
	}
	return &logger{
		t: t, project: p, command: newGoTest(), caller: fmt.Sprintf("%s:%d", file, line),
		verbose: testing.Verbose(), artifacts: testflag.IsOn("artifacts"), cases: cases, reasons: map[string]bool{},
	}
}

// sayUnmet comes before anything is paid, and saves the summary from repeating it.
func (r *logger) sayUnmet(unmet []discover.Problem) {
	r.said = map[result.Problem]bool{}
	var lines []string
	for _, p := range unmet {
		r.said[result.Problem{File: p.Path, Line: p.Line, Message: p.Message}] = true
		lines = append(lines, r.project.Describe([]discover.Problem{p}))
	}
	for _, line := range overview.Few("warning", lines, r.verbose) {
		r.log(r.t, line)
	}
}

// place is asked once for each case, and works out each file once.
func (r *logger) place(file string) string {
	placed, ok := r.places.Load(file)
	if !ok {
		placed, _ = r.places.LoadOrStore(file, r.project.Place(file))
	}
	return placed.(string)
}

func (r *logger) log(t *testing.T, message string) {
	_, _ = io.WriteString(t.Output(), r.caller+": "+message+"\n") // it cannot fail
}

// advice returns the line that tells a reader what to run next, if any does.
func (r *logger) advice(t *testing.T, c *result.Case) string {
	line := ""
	switch {
	case c.Cause == result.Stale:
		line = "the command that records it again is at the end of " + r.t.Name()
	case c.Cause == result.NoModel:
		line = "run it: " + r.command.live(t.Name())
	case !c.Outcome.Bad():
		return ""
	case c.Spent.Calls+c.JudgeSpent.Calls > 0 || r.command.isLive && c.Outcome == result.Error && c.Cause != result.Invalid:
		line = "rerun: " + r.command.live(t.Name())
		if r.project.Config.Record != config.RecordNothing { // or it would pay again for what was just saved
			line = "rerun: " + r.command.record(t.Name())
		}
	default:
		line = "rerun: " + r.command.plain(t.Name())
	}
	return "\n" + indent + plain.Line(line)
}

func (r *logger) count(c *result.Case) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.done++
	r.calls += c.Spent.Calls + c.JudgeSpent.Calls
	if c.Outcome.Bad() {
		r.bad++
	}
}

// repeats reports whether c's error has been shown for another case. With -v or -json, none has.
func (r *logger) repeats(c *result.Case) bool {
	if r.verbose || c.Outcome != result.Error {
		return false
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	reason, _ := c.Reason()
	shown := r.reasons[reason]
	r.reasons[reason] = true
	return shown
}

// showProgress logs a line now and then, since go test holds back the results
// of subtests until their parent ends.
func (r *logger) showProgress() (stop func()) {
	if !r.verbose {
		return func() {}
	}
	quit := make(chan struct{})
	var running sync.WaitGroup
	running.Go(func() {
		for tick := time.Tick(progressInterval); ; {
			select {
			case <-quit:
				return
			case <-tick:
			}
			r.mu.Lock()
			line := fmt.Sprintf("%d of %s done, %d failing, %s", r.done, plain.Count(r.cases, "case"), r.bad, plain.Count(r.calls, "model call"))
			r.mu.Unlock()
			r.log(r.t, line)
		}
	})
	return func() {
		close(quit)
		running.Wait()
	}
}

func (r *logger) finish(run *result.Run, saved string) {
	page := &overview.Page{Verbose: r.verbose, Hint: indent + "go test -v shows everything"}
	run.ShowSummary(page, "", true)
	say := func(format string, args ...any) { page.Linef(indent+format, args...) }
	for _, warning := range overview.Few("warning", r.warnings(run), r.verbose) {
		page.Keep(indent + warning)
	}
	if r.project.Config.Record != config.RecordNothing && !run.Live {
		say("nothing was recorded, since -short only replays")
	}
	if saved != "" {
		say("results: %s", saved)
	}
	showRepeatedErrors(page, run)
	r.command.env = runner.Variables(run.Recorded())
	causes := run.StaleCauses()
	oneRemedy := len(causes) > mostRemedies && !r.verbose
	for _, cause := range causes {
		if oneRemedy {
			page.List("change").Add(cause.Entry(indent))
			continue
		}
		say("%s", cause)
		say(indent+"record again: %s", r.command.record(r.t.Name()+cause.CommonID()))
	}
	if oneRemedy {
		say(indent+"record again: %s", r.command.record(r.t.Name()))
	}
	if run.Has(result.NoModel) {
		say("to call the model: %s", r.command.live(r.t.Name()))
		say("to record it, so that go test replays it: %s", r.command.record(r.t.Name()))
	}
	r.log(r.t, strings.Join(page.Lines(), "\n"))
}

// showRepeatedErrors counts the errors that only the first of their subtests explains.
func showRepeatedErrors(page *overview.Page, run *result.Run) {
	var firsts []*result.Case
	counts := map[string]int{}
	for _, c := range run.Cases {
		if c.Outcome == result.Error && c.Cause != result.Stale {
			reason, _ := c.Reason()
			if counts[reason]++; counts[reason] == 1 {
				firsts = append(firsts, c)
			}
		}
	}
	for _, c := range firsts {
		if reason, why := c.Reason(); counts[reason] > 1 {
			page.List("error").Add(overview.Entry{Text: indent + plain.Line(fmt.Sprintf("%d cases, such as %s: %s", counts[reason], c.ID, why))})
		}
	}
}

// warnings returns those that have not been shown with a case or before the run.
func (r *logger) warnings(run *result.Run) (lines []string) {
	for _, c := range run.Cases {
		for _, w := range c.Warnings {
			if !r.verbose && c.Outcome != result.Fail && !r.said[w] {
				lines = append(lines, plain.Line(fmt.Sprintf("%s: %s:%d: warning: %s", c.ID, r.place(w.File), w.Line, w.Message)))
			}
		}
	}
	return append(lines, r.project.FileWarnings()...)
}
