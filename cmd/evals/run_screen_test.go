package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evals/evals/internal/scripted"
	"github.com/evals/evals/internal/testenv"
)

func TestARunThatNobodyReadsStopsPaying(t *testing.T) {
	const cases = 50
	var text strings.Builder
	for i := range cases {
		fmt.Fprintf(&text, "## case %d\ntask: Hi.\nexpect:\n  - contains: goodbye\n", i)
	}
	t.Chdir(testenv.Dir(t, testenv.Files{"evals/e.md": text.String(), ".evals/config.yml": "concurrency: 1"}))
	server := scripted.Start(t, func(scripted.Request) scripted.Reply { return scripted.Text("Hello.") })
	server.Setenv(t)
	head, stdout, err := os.Pipe()
	require.NoError(t, err)
	defer stdout.Close()
	require.NoError(t, head.Close())

	assert.Equal(t, 1, execute(t.Context(), []string{"run", "evals", "--live"}, stdout, io.Discard))
	assert.Less(t, len(server.Requests()), cases)
	assert.Contains(t, testenv.Read(t, "evals")[".results/history.jsonl"], `"partial":"interrupted"`)
}
