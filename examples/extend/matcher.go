package extend

import (
	"context"
	"fmt"
	"strings"

	"github.com/evals/evals/assert"
)

// Language returns a matcher that asks sdk whether the reply is in the named language.
func Language(sdk *SDK, name string) assert.Matcher { return language{sdk, name} }

type language struct {
	sdk  *SDK
	name string
}

// Paid has the matcher gated, recorded and replayed, and run after the free checks.
func (language) Paid() bool { return true }

func (l language) String() string { return "is in " + l.name }

func (l language) Match(ctx context.Context, out assert.Output) (assert.Result, error) {
	found, err := l.sdk.Complete(ctx, fmt.Sprintf("Name the language of %q.", out.Text()))
	if err != nil {
		return assert.Result{}, err
	}
	return assert.Result{Pass: strings.EqualFold(found, l.name), Found: found}, nil
}
