package main

import (
	"context"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/evals/evals/internal/sys/interrupt"
	"github.com/evals/evals/internal/testutil/scripted"
	"github.com/evals/evals/internal/testutil/testenv"
)

func TestAnInterruptedRunSaysWhatItLeft(t *testing.T) {
	const rest = "\ntask: Hi.\nexpect:\n  - contains: hello\n"
	t.Chdir(testenv.Dir(t, testenv.Files{"evals/e.md": "## a" + rest + "## b" + rest + "## c" + rest, ".evals/config.yml": "concurrency: 1"}))
	ctx, stop := context.WithCancelCause(t.Context())
	defer stop(nil)
	scripted.Start(t, func(scripted.Request) scripted.Reply {
		stop(interrupt.ErrInterrupted)
		return scripted.Stall()
	}).Setenv(t)

	var stdout strings.Builder
	assert.Equal(t, 1, execute(ctx, []string{"run", "evals", "--live"}, &stdout, io.Discard))
	assert.Contains(t, stdout.String(), "\ninterrupted: 2 cases did not start\n")
}
