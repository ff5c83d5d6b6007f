package result

import "cmp"

// An Identity says which runs are of the same cases, answered in the same way.
// Each has a newest run, a history and a baseline of its own.
type Identity struct {
	Dir  string `json:"dir"`
	Test string `json:"test,omitempty"`
}

// Identity returns the run's folder and test.
func (r *Run) Identity() Identity { return Identity{r.Dir, r.Test} }

// Compare orders identities by folder, and then by test.
func (id Identity) Compare(other Identity) int {
	return cmp.Or(cmp.Compare(id.Dir, other.Dir), cmp.Compare(id.Test, other.Test))
}

// String returns "evals", or "evals (TestSmallModel)".
func (id Identity) String() string {
	if id.Test == "" {
		return id.Dir
	}
	return id.Dir + " (" + id.Test + ")"
}
