package engine_test

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	evals "github.com/evals/evals/assert"
	"github.com/evals/evals/discover"
	"github.com/evals/evals/internal/project/config"
	"github.com/evals/evals/internal/result"
)

// hostCode is a reader and a matcher that says which of its parts is called.
type hostCode func(part string)

func (hostCode) Recognize(file string) bool { return strings.HasSuffix(file, ".cases") }
func (h hostCode) String() string           { h("String"); return "holds" }
func (h hostCode) Validate() error          { h("Validate"); return nil }
func (h hostCode) Paid() bool               { h("Paid"); return false }

func (h hostCode) Match(context.Context, evals.Output) (evals.Result, error) {
	h("Match")
	return evals.Result{}, nil
}

func (h hostCode) Read(*discover.File) ([]discover.Suite, error) {
	h("Read")
	finished := discover.Case{Name: "c", Prompt: "hello", Checks: []discover.Check{{Matcher: h}}}
	c := finished
	c.Prepare = func(context.Context) (discover.Case, error) { h("Prepare"); return finished, nil }
	return []discover.Suite{{Cases: []discover.Case{c}}}, nil
}

func TestHostCodeThatDoesNotReturnIsAnError(t *testing.T) {
	for how, crash := range map[string]func(){"Goexit": runtime.Goexit, "panic": func() { panic("oops") }} {
		for _, broken := range []string{"Read", "Prepare", "Validate", "Paid", "String", "Match"} {
			t.Run(fmt.Sprint(how, " in ", broken), func(t *testing.T) {
				r := newRig(t, files{"evals/a.cases": "", "evals/b.cases": "", "evals/c.cases": ""}).with(echo)
				r.configure = func(c *config.Config) { c.Shell = true }
				r.project.Readers = append(r.project.Readers, hostCode(func(part string) {
					if part == broken {
						crash()
					}
				}))
				want := result.Totals{Errors: 3}
				if how == "panic" && broken == "String" { // the verdict needs no description
					want = result.Totals{Failed: 3}
				}
				assert.Equal(t, want, result.Total(r.replay().Cases))
			})
		}
	}
}
