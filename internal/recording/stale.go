package recording

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/evals/evals/internal/result"
)

// Inputs hold a digest for each thing that an answer depends on. A key is a
// phrase for people, such as "the prompt". Keys are stored, so they never change.
type Inputs map[string]string

// Changes says, in order, how now differs from in.
func (in Inputs) Changes(now Inputs) []string {
	var changes []string
	for name, was := range in {
		if is, ok := now[name]; !ok {
			changes = append(changes, name+" is gone")
		} else if is != was {
			changes = append(changes, name+" changed")
		}
	}
	for name := range now {
		if _, ok := in[name]; !ok {
			changes = append(changes, name+" is new")
		}
	}
	slices.Sort(changes)
	return changes
}

// A Want is what a recorded answer must have come from in order to be used.
type Want struct {
	// Role is "agent" or "judge".
	Role string
	// By and Model are empty where nobody named one. Any will then do.
	By, Model string
	Inputs    Inputs
}

// Changes says why o is not what is wanted. It is empty if o is fresh.
func (o *Origin) Changes(want Want) []string {
	var changes []string
	if want.By != "" && want.By != o.By {
		changes = append(changes, fmt.Sprintf("the %s is %s, and was %s", want.Role, want.By, o.By))
	}
	if want.Model != "" && want.Model != o.Asked && want.Model != o.Model {
		changes = append(changes, fmt.Sprintf("the %s's model is %s, and was %s", want.Role, want.Model, cmp.Or(o.Asked, o.Model, result.Unspecified)))
	}
	return append(changes, o.Inputs.Changes(want.Inputs)...)
}

// Stale is the error for a recording that cannot be used.
type Stale struct {
	Changes []string
}

func (s *Stale) Error() string {
	const shown = 5
	text := strings.Join(s.Changes[:min(len(s.Changes), shown)], "; ")
	if more := len(s.Changes) - shown; more > 0 {
		text += fmt.Sprintf("; and %d more", more)
	}
	return text
}
