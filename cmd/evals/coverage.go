package main

import (
	"cmp"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/evals/evals/internal/project"
	"github.com/evals/evals/internal/project/check"
	"github.com/evals/evals/internal/text/plain"
)

func (a *app) coverageCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "coverage [dir]",
		Short: "Show each skill's trigger, golden and adversarial coverage",
		Long: `Coverage holds each skill against a checklist: two prompts that should trigger it
and one that should not; a case with three or more criteria; and a rephrasing, a
negative boundary and an edge case.`,
		Args: cobra.MaximumNArgs(1),
	}
	format := formatFlag(cmd, "text", "json")
	require := cmd.Flags().Bool("require", false, "exit 1 unless every skill's coverage is full")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		p, err := openProject(dirArg(args), project.Options{})
		if err != nil {
			return err
		}
		if len(check.Coverage(p.Catalog)) == 0 {
			return fmt.Errorf("no skill was found in %s", dirArg(args))
		}
		return a.coverage(p, format, *require || p.Config.RequireCoverage)
	}
	return cmd
}

func (a *app) coverage(p *project.Project, format *format, gated bool) (err error) {
	skills := check.Coverage(p.Catalog)
	totals := map[check.Level]int{check.Full: 0, check.Partial: 0, check.None: 0}
	for _, skill := range skills {
		totals[skill.Level]++
	}
	if format.isJSON() {
		err = a.printJSON(struct {
			Skills []check.SkillCoverage `json:"skills"`
			Totals map[check.Level]int   `json:"totals"`
		}{skills, totals})
	} else {
		err = a.printCoverage(skills, totals)
	}
	return cmp.Or(err, exitIf(gated && totals[check.Full] < len(skills), exitFailure))
}

func (a *app) printCoverage(skills []check.SkillCoverage, totals map[check.Level]int) error {
	mark := map[bool]string{true: "yes", false: "no"}
	table := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "SKILL\tTRIGGER\tGOLDEN\tADVERSARIAL\tTO ADD")
	for _, s := range skills {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", plain.Line(strings.TrimPrefix(s.ID, "skill:")),
			mark[s.Trigger.Met], mark[s.Golden.Met], mark[s.Adversarial.Met], cmp.Or(strings.Join(s.Gaps, ", "), "-"))
	}
	fmt.Fprintf(table, "\n%d full, %d partial, %d none, %d in all\n", totals[check.Full], totals[check.Partial], totals[check.None], len(skills))
	return table.Flush()
}
