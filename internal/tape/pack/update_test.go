package pack

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/evals/evals/internal/testutil/testenv"
)

func TestWritingTheSameDocumentChangesNoFile(t *testing.T) {
	dir := newStore(t)
	path, doc := filepath.Join(dir, "a.json"), asking(prompt("a"))
	put(t, path, doc)
	var indented bytes.Buffer
	require.NoError(t, json.Indent(&indented, []byte(doc), "", "\t"))
	unchanged(t, dir, func() {
		put(t, path, doc)
		put(t, path, indented.String())
	})
}

func TestAFailedUpdateChangesNoFile(t *testing.T) {
	dir := newStore(t)
	path := filepath.Join(dir, "a.json")
	put(t, path, asking(prompt("a")))
	unchanged(t, dir, func() {
		refused := errors.New("refused")
		assert.Same(t, refused, Update(path, func([]byte, error) ([]byte, error) { return nil, refused }))
		assert.ErrorContains(t, Update(path, func([]byte, error) ([]byte, error) { return []byte("{"), nil }), "cannot write "+path+": not JSON")
	})
}

func TestASharedFileGoesWithItsLastUser(t *testing.T) {
	dir := newStore(t)
	a, b := filepath.Join(dir, "a.json"), filepath.Join(dir, "sub", "b.json")
	put(t, a, asking(prompt("old")))
	put(t, b, asking(prompt("old")))
	put(t, a, asking(prompt("new")))
	assert.Len(t, sharedFiles(dir), 2)
	put(t, b, asking(prompt("new")))
	assert.Len(t, sharedFiles(dir), 1)
	drop(t, a)
	assert.Equal(t, asking(prompt("new")), get(t, b))
	drop(t, b)
	drop(t, b)
	assert.NoDirExists(t, dir)
	assert.DirExists(t, filepath.Dir(dir))
}

func TestADamagedRecordingKeepsEverySharedFile(t *testing.T) {
	dir := newStore(t)
	put(t, filepath.Join(dir, "a.json"), asking(prompt("a")))
	testenv.Write(t, dir, testenv.Files{"b.json": "<<<<<<< HEAD"})
	drop(t, filepath.Join(dir, "a.json"))
	assert.Len(t, sharedFiles(dir), 1)
}

func TestAnotherProcessCanStartAndStopUsingASharedFile(t *testing.T) {
	dir := newStore(t)
	path := func(name any) string { return filepath.Join(dir, fmt.Sprint(name, ".json")) }
	elsewhere := func(do func()) {
		ours, _ := censuses.LoadAndDelete(store(dir))
		do()
		censuses.Store(store(dir), ours)
	}
	for i := range 40 { // enough for one census to last
		put(t, path(i), asking(prompt(i)))
	}
	put(t, path("twin"), asking(prompt(2)))
	drop(t, path(0))

	elsewhere(func() { put(t, path("new"), asking(prompt(1))) })
	drop(t, path(1))
	assert.Equal(t, asking(prompt(1)), get(t, path("new")))

	elsewhere(func() { drop(t, path("twin")) })
	drop(t, path(2))
	assert.Len(t, sharedFiles(dir), 38)
}

// Allocations stand in for time, which a busy machine distorts.
func TestWorkIsLinear(t *testing.T) {
	prompts := func(n, round int) (texts []string) {
		for i := range n {
			texts = append(texts, prompt([]int{i, round}))
		}
		return texts
	}
	for name, record := range map[string]func(dir string, n, round int){
		"recordings": func(dir string, n, round int) {
			for i, text := range prompts(n, round) {
				path := filepath.Join(dir, fmt.Sprint(i, ".json"))
				put(t, path, asking(prompt(round), text+"draft"))
				put(t, path, asking(prompt(round), text))
			}
		},
		"requests": func(dir string, n, round int) {
			put(t, filepath.Join(dir, "a.json"), asking(prompts(n, round)...))
			put(t, filepath.Join(dir, "b.json"), asking(prompts(n, round)...))
		},
	} {
		work := func(n int) float64 {
			dir, round := newStore(t), 0
			return testing.AllocsPerRun(1, func() { round++; record(dir, n, round) })
		}
		assert.Less(t, work(48), 5*work(12), name)
	}
}

func TestBranchesThatRecordDifferentCasesMerge(t *testing.T) {
	repo := testenv.Repo(t, testenv.Files{"README": ""})
	path := func(name string) string { return filepath.Join(repo, rootFolder, name+".json") }
	doc := func(name string) string { return asking(prompt("old"), prompt("new"), prompt(name)+"Be brief.") }
	commit := func() {
		testenv.Git(t, repo, "add", "-A")
		testenv.Git(t, repo, "commit", "-m", "Record")
	}
	put(t, path("a"), asking(prompt("old"), prompt("a"))) // b is a new case
	commit()
	testenv.Git(t, repo, "tag", "base")
	for _, name := range []string{"a", "b"} {
		testenv.Git(t, repo, "checkout", "-b", name, "base")
		put(t, path(name), doc(name))
		commit()
	}
	testenv.Git(t, repo, "merge", "--no-edit", "a")
	assert.Equal(t, doc("a"), get(t, path("a")))
	assert.Equal(t, doc("b"), get(t, path("b")))
}

const (
	storeVariable             = "PACK_TEST_STORE"
	processes, workers, turns = 3, 3, 6
)

// count adds to a counter in one recording, and moves another between prompts
// that every worker uses.
func count(dir, worker string) error {
	for i := range turns {
		err := Update(filepath.Join(dir, "counter.json"), func(doc []byte, err error) ([]byte, error) {
			var counter struct{ N int }
			if err == nil {
				err = json.Unmarshal(doc, &counter)
			} else if errors.Is(err, fs.ErrNotExist) {
				err = nil
			}
			return fmt.Appendf(nil, `{"version":2,"n":%d,"inputs":%s}`, counter.N+1, quote(prompt(counter.N))), err
		})
		if err != nil {
			return err
		}
		err = Update(filepath.Join(dir, worker+".json"), func(_ []byte, err error) ([]byte, error) {
			if i == 0 {
				err = nil
			}
			return []byte(asking(prompt(i))), err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func TestConcurrentUpdatesLoseNothing(t *testing.T) {
	var group errgroup.Group
	if dir := os.Getenv(storeVariable); dir != "" {
		for i := range workers {
			group.Go(func() error { return count(dir, fmt.Sprint(os.Getpid(), "-", i)) })
		}
		require.NoError(t, group.Wait())
		return
	}
	dir := newStore(t)
	for range processes {
		group.Go(func() error {
			child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
			child.Env = append(os.Environ(), storeVariable+"="+dir)
			if out, err := child.CombinedOutput(); err != nil {
				return fmt.Errorf("%w: %s", err, out)
			}
			return nil
		})
	}
	require.NoError(t, group.Wait())
	assert.Contains(t, get(t, filepath.Join(dir, "counter.json")), fmt.Sprintf(`"n":%d,`, processes*workers*turns))
	for name := range testenv.Read(t, dir) {
		if strings.Contains(name, "-") {
			assert.Equal(t, asking(prompt(turns-1)), get(t, filepath.Join(dir, name)))
		}
	}
	assert.Len(t, sharedFiles(dir), 2)
}
