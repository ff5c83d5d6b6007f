package skill

import (
	"context"
	"fmt"
	"path"
	"strings"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/sys/workspace"
	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/text/plain"
)

// ReadOnly wants no file in space to have changed.
func ReadOnly(space *workspace.Workspace) assert.Matcher { return readOnly{space} }

type readOnly struct{ space *workspace.Workspace }

func (readOnly) String() string { return "a read-only skill changes no file" }

// RecordsItself holds because a recording lists the gaps, though it cannot fill them.
func (readOnly) RecordsItself() tape.Role { return tape.Agent }

func (r readOnly) Match(_ context.Context, out assert.Output) (assert.Result, error) {
	var changed []string
	for _, c := range out.Changes {
		changed = append(changed, fmt.Sprintf("%s %s", c.Kind, c.Path))
	}
	gaps, err := r.space.Gaps()
	for _, gap := range gaps {
		if path.Base(gap) != "__pycache__" { // which Python writes when it only reads a module
			changed = append(changed, "changed "+gap)
		}
	}
	return assert.Result{Pass: len(changed) == 0, Found: plain.Cut(strings.Join(changed, ", "), 1000)}, err
}
