package runstore

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/result/runs"
)

func TestGC(t *testing.T) {
	newProject(t)
	abandoned, inProgress := filepath.Join("out", "20260301T000000Z-00000000"), filepath.Join("out", "20260303T000000Z-00000000")
	write(t, filepath.Join(abandoned, ".evals-1.tmp"), "{")
	require.NoError(t, os.Chtimes(abandoned, noon.AddDate(-10, 0, 0), noon.AddDate(-10, 0, 0)))
	old, annotated := save(t, "out", runAt(0)), save(t, "out", runAt(1))
	write(t, filepath.Join(annotated, "notes.txt"), "mine")
	write(t, filepath.Join(inProgress, ".evals-2.tmp"), "{")
	write(t, "out/saved-by-hand/report.json", read(t, filepath.Join(old, runs.ReportFile)))
	stay := []string{
		annotated, inProgress, "out/saved-by-hand",
		save(t, "out", with(runAt(2), func(r *result.Run) { r.Dir = "skills" })),
		save(t, "out", shard(1, 2, runAt(3))), save(t, "out", shard(2, 2, runAt(4))),
		save(t, "out", with(runAt(5), func(r *result.Run) { r.AdHoc = true })),
	}
	history := read(t, "out/history.jsonl")

	plan, err := open(t, "out").PlanGC(1)
	require.NoError(t, err)
	assert.Equal(t, &Plan{Keep: 3, Delete: []string{abandoned, old}, Spared: []string{annotated}}, plan)
	assert.DirExists(t, old)

	require.NoError(t, plan.Apply())
	assert.NoDirExists(t, old)
	assert.NoDirExists(t, abandoned)
	for _, folder := range stay {
		assert.DirExists(t, folder)
	}
	assert.Equal(t, history, read(t, "out/history.jsonl"))
	assert.Len(t, open(t, "out").History(evals), 3)
}

func TestGCSparesAFileAddedAfterThePlan(t *testing.T) {
	newProject(t)
	folder := save(t, own, runAt(0))
	plan, err := open(t, "evals").PlanGC(0)
	require.NoError(t, err)
	write(t, filepath.Join(folder, "notes.txt"), "mine")
	require.Error(t, plan.Apply())
	assert.FileExists(t, filepath.Join(folder, "notes.txt"))
}

func TestGCRefuses(t *testing.T) {
	newProject(t)
	folder := save(t, own, runAt(0))
	_, err := open(t, "evals").PlanGC(-1)
	require.EqualError(t, err, "cannot keep -1 runs: the retention must be 0 or more")
	_, err = open(t, folder).PlanGC(0)
	require.EqualError(t, err, filepath.Join(folder, runs.ReportFile)+" is one run: name a folder of evals or a results folder")
}
