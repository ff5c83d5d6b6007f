package project

import (
	"fmt"

	"github.com/evals/evals/discover"
	"github.com/evals/evals/internal/text/overview"
)

// Show adds problems to page, with the errors last.
func (p *Project) Show(page *overview.Page, problems []discover.Problem) {
	warnings, errs := page.List("warning"), page.List("error")
	for i, problem := range problems {
		list := warnings
		if problem.Severity == discover.Error {
			list = errs
		}
		list.Add(overview.Entry{
			Text:  p.Describe(problems[i : i+1]),
			Cause: overview.Gist(problem.Message), Place: fmt.Sprintf("%s:%d", p.Place(problem.Path), problem.Line),
		})
	}
}
