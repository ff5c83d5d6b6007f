package main

import (
	"errors"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/evals/evals/internal/text/overview"
)

// verboseFlag adds -v to a command that prints pages.
func (a *app) verboseFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVarP(&a.verbose, "verbose", "v", false, "show everything, and not only an overview")
}

func (a *app) newPage() *overview.Page { return &overview.Page{Verbose: a.verbose} }

func (a *app) printPage(page *overview.Page) error {
	_, err := io.WriteString(a.stdout, page.String())
	return err
}

// printEach prints the page that show makes of items, or the list named key in a JSON object.
func printEach[T any](a *app, f *format, key string, items []T, show func(*overview.Page, []T)) error {
	if f.isJSON() {
		return a.printJSON(map[string][]T{key: orEmpty(items)})
	}
	page := a.newPage()
	show(page, items)
	return a.printPage(page)
}

// printVerdict prints items, and fails if there is any doubt about them.
func printVerdict[T any](a *app, f *format, key string, items []T, show func(*overview.Page, []T), doubts []error) error {
	doubt := errors.Join(doubts...)
	if doubt != nil && !f.isJSON() {
		doubt = errors.New(strings.Join(overview.Few("problem", strings.Split(doubt.Error(), "\n"), a.verbose), "\n"))
	}
	if len(items) == 0 {
		return doubt
	}
	if err := printEach(a, f, key, items, show); err != nil || doubt == nil {
		return err
	}
	return afterOutput{doubt}
}

// An afterOutput is an error that goes to stderr in every format, so that stdout stays one JSON value.
type afterOutput struct{ error }
