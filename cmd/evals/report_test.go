package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evals/evals/internal/result/runs"
	"github.com/evals/evals/internal/result/stored"
)

// The files in testdata/v1 were written by version 1 of each format, in runs
// against a scripted endpoint. People have files like them: never edit these.
func TestAVersion1ReportLosesNoField(t *testing.T) {
	path := filepath.Join("testdata", "v1", "results", "20261225T180927Z-7dac40d9", "report.json")
	want, err := os.ReadFile(path)
	require.NoError(t, err)
	run, err := runs.Load(path)
	require.NoError(t, err)
	got, err := stored.Marshal(run)
	require.NoError(t, err)
	assert.JSONEq(t, string(want), string(got))
}
