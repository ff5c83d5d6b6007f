package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/evals/evals/internal/project"
	"github.com/evals/evals/internal/project/check"
	"github.com/evals/evals/internal/text/overview"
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
	a.verboseFlag(cmd)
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
	rows := [][]string{{"SKILL", "TRIGGER", "GOLDEN", "ADVERSARIAL", "TO ADD"}}
	for _, s := range skills {
		rows = append(rows, []string{
			strings.TrimPrefix(s.ID, "skill:"), mark[s.Trigger.Met], mark[s.Golden.Met], mark[s.Adversarial.Met], cmp.Or(strings.Join(s.Gaps, ", "), "-"),
		})
	}
	page, lines := a.newPage(), overview.Align(rows)
	page.Keep(lines[0])
	for i, s := range skills {
		row := rows[i+1]
		page.List("skill").Add(overview.Entry{Text: lines[i+1], Cause: strings.Join(row[1:], " "), Place: row[0], Bad: s.Level != check.Full})
	}
	page.Linef("")
	page.Linef("%d full, %d partial, %d none, %d in all", totals[check.Full], totals[check.Partial], totals[check.None], len(skills))
	return a.printPage(page)
}
