package main

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/evals/evals/discover"
	"github.com/evals/evals/internal/project"
	"github.com/evals/evals/internal/project/check"
	"github.com/evals/evals/internal/project/config"
	"github.com/evals/evals/internal/text/plain"
)

func (a *app) checkCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check [dir]",
		Short: "Find mistakes in evals, skills, agents and flows, with no model",
		Long: `Check prints findings as path:line: severity: message, with the errors last, and exits
1 if there is an error. Where they would not fit a screen, each kind is shown once.`,
		Args: cobra.MaximumNArgs(1),
	}
	format := formatFlag(cmd, "text", "json")
	coverage := cmd.Flags().Bool("require-coverage", false, "make a gap in a skill's coverage an error")
	a.verboseFlag(cmd)
	var since string
	changedFlag(cmd, &since)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		p, err := project.Open(dirArg(args), project.Options{Configure: func(c *config.Config) {
			c.RequireCoverage = c.RequireCoverage || *coverage
		}})
		if err != nil {
			return err
		}
		problems := check.Run(p.Catalog, &p.Config)
		if cmd.Flags().Changed("changed") {
			changes, err := p.Changed(cmd.Context(), since)
			if err != nil {
				return err
			}
			problems = slices.DeleteFunc(problems, func(problem discover.Problem) bool { return !changes.Concerns(problem) })
		}
		return a.printFindings(p, slices.Concat(p.ConfigProblems(), problems), format)
	}
	return cmd
}

func (a *app) printFindings(p *project.Project, problems []discover.Problem, format *format) error {
	errs := countErrors(problems)
	if format.isJSON() {
		err := a.printJSON(struct {
			Problems []problemJSON `json:"problems"`
			Errors   int           `json:"errors"`
			Warnings int           `json:"warnings"`
		}{problemsJSON(problems), errs, len(problems) - errs})
		return cmp.Or(err, exitIf(errs > 0, exitFailure))
	}
	page := a.newPage()
	p.Show(page, problems)
	if err := a.printPage(page); err != nil {
		return err
	}
	fmt.Fprintln(a.stderr, describeFindings(p, problems))
	return exitIf(errs > 0, exitFailure)
}

func countErrors(problems []discover.Problem) (errs int) {
	for _, problem := range problems {
		if problem.Severity == discover.Error {
			errs++
		}
	}
	return errs
}

// describeFindings returns the line that sums up a folder.
func describeFindings(p *project.Project, problems []discover.Problem) string {
	errs, cases := countErrors(problems), 0
	for _, suite := range p.Catalog.Suites {
		cases += len(suite.Cases)
	}
	return fmt.Sprintf("%s, %s in %s: %s, %s", plain.Count(len(p.Catalog.Targets), "target"),
		plain.Count(cases, "case"), plain.Count(len(p.Catalog.Suites), "file"), plain.Count(errs, "error"), plain.Count(len(problems)-errs, "warning"))
}

type problemJSON struct {
	Path     string            `json:"path"`
	Line     int               `json:"line"`
	Severity discover.Severity `json:"severity"`
	Message  string            `json:"message"`
}

func problemsJSON(problems []discover.Problem) []problemJSON {
	list := make([]problemJSON, len(problems))
	for i, problem := range problems {
		list[i] = problemJSON(problem)
	}
	return list
}
