package main

import (
	"errors"
	"io"
	"slices"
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
		doubt = errors.New(strings.Join(a.fewOf("problem", strings.Split(doubt.Error(), "\n")), "\n"))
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

// fewOf shortens messages for stderr, which shares the screen with a page. A
// message's cause is what follows its first colon, where it has one.
func (a *app) fewOf(noun string, messages []string) []string {
	const few = 5
	page := &overview.Page{Verbose: a.verbose, Room: few}
	for _, message := range slices.Compact(messages) {
		place, cause, found := strings.Cut(message, ": ")
		if !found {
			place, cause = "", message
		}
		page.List(noun).Add(overview.Entry{Text: message, Cause: overview.Gist(cause), Place: place})
	}
	return strings.FieldsFunc(page.String(), func(r rune) bool { return r == '\n' })
}
