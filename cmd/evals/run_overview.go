package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/text/plain"
)

// What a run shows without -v.
const (
	mostFailureLines = 30
	mostRows         = 8
	mostOfAKind      = 3 // of warnings, stages, errors and stale causes
)

func (s *console) most(n int) int {
	if s.brief {
		return n
	}
	return math.MaxInt
}

func (s *console) folded(warnings []string) []string {
	if s.brief {
		return result.FoldWarnings(warnings, mostOfAKind)
	}
	return warnings
}

// finish prints the overview: what can wait comes first, and errors with their remedies last.
func (s *console) finish(run *result.Run, saved string) {
	if s.unprinted > 0 {
		s.linef("and %s; to see them all, add --failed -v", plain.Count(s.unprinted, "more failure"))
	}
	if table := run.Table(s.most(mostRows)); table != nil {
		fmt.Fprintf(s.stdout, "\n%s\n\n", strings.Join(table, "\n"))
	}
	for _, warning := range s.folded(s.warnings(run)) {
		s.linef("%s", warning)
	}
	switch {
	case run.AdHoc:
		s.printTask(run.Cases[0])
	case s.brief:
		s.printStages(run.Stages)
		fmt.Fprintln(s.stdout, strings.TrimPrefix(run.Variant+": "+run.Brief(), ": "))
	default:
		fmt.Fprintln(s.stdout, strings.TrimPrefix(run.Variant+": "+run.Summary(), ": "))
	}
	if saved != "" {
		s.linef("results: %s", saved)
	}
	s.printErrors(run)
	causes, rest := result.FirstCauses(run.StaleCauses(), s.most(mostOfAKind))
	for _, cause := range causes {
		s.linef("%s", cause)
	}
	if rest != "" {
		s.linef("%s", rest)
	}
	if run.Has(result.Stale) {
		s.linef("record again: %s", s.commandLine(run, "--live", "--record"))
	}
	if run.Has(result.NoModel) && !run.Live {
		s.linef("to call the model: %s (add --record to replay it for free afterwards)", s.commandLine(run, "--live"))
	}
}

// warnings returns those that have not been printed with a case or before the run.
func (s *console) warnings(run *result.Run) (lines []string) {
	for _, c := range run.Cases {
		for _, w := range c.Warnings {
			if !s.said[w] && !s.flags.verbose {
				lines = append(lines, fmt.Sprintf("%s:%d: warning: %s", s.project.Place(w.File), w.Line, w.Message))
			}
		}
	}
	return append(lines, s.project.FileWarnings()...)
}

// printStages prints a few stages whole. Of many, the table has the figures, and
// only those that fail are left to explain.
func (s *console) printStages(notes []result.StageNote) {
	shown := notes
	if len(notes) > mostOfAKind {
		shown = slices.DeleteFunc(slices.Clone(notes), func(note result.StageNote) bool { return !note.Failed })
		shown = shown[:min(mostOfAKind, len(shown))]
	}
	for _, note := range shown {
		s.printStage(note)
	}
	if rest := len(notes) - len(shown); rest > 0 {
		s.linef("-v gives the figures of %s", plain.Count(rest, "stage"))
	}
}

// printErrors shows each reason once. Stale cases have lines of their own, so one will do for all.
func (s *console) printErrors(run *result.Run) {
	var shown, unshown int
	var stale *result.Case
	for _, cases := range run.ErrorsByReason() {
		switch first := cases[0]; {
		case first.Cause == result.Setup: // it stopped the run
			s.print(result.Error, first.ID, first.Summary)
		case !s.brief:
		case first.Cause == result.Stale:
			stale = cmp.Or(stale, first)
		case shown == mostOfAKind:
			unshown += len(cases)
		default:
			shown++
			if s.printCase(first); len(cases) > 1 {
				s.linef("    and %s with this error", plain.Count(len(cases)-1, "more case"))
			}
		}
	}
	if unshown > 0 {
		s.linef("and %s; to see them all, add --failed -v", plain.Count(unshown, "more error"))
	}
	if stale != nil {
		s.printCase(stale)
	}
}
