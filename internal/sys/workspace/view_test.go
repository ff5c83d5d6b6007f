//go:build unix

package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	evals "github.com/evals/evals/assert"
	"github.com/evals/evals/internal/testutil/testenv"
)

func unmade(t *testing.T, layout Layout, replay ...Change) *Workspace {
	w := New(t.Context(), func() (Layout, error) { return layout, nil })
	require.NoError(t, w.Replay(replay, nil))
	t.Cleanup(func() { assert.NoError(t, w.Close()) })
	return w
}

// seen is all that a check can learn of name.
func seen(files fs.FS, name string) (string, error) {
	info, err := fs.Stat(files, name)
	if err != nil {
		return "", err
	}
	if !info.IsDir() {
		data, err := fs.ReadFile(files, name)
		return fmt.Sprint(info.Size(), string(data)), err
	}
	entries, err := fs.ReadDir(files, name)
	text := "folder"
	for _, e := range entries {
		if e.Name() != ".git" {
			text += fmt.Sprint(" ", e.Name(), e.Type())
		}
	}
	return text, err
}

func TestAViewShowsWhatTheAgentLeft(t *testing.T) {
	dir := testenv.Dir(t, testenv.Files{"a/a": "1", "a/b/a": "22", "a/b/b": "", "b/c/c": "hidden", "c": "333"})
	require.NoError(t, os.Symlink("b", filepath.Join(dir, "a/c")))
	tree := must(WorkingTree(t.Context(), dir)).Without(func(name string) bool { return name == "b/c/c" })
	names := []string{"."}
	for i := 0; len(names) < 40; i++ {
		names = append(names, path.Join(names[i], "a"), path.Join(names[i], "b"), path.Join(names[i], "c"))
	}
	compared := 0
	for seed := range uint64(24) {
		random := rand.New(rand.NewPCG(seed, 0))
		layout := Layout{Tree: tree, Files: []File{{Path: "a/a", Content: "fixture"}}, StartDir: []string{"", "a"}[seed%2]}
		live, _ := made(t, layout)
		root := must(os.OpenRoot(must(live.Dir())))
		defer root.Close()
		for range 8 { // a step that cannot be taken is skipped
			switch name := names[1+random.IntN(12)]; random.IntN(4) {
			case 0:
				_ = root.RemoveAll(name)
			case 1:
				_ = root.MkdirAll(name, 0o777)
			case 2:
				_ = root.WriteFile(name, []byte(name), 0o644)
			case 3:
				_ = root.Symlink([]string{"a", "../a", "b/a", "../../c"}[random.IntN(4)], name)
			}
		}
		replay := unmade(t, layout, must(live.Changes())...)
		view := replay.View()
		if view == nil {
			continue
		}
		for _, name := range names {
			got, err := seen(view, name)
			if errors.Is(err, evals.ErrNoDir) {
				continue
			}
			want, wantErr := seen(root.FS(), name)
			assert.Equal(t, want, got, "seed %d, %s", seed, name)
			assert.Equal(t, wantErr == nil, err == nil, "seed %d, %s", seed, name)
			compared++
		}
		assert.Empty(t, must(replay.Made()))
	}
	assert.Greater(t, compared, 600)
}

func TestAViewLeavesToTheDiskWhatOnlyItKnows(t *testing.T) {
	layout := Layout{Files: []File{{Path: "README.md", Content: "x"}}}
	w := unmade(t, layout,
		Change{Path: "out", Link: "../x"}, Change{Path: "absolute", Link: "/etc"}, Change{Path: "loop", Link: "loop"},
		Change{Path: "locked", Mode: "0200"}, Change{Path: "where", Content: []byte(Mark), RootMark: Mark})
	for _, name := range []string{"readme.md", ".git/HEAD", "out", "absolute", "loop", "locked", "where"} {
		_, err := fs.Stat(w.View(), name)
		assert.ErrorIs(t, err, evals.ErrNoDir, name)
	}
	must(w.Root())
	assert.Nil(t, w.View(), "a command may have changed the folder")
	assert.Nil(t, unmade(t, layout, Change{Path: "../x"}).View())
	assert.Nil(t, unmade(t, Layout{Prepare: func(string) error { return nil }}).View())
}
