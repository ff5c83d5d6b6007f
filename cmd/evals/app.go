package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/evals/evals/internal/project"
	"github.com/evals/evals/internal/text/jsonenc"
	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/text/secret"
	"github.com/evals/evals/internal/text/suggest"
)

// An app is where the commands print.
type app struct {
	stdout, stderr io.Writer
	verbose        bool
}

// The exit statuses other than 0.
const (
	exitFailure = 1
	exitDrift   = 2 // also stale files, and a spent budget
)

// An exitError ends a command with a status. With no err, the command has
// already said why.
type exitError struct {
	status int
	err    error
}

func (e exitError) Error() string {
	if e.err == nil {
		return fmt.Sprintf("exit status %d", e.status)
	}
	return e.err.Error()
}

// exitIf returns a silent exitError if cond holds.
func exitIf(cond bool, status int) error {
	if cond {
		return exitError{status: status}
	}
	return nil
}

func (a *app) printError(e exitError, asJSON bool) {
	message := secret.Mask(e.Error())
	if asJSON && !errors.As(e.err, new(afterOutput)) {
		_ = a.printJSON(struct { // there is nowhere left to report a failure
			Error string `json:"error"`
			Code  int    `json:"code"`
		}{message, e.status})
		return
	}
	first, rest, _ := strings.Cut(message, "\n")
	fmt.Fprintln(a.stderr, "evals:", plain.Line(first))
	for line := range strings.Lines(rest) {
		fmt.Fprintln(a.stderr, plain.Line(strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\t", "    ")))
	}
}

// wantsJSON reads the arguments itself, since the error may be that they did not parse.
func wantsJSON(args []string) bool {
	line := " " + strings.ToLower(strings.Join(args, " ")) + " "
	return strings.Contains(line, " --format json ") || strings.Contains(line, " --format=json ")
}

// linef prints one line, which no text from a file or an agent can break out of.
func (a *app) linef(format string, args ...any) {
	fmt.Fprintln(a.stdout, plain.Line(fmt.Sprintf(format, args...)))
}

// list prints a line for each item, after label.
func (a *app) list(label string, items []string) {
	for _, item := range items {
		a.linef("%s %s", label, item)
	}
}

func (a *app) warn(message string) { fmt.Fprintln(a.stderr, "evals: warning:", plain.Line(message)) }

func (a *app) printJSON(value any) error {
	data, err := jsonenc.Marshal(value, "  ")
	if err == nil {
		_, err = a.stdout.Write(data)
	}
	return err
}

// A format is the value of a --format flag.
type format struct {
	name    string
	choices []string
}

// formatFlag adds --format to cmd. The first choice is the default.
func formatFlag(cmd *cobra.Command, choices ...string) *format {
	f := &format{choices[0], choices}
	cmd.Flags().Var(f, "format", "one of "+strings.Join(choices, ", "))
	return f
}

func (f *format) isJSON() bool   { return f.name == "json" }
func (f *format) String() string { return f.name }
func (f *format) Type() string   { return "name" }

func (f *format) Set(name string) error {
	if f.name = strings.ToLower(name); !slices.Contains(f.choices, f.name) {
		return fmt.Errorf("no such format%s", suggest.Hint(name, f.choices))
	}
	return nil
}

// acceptDryRun lets a command that only plans until it is given --apply be told to.
func acceptDryRun(cmd *cobra.Command) {
	flags := cmd.Flags()
	if flags.Lookup("apply") == nil {
		return
	}
	dryRun := flags.Bool("dry-run", false, "only show the plan, which is the default")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		for _, name := range []string{"apply", "live"} {
			if flag := flags.Lookup(name); *dryRun && flag != nil && flag.Value.String() == "true" {
				return fmt.Errorf("--dry-run writes nothing and calls no model; leave out either it or --%s", name)
			}
		}
		return nil
	}
}

// dirArg returns a command's optional folder.
func dirArg(args []string) string {
	if len(args) == 0 {
		return "."
	}
	return args[0]
}

// openProject is for the commands that cannot work under settings with mistakes in them.
func openProject(path string, options project.Options) (*project.Project, error) {
	return validated(project.Open(path, options))
}

func validated(p *project.Project, err error) (*project.Project, error) {
	if err == nil && p.ConfigErr != nil {
		return nil, fmt.Errorf("the settings are not valid\n%s", p.Describe(p.ConfigProblems()))
	}
	return p, err
}

// orEmpty makes a list print as [] in JSON, never as null.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}
