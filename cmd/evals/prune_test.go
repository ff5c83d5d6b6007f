package main

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evals/evals/internal/testutil/testenv"
)

func TestPruneSparesWhatARenamedFileReplays(t *testing.T) {
	server := library(t)
	cli(t, 0, "run skills/pdf --live --record")
	paid := len(server.Requests())
	require.NoError(t, os.Rename("skills/pdf/evals/c.eval.yaml", "skills/pdf/evals/d.eval.yaml"))
	require.NoError(t, os.Rename("skills/pdf/evals/triggers.json", "skills/pdf/evals/trigger-evals.json"))
	stdout, _ := cli(t, 0, "prune --check")
	assert.Equal(t, 2, strings.Count(stdout, "a record run moves it, free"), stdout)

	cli(t, 0, "run skills/pdf --live --record")
	assert.Len(t, server.Requests(), paid)
	stdout, _ = cli(t, 0, "prune --check")
	assert.Equal(t, "nothing to prune\n", stdout)
}

func TestPruneDropsAModel(t *testing.T) {
	library(t)
	cli(t, 0, "run skills/pdf --live --record --model new")
	want := testenv.Read(t, "skills/pdf/evals")
	cli(t, 0, "run skills/pdf --live --record --model old")
	stdout, _ := cli(t, 2, "prune --check --model old --model older")
	_, command, _ := strings.Cut(stdout, "run: evals ")
	cli(t, 0, command)
	assert.Equal(t, want, testenv.Read(t, "skills/pdf/evals"))

	_, stderr := cli(t, 1, "prune --model=")
	assert.Contains(t, stderr, "--model needs a model's name")
}
