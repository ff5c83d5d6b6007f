package trend

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/result/runs"
	"github.com/evals/evals/internal/text/overview"
	"github.com/evals/evals/internal/text/plain"
)

// Totals returns the history of one folder and test as if it had a single suite.
func Totals(history []runs.Entry) []*Series {
	history = slices.Clone(history)
	for i, entry := range history {
		history[i].Groups = nil
		for _, standIn := range []bool{false, true} {
			part := runs.Entry{Groups: slices.DeleteFunc(slices.Clone(entry.Groups), func(g runs.Group) bool { return g.StandIn != standIn })}
			if total := part.Total(); total.PassRate().Whole+total.Skipped > 0 {
				history[i].Groups = append(history[i].Groups, runs.Group{Name: "all suites and skills", Figures: total})
			}
		}
	}
	all := Of(history, func(string) float64 { return 0 })
	for _, s := range all {
		s.Accuracy = nil // thresholds are for skills
	}
	return all
}

// KeepLast drops all but the last n runs, unless n is 0.
func (s *Series) KeepLast(n int) {
	if n > 0 {
		s.Points = s.Points[max(0, len(s.Points)-n):]
	}
}

// Show adds each series to page. If they do not fit, it adds totals in their
// place, and then the series that need attention, the worst first.
func Show(page *overview.Page, all, totals []*Series) {
	for _, s := range all {
		page.Keep(s.String() + "\n")
	}
	if page.Whole() || len(all) == 1 {
		return
	}
	page.Restart()
	for _, s := range totals {
		brief := fmt.Sprintf("%s: pass rate %v", s.title(), s.Points[len(s.Points)-1].PassRate())
		if s.Change != nil {
			brief += "; " + s.Change.String()
		}
		if len(totals) == 1 {
			page.Keep(s.String())
		} else {
			page.List("total").Add(overview.Entry{Text: s.String(), Brief: plain.Line(brief)})
		}
	}
	page.Linef("")
	name := func(s *Series) string {
		if len(totals) > 1 {
			return strings.TrimPrefix(s.title(), "history of ")
		}
		return s.Name
	}
	fell := worstFirst(all, func(s *Series) bool { return s.drop() < 0 }, (*Series).drop)
	for _, s := range fell {
		page.List("fall").Add(overview.Entry{Text: plain.Line(fmt.Sprintf("fell   %s: %v", name(s), s.Change))})
	}
	under := worstFirst(all, func(s *Series) bool { return s.Accuracy != nil && s.Accuracy.Under },
		func(s *Series) float64 { return float64(s.Accuracy.Correct) / float64(s.Accuracy.Trials) })
	for _, s := range under {
		page.List("skill").Add(overview.Entry{Text: plain.Line(fmt.Sprintf("under  %s: %s", name(s), s.Accuracy.shortfall()))})
	}
	page.Linef("%d suites and skills: %d fell, %d under the threshold of trigger accuracy", len(all), len(fell), len(under))
}

func worstFirst(all []*Series, wanted func(*Series) bool, figure func(*Series) float64) []*Series {
	all = slices.DeleteFunc(slices.Clone(all), func(s *Series) bool { return !wanted(s) })
	slices.SortStableFunc(all, func(a, b *Series) int { return cmp.Compare(figure(a), figure(b)) })
	return all
}

// drop returns the change in pass rate or trigger accuracy, whichever is lower, or 0 if neither fell.
func (s *Series) drop() (lowest float64) {
	if s.Change == nil {
		return 0
	}
	for _, change := range []*float64{s.Change.PassRate, s.Change.Accuracy} {
		if change != nil {
			lowest = min(lowest, *change)
		}
	}
	return lowest
}

func (a *Accuracy) shortfall() string {
	return fmt.Sprintf("the latest trigger accuracy, %v, is under the threshold of %.4g%%", result.Ratio{Part: a.Correct, Whole: a.Trials}, 100*a.Threshold)
}
