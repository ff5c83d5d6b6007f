package main

import (
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/evals/evals/cmd/evals/internal/scaffold"
	"github.com/evals/evals/internal/project"
	"github.com/evals/evals/internal/text/plain"
)

func (a *app) initCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "init [dir]",
		Short: "Write the settings, the manifest and a first eval",
		Long: `Init writes .evals/config.yml and the manifest, a starter eval if there is no eval,
and in a Go module a test that runs the evals. It takes over a zoto manifest and
settings. It overwrites nothing, so it is safe to run again.`,
		Args: cobra.MaximumNArgs(1),
	}
	format := formatFlag(cmd, "text", "json")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		p, err := openProject(dirArg(args), project.Options{})
		if err != nil {
			return err
		}
		done, err := scaffold.Init(cmd.Context(), p)
		if err != nil {
			return err
		}
		if format.isJSON() {
			return a.printJSON(done)
		}
		for _, file := range done.Created {
			fmt.Fprintln(a.stdout, "created", plain.Line(p.Place(file)))
		}
		for _, file := range done.Kept {
			fmt.Fprintln(a.stdout, "kept", plain.Line(p.Place(file)))
		}
		if done.TookOver != "" {
			fmt.Fprintln(a.stdout, "took over", plain.Line(p.Place(done.TookOver)))
		}
		fmt.Fprintln(a.stdout, "next:")
		if dir := filepath.Clean(dirArg(args)); dir != "." {
			fmt.Fprintln(a.stdout, "  cd", plain.Line(plain.ShellWord(dir)))
		}
		for _, command := range done.Next {
			fmt.Fprintln(a.stdout, " ", command)
		}
		return nil
	}
	return cmd
}
