package runstore

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/result/runs"
)

func of(test string, run *result.Run) *result.Run {
	run.Test = test
	return run
}

func inGo(pkg string, run *result.Run) *result.Run {
	run.Dir, run.Test, run.InGo = pkg, "TestPrices", true
	return run
}

func TestTheTestsOfAFolderAreKeptApart(t *testing.T) {
	newProject(t)
	oldest := save(t, own, of("TestA", runAt(0, "a/old")))
	save(t, own, of("TestA", shard(1, 2, runAt(1, "a/1"))))
	save(t, own, of("TestB", shard(2, 2, runAt(2, "b/2"))))
	save(t, own, of("TestA", shard(2, 2, runAt(3, "a/2"))))
	save(t, own, runAt(4, "command/1"))

	store := open(t, "evals")
	assert.Equal(t, []string{"command/1", "a/1", "a/2", "b/2"}, newestIDs(t, store))
	assert.Empty(t, store.Warnings)
	a, b := result.Identity{Dir: "evals", Test: "TestA"}, result.Identity{Dir: "evals", Test: "TestB"}
	assert.Equal(t, []result.Identity{evals, a, b}, store.Identities())
	assert.Len(t, store.History(a), 2)
	assert.Equal(t, "shard 1 of 2 is missing", store.History(b)[0].Partial)

	plan, err := store.PlanGC(1)
	require.NoError(t, err)
	assert.Equal(t, []string{oldest}, plan.Delete)
}

func TestCasesInGoAreFound(t *testing.T) {
	newProject(t)
	for _, run := range []*result.Run{inGo(".", runAt(0, "root")), inGo("shop", runAt(1, "gauge"))} {
		save(t, runs.Folder(run.Dir, true), run)
		save(t, "shared", run)
	}
	save(t, own, runAt(2, "file"))
	save(t, "shared", runAt(2, "file"))
	save(t, runs.Folder("shop", true), with(runAt(3, "fixture"), func(r *result.Run) { r.Dir = "shop/testdata" }))

	for _, results := range []string{"", "shared"} {
		store, err := Open([]string{"shop"}, results)
		require.NoError(t, err)
		assert.Equal(t, []string{"gauge"}, newestIDs(t, store))
		assert.Equal(t, "shop/shop_test.go", store.Place("shop")("shop_test.go"))
	}
	assert.Equal(t, []string{"gauge", "fixture"}, newestIDs(t, open(t, filepath.Join("shop", "testdata"))))
	assert.Equal(t, []string{"root", "file", "gauge"}, newestIDs(t, open(t, "evals", "shop", runs.Folder(".", true))))

	store, err := Open([]string{"."}, "shared")
	require.NoError(t, err)
	assert.Equal(t, []string{"root", "file", "gauge"}, newestIDs(t, store), "a package's cases hide no folder below it")

	save(t, runs.Folder("shop", false), with(runAt(4, "beside"), func(r *result.Run) { r.Dir = "shop" }))
	assert.Equal(t, []string{"beside", "gauge"}, newestIDs(t, open(t, "shop")))
}

func TestARunOfTheRootHidesNoCasesInGo(t *testing.T) {
	newProject(t)
	root := with(runAt(0, "root"), func(r *result.Run) { r.Dir = "." })
	for _, run := range []*result.Run{root, runAt(1, "file"), inGo("shop", runAt(2, "gauge"))} {
		save(t, runs.Folder(run.Dir, run.InGo), run)
		save(t, "shared", run)
	}
	for _, results := range []string{"", "shared"} {
		store, err := Open([]string{"."}, results)
		require.NoError(t, err)
		assert.Equal(t, []string{"root", "gauge"}, newestIDs(t, store))
		assert.Equal(t, []string{`the newest run was of the folder "evals": give that path to use it`}, store.Warnings)
	}
}

func TestAMovedPackageKeepsItsHistory(t *testing.T) {
	newProject(t)
	save(t, runs.Folder("store", true), inGo("shop", runAt(0, "gauge")))
	moved := inGo("store", runAt(1, "gauge"))
	save(t, runs.Folder("store", true), moved)
	assert.Len(t, open(t, ".").History(moved.Identity()), 2)
}
