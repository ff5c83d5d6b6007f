package runstore

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/result/runs"
	"github.com/evals/evals/internal/testutil/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var noon = time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)

// newProject makes a repository with the folders evals and skills, and enters it.
func newProject(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, dir := range []string{".git", "evals", "skills"} {
		require.NoError(t, os.Mkdir(dir, 0o777))
	}
}

func write(t *testing.T, path, text string) {
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o777))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o666))
}

func read(t *testing.T, path string) string {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

// runAt returns a run of evals, some minutes after noon, in which the cases pass.
func runAt(minute int, ids ...string) *result.Run {
	run := &result.Run{Dir: "evals", Started: noon.Add(time.Duration(minute) * time.Minute), Commit: "c1", Live: true}
	for _, id := range ids {
		group, _, _ := strings.Cut(id, "/")
		run.Cases = append(run.Cases, &result.Case{ID: id, Group: group, Ending: result.Ending{Outcome: result.Pass}})
	}
	return run
}

func with(run *result.Run, change func(*result.Run)) *result.Run {
	change(run)
	return run
}

func shard(i, n int, run *result.Run) *result.Run {
	run.Shard, run.Shards = i, n
	return run
}

func save(t *testing.T, dir string, run *result.Run) string {
	folder, err := runs.Save(dir, run)
	require.NoError(t, err)
	return folder
}

func open(t *testing.T, paths ...string) *Store {
	store, err := Open(paths, "")
	require.NoError(t, err)
	return store
}

func newestIDs(t *testing.T, store *Store) []string {
	all, err := store.Newest()
	require.NoError(t, err)
	var ids []string
	for _, saved := range all {
		for _, c := range saved.Cases {
			ids = append(ids, c.ID)
		}
	}
	return ids
}

var (
	own   = runs.Folder("evals", false)
	evals = result.Identity{Dir: "evals"}
)

func TestSavesInOneSecondLoseNothing(t *testing.T) {
	newProject(t)
	const writers = 16
	var wg sync.WaitGroup
	for i := range writers {
		wg.Go(func() {
			_, err := runs.Save(own, runAt(0, fmt.Sprint("a/", i)))
			assert.NoError(t, err)
		})
	}
	wg.Wait()
	entries, warning, err := runs.ReadHistory(filepath.Join(own, runs.HistoryFile))
	require.NoError(t, err)
	assert.Empty(t, warning)
	assert.Len(t, entries, writers)
	assert.Len(t, open(t, "evals").candidates(), writers)
	assert.Equal(t, "*\n", read(t, filepath.Join(own, ".gitignore")))
}

func TestSaveHidesOnlyItsOwnFiles(t *testing.T) {
	newProject(t)
	write(t, "out/notes.txt", "mine")
	folder := save(t, "out", runAt(0))
	assert.NoFileExists(t, "out/.gitignore")
	assert.Equal(t, "*\n", read(t, filepath.Join(folder, ".gitignore")))

	write(t, "kept/.gitignore", "*.log\n")
	save(t, "kept", runAt(0))
	assert.Equal(t, "*.log\n", read(t, "kept/.gitignore"))
}

func TestSaveMasksKeys(t *testing.T) {
	newProject(t)
	t.Setenv("SOME_API_KEY", "scripted-key-1234")
	run := runAt(0, "scripted-key-1234/a")
	folder := save(t, own, run)
	assert.Equal(t, filepath.Join(own, run.ID), folder)
	for _, path := range []string{filepath.Join(folder, runs.ReportFile), filepath.Join(own, runs.HistoryFile)} {
		assert.NotContains(t, read(t, path), "scripted-key")
		assert.Contains(t, read(t, path), "[key]")
	}
}

func TestAKillCostsOnlyItsOwnRun(t *testing.T) {
	newProject(t)
	history := filepath.Join(own, runs.HistoryFile)
	save(t, own, runAt(0, "a/first"))
	save(t, own, runAt(1, "a/torn"))
	write(t, history, strings.TrimSuffix(read(t, history), "}]}\n"))
	write(t, filepath.Join(own, "20260302T130000Z-00000000", ".evals-1.tmp"), `{"version": 1, "ca`)
	assert.Equal(t, []string{"a/torn"}, newestIDs(t, open(t, "evals")))

	save(t, own, runAt(2, "a/last"))
	store := open(t, "evals")
	assert.Equal(t, []string{history + ":2: left out 1 line that cannot be read"}, store.Warnings)
	assert.Len(t, store.History(evals), 3, "the torn line's run is read from its report")
	assert.Equal(t, []string{"a/last"}, newestIDs(t, store))
}

func TestOpenFindsTheNewestRun(t *testing.T) {
	newProject(t)
	old := save(t, own, runAt(0, "a/old"))
	save(t, own, runAt(1, "a/new"))
	save(t, own, with(runAt(2, "task"), func(r *result.Run) { r.AdHoc = true }))
	save(t, "shared", runAt(3, "a/shared"))
	save(t, "shared", with(runAt(4, "pdf/shared"), func(r *result.Run) { r.Dir = "skills" }))
	write(t, "evals/writer.md", "")
	write(t, "artifacts/run/report.json", read(t, filepath.Join(old, runs.ReportFile)))

	for _, tt := range []struct {
		path, results string
		want          []string
	}{
		{"evals", "", []string{"a/new"}},
		{"evals/writer.md", "", []string{"a/new"}},
		{own, "", []string{"a/new"}},
		{old, "", []string{"a/old"}},
		{filepath.Join(old, runs.ReportFile), "shared", []string{"a/old"}},
		{"artifacts", "", []string{"a/old"}},
		{"shared", "", []string{"a/shared", "pdf/shared"}},
		{"shared", "shared", []string{"a/shared", "pdf/shared"}},
		{"evals", "shared", []string{"a/shared"}},
		{"skills", "shared", []string{"pdf/shared"}},
		{".", "shared", []string{"a/shared", "pdf/shared"}},
		{".", "", []string{"a/shared", "pdf/shared"}},
	} {
		store, err := Open([]string{tt.path}, tt.results)
		require.NoError(t, err)
		assert.Equal(t, tt.want, newestIDs(t, store), "%s with EVALS_RESULTS=%s", tt.path, tt.results)
	}

	store := open(t, "evals")
	latest, err := store.Latest()
	require.NoError(t, err)
	assert.True(t, latest[0].AdHoc)
	assert.Len(t, store.History(evals), 2, "a single task is no part of the history")
	assert.Len(t, open(t, old).History(evals), 2, "a named run comes with its history")
}

func TestTheSearchGoesPastTasksAndExportedReports(t *testing.T) {
	newProject(t)
	save(t, own, runAt(0, "a/1"))
	write(t, "report.json", "") // as the shell leaves it for: evals report --format json >report.json
	assert.Equal(t, []string{"a/1"}, newestIDs(t, open(t, ".")))
	save(t, runs.DefaultFolder, with(runAt(1, "task"), func(r *result.Run) { r.Dir, r.AdHoc = ".", true }))
	assert.Equal(t, []string{"a/1"}, newestIDs(t, open(t, ".")))
}

func TestAMovedFolderKeepsItsHistory(t *testing.T) {
	newProject(t)
	save(t, own, with(runAt(0, "a/old"), func(r *result.Run) { r.Dir = "checks" }))
	save(t, own, runAt(1, "a/new"))
	store := open(t, "evals")
	assert.Equal(t, []string{"a/new"}, newestIDs(t, store))
	assert.Len(t, store.History(evals), 2)
}

func TestShards(t *testing.T) {
	otherCommit := func(r *result.Run) { r.Commit = "c0" }
	for name, tt := range map[string]struct {
		runs    []*result.Run
		want    []string
		partial string
		history int
	}{
		"all":       {[]*result.Run{shard(2, 2, runAt(0, "b/2")), shard(1, 2, runAt(1, "a/1"))}, []string{"a/1", "b/2"}, "", 1},
		"a retry":   {[]*result.Run{shard(1, 2, runAt(0, "a/1")), shard(2, 2, runAt(1, "b/old")), shard(2, 2, runAt(2, "b/2"))}, []string{"a/1", "b/2"}, "", 2},
		"in common": {[]*result.Run{shard(1, 2, runAt(0, "a/1", "c/3")), shard(2, 2, runAt(1, "c/3"))}, []string{"a/1", "c/3"}, "", 1},
		"one missing": {[]*result.Run{with(shard(2, 2, runAt(0, "b/2")), otherCommit), shard(1, 2, runAt(1, "a/1"))},
			[]string{"a/1"}, "shard 2 of 2 is missing", 2},
		"cut short": {[]*result.Run{with(shard(2, 3, runAt(0, "b/2")), func(r *result.Run) { r.Partial = "interrupted" })},
			[]string{"b/2"}, "interrupted; shards 1, 3 of 3 are missing", 1},
		"most missing": {[]*result.Run{shard(2, 50, runAt(0, "b/2"))}, []string{"b/2"}, "49 of 50 shards are missing", 1},
	} {
		t.Run(name, func(t *testing.T) {
			newProject(t)
			for i, run := range tt.runs {
				save(t, fmt.Sprint("download/shard-", i), run)
			}
			store := open(t, "download")
			assert.Equal(t, tt.want, newestIDs(t, store))
			all, _ := store.Newest()
			assert.Equal(t, tt.partial, all[0].Partial)
			history := store.History(evals)
			require.Len(t, history, tt.history)
			assert.Equal(t, tt.partial, history[tt.history-1].Partial)
		})
	}
}

func TestFindingsGoToTheShardOfTheirCase(t *testing.T) {
	newProject(t)
	first := save(t, own, shard(1, 2, runAt(0, "a/1")))
	save(t, own, shard(2, 2, runAt(1, "b/2")))
	findings := []result.Finding{{Case: "a/1"}, {Case: "b/2"}}
	for range 2 {
		all, err := open(t, "evals").Newest()
		require.NoError(t, err)
		require.NoError(t, all[0].SetFindings(findings))
	}
	all, _ := open(t, "evals").Newest()
	assert.Equal(t, findings, all[0].Findings)
	run, err := runs.Load(filepath.Join(first, runs.ReportFile))
	require.NoError(t, err)
	assert.Equal(t, findings[:1], run.Findings)
	assert.Equal(t, 1, run.Shard)
}

func TestNoOlderRunStandsInForADamagedOne(t *testing.T) {
	for text, want := range map[string]string{
		"{\n\"version\": 1,\n\"dir\": ":              ":3: the report is damaged: unexpected end of JSON input",
		`{"version": 2}`:                             ": the report is of version 2, and this program reads up to 1: update evals to read it",
		`{"version": 1}`:                             `: not a report: it has no "dir"`,
		`{"version": 1, "dir": "e", "cases":[null]}`: ": the report is damaged: case 1 has no valid outcome",
	} {
		for _, keepHistory := range []bool{true, false} {
			newProject(t)
			save(t, own, runAt(0, "a/old"))
			path := filepath.Join(save(t, own, runAt(1, "a/new")), runs.ReportFile)
			write(t, path, text)
			if !keepHistory {
				require.NoError(t, os.Remove(filepath.Join(own, runs.HistoryFile)))
			}
			_, err := open(t, "evals").Newest()
			require.EqualError(t, err, path+want)

			save(t, own, runAt(2, "a/newer"))
			assert.Equal(t, []string{"a/newer"}, newestIDs(t, open(t, "evals")))
		}
	}
}

func TestRefusals(t *testing.T) {
	newProject(t)
	newest := func(results string, paths ...string) error {
		store, err := Open(paths, results)
		if err == nil {
			_, err = store.Newest()
		}
		return err
	}
	const remedy = ": a live run saves one, and so does any run with EVALS_RESULTS set"
	require.EqualError(t, newest("", "typo"), "typo does not exist: name a folder of evals, a results folder or a report")
	require.EqualError(t, newest("", "evals"), "no run of evals is saved in evals"+remedy)

	a, b := filepath.Join(save(t, own, runAt(0)), runs.ReportFile), filepath.Join(save(t, own, runAt(1)), runs.ReportFile)
	require.EqualError(t, newest("", a, b), b+" and "+a+" are not shards of one run at one commit: name one of them")
	require.EqualError(t, newest("empty", "evals"), "no run of evals is saved in empty (EVALS_RESULTS) for evals"+remedy)

	task := filepath.Join(save(t, own, with(runAt(2), func(r *result.Run) { r.AdHoc = true })), runs.ReportFile)
	require.EqualError(t, newest("", task), task+" is a single task from the command line, not a run of evals")

	history := filepath.Join(own, runs.HistoryFile)
	write(t, history, read(t, history)+`{"version":2}`)
	require.EqualError(t, newest("", "evals"), history+":4: the history is of version 2, and this program reads up to 1: update evals to read it")
}

func TestANewerRunOfAnOverlappingFolderIsPointedOut(t *testing.T) {
	newProject(t)
	warnings := func(path string) []string {
		store := open(t, path)
		newestIDs(t, store)
		return store.Warnings
	}
	ofRoot := func(r *result.Run) { r.Dir = "." }
	save(t, ".results", with(runAt(0, "a/root"), ofRoot))
	_, err := open(t, "evals").Newest()
	require.EqualError(t, err, `no run of evals is saved in evals; the newest run was of the folder ".": give that path to use it`)

	save(t, "evals/.results", runAt(1, "a/below"))
	assert.Equal(t, []string{`the newest run was of the folder "evals": give that path to use it`}, warnings("."))
	save(t, "skills/.results", with(runAt(2, "b/beside"), func(r *result.Run) { r.Dir = "skills" }))
	assert.Empty(t, warnings("evals"))

	save(t, ".results", with(runAt(3, "a/root"), ofRoot))
	assert.Equal(t, []string{`the newest run was of the folder ".": give that path to use it`}, warnings("evals"))
	assert.Empty(t, warnings("."))
}

func TestLastNightsShardDoesNotQuietlyFillAGap(t *testing.T) {
	newProject(t)
	const day = 24 * 60
	lastNight := []string{save(t, "out", shard(1, 2, runAt(0, "a/1"))), save(t, "out", shard(2, 2, runAt(1, "a/2")))}
	save(t, "out", shard(1, 2, runAt(day, "a/1")))
	store := open(t, "out")
	assert.Len(t, newestIDs(t, store), 2)
	assert.Equal(t, []string{"shard 2 of evals ran 24 hours before shard 1, and is merged with it"}, store.Warnings)

	for _, folder := range lastNight {
		require.NoError(t, os.RemoveAll(folder))
	}
	history := open(t, "out").History(evals)
	require.Len(t, history, 2)
	assert.Empty(t, history[0].Partial)
	assert.Equal(t, "shard 2 of 2 is missing", history[1].Partial)
}

func TestFindingsKeepTheFieldsOfALaterRelease(t *testing.T) {
	newProject(t)
	const fields = `"version": 1, "dir": "evals", "later": 1, "cases": [{"id": "a", "outcome": "pass", "later": "<2>"}]`
	write(t, "report.json", "{"+fields+"}")
	all, err := open(t, "report.json").Newest()
	require.NoError(t, err)
	require.NoError(t, all[0].SetFindings([]result.Finding{{Kind: "k"}}))
	assert.JSONEq(t, "{"+fields+`, "findings": [{"kind": "k", "file": "", "line": 0, "message": "", "remedy": ""}]}`, read(t, "report.json"))
	require.NoError(t, all[0].SetFindings(nil))
	assert.JSONEq(t, "{"+fields+"}", read(t, "report.json"))
}
