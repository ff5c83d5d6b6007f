// Package extend adds an agent, a wrapper, a judge, a matcher, a file format
// and a reporter to evaltest. It imports only public packages, so all of it
// would work in another module.
package extend

import (
	"context"
	"strings"
	"sync/atomic"
)

// An SDK stands for a vendor's client that takes no *http.Client, so that
// agent.HTTPClient cannot see its calls. It is no model: its answers are scripted.
type SDK struct {
	calls atomic.Int64
}

// Calls returns how many calls a vendor would have billed.
func (s *SDK) Calls() int { return int(s.calls.Load()) }

// Complete answers a prompt.
func (s *SDK) Complete(_ context.Context, prompt string) (string, error) {
	s.calls.Add(1)
	switch {
	case strings.HasPrefix(prompt, "Answer yes or no."):
		return "yes", nil
	case strings.HasPrefix(prompt, "Name the language"):
		return "English", nil
	case strings.Contains(prompt, "RG-40"):
		return "The RG-40 rain gauge costs $34.", nil
	}
	return "You wrote: " + prompt, nil
}
