package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evals/evals/internal/testutil/testenv"
)

func TestTheHookLeavesAGoAgentToGoTest(t *testing.T) {
	t.Setenv("EVALS_STRICT", "1")
	for call, status := range map[string]int{
		`evaltest.Run(t, "../evals", evaltest.WithAgent(agent.Text(reply)))`: 0,
		`evaltest.Run(t, "../other", evaltest.WithAgent(agent.Text(reply)))`: 1,
		`evaltest.Run(t, "../evals", evaltest.WithAgent(agent.OpenAI()))`:    1,
		`evaltest.Run(t, "../evals")`:                                        1,
	} {
		s := newShop(t)
		s.write("evals/shop.md", "## a\ntask: Hi.\nexpect:\n  - contains: RG-40\n")
		s.write("shop/evals_test.go", "package shop\nfunc TestEvals(t *testing.T) { "+call+" }\n")
		s.exits(status, "hook", "run")
		s.exits(1, "run")

		s.write("evals/writer.md", shopEval) // its agent is a file
		assert.Contains(t, s.exits(1, "hook", "run"), "has no recording")
	}
}

func TestTheHookSeesWhatIsStaged(t *testing.T) {
	s := acceptedShop(t)
	s.write("README.md", "Staged.")
	s.write("evals/shop.md", "broken")
	testenv.Git(t, ".", "add", "--all")
	s.write("README.md", "Not staged.")
	s.write("notes.txt", "Not tracked.")
	s.exits(0, "hook", "staged")

	s.write("evals/shop.md", shopEval)
	assert.Contains(t, s.exits(1, "hook", "staged"), "not staged: evals/shop.md")
	require.NoError(t, os.Remove("evals/shop.md"))
	assert.Contains(t, s.exits(1, "hook", "staged"), "not staged: evals/shop.md")

	s.write("evals/shop.md", shopEval)
	testenv.Git(t, ".", "add", "--all")
	index := filepath.Join(t.TempDir(), "index")
	require.NoError(t, os.Rename(".git/index", index))
	assert.Contains(t, s.exits(1, "hook", "staged"), "not staged: evals/.recordings/")
	t.Setenv("GIT_INDEX_FILE", index)
	s.exits(0, "hook", "staged")
}
