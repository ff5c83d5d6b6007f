package evaltest

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"github.com/evals/evals/discover"
	"github.com/evals/evals/internal/project"
	"github.com/evals/evals/internal/project/check"
	"github.com/evals/evals/internal/text/overview"
	"github.com/evals/evals/internal/text/plain"
)

// Check looks for mistakes in the evals, skills, agents and flows in dir, and
// runs none of them. Errors fail t and warnings are logged. Without -v, many of
// one kind are shown once. It returns them all, with paths from dir.
//
// Give it the options that [Run] gets, so that it knows the host's agents and matchers.
func Check(t *testing.T, dir string, opts ...Option) []discover.Problem {
	t.Helper()
	p, o := open(t, project.Open, dir, opts)
	if o.runner.Agent != nil { // it answers to every name
		for _, suite := range p.Catalog.Suites {
			p.Config.Registered.Agents = append(p.Config.Registered.Agents, cmp.Or(suite.Flow, suite.Agent))
		}
	}
	problems := check.Run(p.Catalog, &p.Config)
	only := func(severity discover.Severity) []discover.Problem {
		return slices.DeleteFunc(slices.Clone(problems), func(p discover.Problem) bool { return p.Severity != severity })
	}
	show := func(room int, problems []discover.Problem) string {
		page := overview.Page{Verbose: testing.Verbose(), Room: room, Hint: "go test -v shows everything"}
		p.Show(&page, problems)
		return strings.TrimSuffix(page.String(), "\n")
	}
	const warningLines, errorLines = 8, 16
	if warnings := only(discover.Warning); len(warnings) > 0 {
		t.Logf("%s\n%s", plain.Count(len(warnings), "warning"), show(warningLines, warnings))
	}
	if errs := only(discover.Error); len(errs) > 0 {
		t.Errorf("%s\n%s", plain.Count(len(errs), "error"), show(errorLines, errs))
	}
	return problems
}
