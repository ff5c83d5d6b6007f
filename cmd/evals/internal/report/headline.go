package report

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/result/runs"
)

// subject names what was run. The repository's root goes by the repository's name.
func (r *Report) subject() string {
	id := r.Identity()
	if id.Dir == "." {
		id.Dir = cmp.Or(r.Repository, "the repository")
	}
	return id.String()
}

// Shortfalls says what fails the runs apart from their cases, or returns "".
// quote makes a name safe to print.
func Shortfalls(quote func(string) string, all ...*result.Run) string {
	var stages, rates, lost, parts []string
	for _, run := range all {
		for _, note := range run.Stages {
			if note.Failed && note.Bar != nil {
				rates = append(rates, note.ID())
			} else if note.Failed {
				stages = append(stages, note.ID())
			}
		}
		lost = append(lost, run.Lost...)
	}
	add := func(names []string, format string) {
		const most = 2
		var shown []string
		for _, name := range names[:min(len(names), most)] {
			shown = append(shown, quote(name))
		}
		text := strings.Join(shown, ", ")
		if len(names) > most {
			text += fmt.Sprintf(" and %d more", len(names)-most)
		}
		if text != "" {
			parts = append(parts, fmt.Sprintf(format, text))
		}
	}
	add(stages, "%s failed as a stage")
	add(rates, "%s missed the minimum pass rate")
	add(lost, "the run lacks %s of the baseline")
	return strings.Join(parts, "; ")
}

// withShortfalls returns a line of the report followed by its [Shortfalls].
func (r *Report) withShortfalls(line string, quote func(string) string) string {
	if text := Shortfalls(quote, r.Run); text != "" {
		return line + "; " + text
	}
	return line
}

// A variant is the figures of one, whether the settings or an eval file define it.
type variant struct {
	Name string
	cell
}

// variantsOf returns none unless there are several to set side by side.
func variantsOf(all []*result.Run) (variants []variant) {
	for _, run := range all {
		parts := run.FileVariants()
		if len(parts) == 0 && run.Variant != "" {
			parts = []*result.Run{run}
		}
		for _, part := range parts {
			name := path.Join(part.Test, part.Variant)
			if part.Dir != all[0].Dir || part.Dir != all[len(all)-1].Dir {
				name = part.Identity().String()
			}
			variants = append(variants, variant{name, cell{Figures: runs.Count(part.Cases...), Bad: part.Failed()}})
		}
	}
	if len(variants) < 2 {
		return nil
	}
	return variants
}
