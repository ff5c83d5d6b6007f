package workspace

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evals/evals/internal/sys/git"
)

// emptySubmodules returns the submodules that have none of files, which are in order.
func emptySubmodules(ctx context.Context, root string, files []git.File) (empty []string) {
	for _, file := range files {
		if path.Base(file.Path) != ".gitmodules" {
			continue
		}
		dir := path.Dir(file.Path)
		out, _ := git.Run(ctx, filepath.Join(root, filepath.FromSlash(dir)), "ls-files", "-z", "--stage") // outside git there are none
		for _, entry := range git.Fields(out) {
			if !strings.HasPrefix(entry, git.SubmoduleMode) {
				continue
			}
			_, name, _ := strings.Cut(entry, "\t")
			name = path.Join(dir, name)
			i, _ := slices.BinarySearchFunc(files, name+"/", func(f git.File, name string) int { return strings.Compare(f.Path, name) })
			if i == len(files) || !strings.HasPrefix(files[i].Path, name+"/") {
				empty = append(empty, name)
			}
		}
	}
	return empty
}

// Complete refuses a tree whose copy would have an empty folder for a submodule.
func (t *Tree) Complete() error {
	switch i := slices.IndexFunc(t.absent, func(name string) bool { return !t.omits(name) }); {
	case i < 0:
		return nil
	case t.commit != "":
		return fmt.Errorf("workspace: worktree cannot hold the submodule %s; use workspace: repo, which copies its files", t.absent[i])
	default:
		return fmt.Errorf("the submodule %s is not checked out; run git submodule update --init --recursive", t.absent[i])
	}
}
