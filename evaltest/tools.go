package evaltest

import (
	"fmt"

	"github.com/evals/evals/evaltest/agent"
	"github.com/evals/evals/internal/agents/mock"
)

// WithTools offers tools to the agent in every case but those on the choice of
// a skill. A case's own tool takes the place of one with its name. They may be
// called by several cases at once, and are not called in a replay of a paid
// agent, whose recordings then depend on the test's Go source.
//
// The model is shown an error that a tool returns. A panic is an error of the case.
func WithTools(tools ...agent.Tool) Option {
	return func(o *options) {
		own := mock.Of(tools, "", 0)
		mock.Check(own, func(_ int, format string, args ...any) {
			o.mistakes = append(o.mistakes, fmt.Errorf("evaltest.WithTools: "+format, args...))
		})
		o.runner.Tools, o.runner.OwnSubject = mock.Override(o.runner.Tools, own), true
	}
}
