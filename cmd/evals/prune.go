package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/evals/evals/cmd/evals/internal/upkeep"
	"github.com/evals/evals/internal/project"
	"github.com/evals/evals/internal/text/overview"
	"github.com/evals/evals/internal/text/plain"
)

type pruneFlags struct {
	format              *format
	check, apply, force bool
	token               string
	retired             upkeep.Retired
}

func (a *app) pruneCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "prune [dir]",
		Short: "Remove generated cases whose target is gone, and unused recordings",
		Long: `Prune shows its plan, with a token. --apply carries the plan out, given that token
within an hour and while the plan is unchanged, or --force. A person's cases stay.`,
		Args: cobra.MaximumNArgs(1),
	}
	f := &pruneFlags{format: formatFlag(cmd, "text", "json")}
	cmd.Flags().BoolVar(&f.check, "check", false, "exit 2 if there is anything to prune")
	cmd.Flags().BoolVar(&f.apply, "apply", false, "delete, and not only list")
	cmd.Flags().StringVar(&f.token, "token", "", "the `token` that was shown with the plan")
	cmd.Flags().BoolVar(&f.force, "force", false, "with --apply, do without a token")
	cmd.Flags().StringArrayVar(&f.retired.Models, "model", nil, "also remove the recorded runs and verdicts of the model of this `name`; repeatable")
	cmd.Flags().StringArrayVar(&f.retired.Variants, "variant", nil, "also remove the recorded runs of the retired variant of this `name`; repeatable")
	a.verboseFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := f.validate(); err != nil {
			return err
		}
		for i, name := range f.retired.Variants {
			f.retired.Variants[i] = variantName(name)
		}
		p, scope, err := openWhole(dirArg(args), nil)
		if err != nil {
			return err
		}
		for _, name := range fileVariants(p, p.Config.VariantNames()...) {
			if slices.Contains(f.retired.Variants, name) {
				return fmt.Errorf("an eval file still has the variant %q: take it out of that first", name)
			}
		}
		plan, err := upkeep.Prune(p, scope, f.retired)
		if err == nil && f.apply && !f.force {
			err = plan.Admit(f.token, time.Now())
		}
		if err == nil && f.apply {
			err = plan.Apply(cmd.Context())
		}
		if err != nil {
			return err
		}
		return errors.Join(a.printPruning(p, plan, f, args), exitIf(f.check && len(plan.Edits) > 0, exitDrift))
	}
	return cmd
}

func (f *pruneFlags) validate() error {
	switch {
	case f.apply && f.check:
		return errors.New("give only one of --apply and --check")
	case f.apply && f.token == "" && !f.force:
		return errors.New("--apply needs the --token that evals prune shows with its plan, or --force")
	case !f.apply && (f.token != "" || f.force):
		return errors.New("--token and --force go with --apply")
	case slices.Contains(f.retired.Models, ""):
		return errors.New("--model needs a model's name")
	case slices.Contains(f.retired.Variants, ""):
		return errors.New("--variant needs a variant's name")
	}
	return nil
}

func (a *app) printPruning(p *project.Project, plan *upkeep.Pruning, f *pruneFlags, args []string) error {
	var token string
	if !f.apply && len(plan.Edits) > 0 {
		token = plan.Token(time.Now())
	}
	if f.format.isJSON() {
		return a.printJSON(struct {
			Applied bool          `json:"applied"`
			Files   []upkeep.Edit `json:"files"`
			Spared  []string      `json:"spared"`
			Token   string        `json:"token,omitempty"`
		}{f.apply, orEmpty(plan.Edits), orEmpty(plan.Spared), token})
	}
	page := a.newPage()
	showEdits(page, p, plan.Edits, f.apply)
	for _, note := range plan.Spared {
		file, why, _ := strings.Cut(note, ": ")
		page.List("spared file").Add(overview.Entry{Text: "spared " + plain.Line(note), Cause: overview.Gist(why), Place: file})
	}
	switch files := plain.Count(len(plan.Edits), "file"); {
	case len(plan.Edits) == 0:
		page.Linef("nothing to prune")
	case f.apply:
		page.Linef("%s pruned", files)
	default:
		command := slices.Concat([]string{"evals", "prune"}, args)
		for _, model := range f.retired.Models {
			command = append(command, "--model", model)
		}
		for _, variant := range f.retired.Variants {
			command = append(command, "--variant", variant)
		}
		command = append(command, "--apply", "--token", token)
		page.Linef("%s to prune; within an hour, run: %s", files, plain.ShellLine(command...))
	}
	return a.printPage(page)
}
