package git

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evals/evals/internal/sys/repo"
	"github.com/evals/evals/internal/sys/tempdir"
	"github.com/evals/evals/internal/sys/testcache"
	"github.com/evals/evals/internal/text/lazyregexp"
	"github.com/evals/evals/internal/text/order"
)

// Files lists what git does not ignore in dir, from there and in order. top is
// the working tree that holds dir, and need not be a repository. A pattern that
// ignores dir itself, or a folder above it, does not count.
func Files(ctx context.Context, top, dir string) ([]string, error) {
	files, err := Describe(ctx, top, dir)
	var names []string
	for _, f := range files {
		names = append(names, f.Path)
	}
	return names, err
}

// A File is one of [Files]. Info is nil if it was deleted, since git still lists it.
type File struct {
	Path string
	Info fs.FileInfo
}

// Describe is [Files] with what [os.Lstat] says of each.
func Describe(ctx context.Context, top, dir string) ([]File, error) {
	// The answer rests on the user's ignore file, even on its absence, and go test
	// can watch nothing outside the module.
	testcache.Disable()
	args := []string{"ls-files", "-z", "--cached", "--others", "--exclude-standard"}
	for name := repo.Rel(top, dir); name != "."; name = path.Dir(name) {
		args = append(args, "--exclude=!/"+special.ReplaceAllString(name, `\$0`))
	}
	out, err := inWorkingTree(ctx, top, dir, args)
	if err != nil {
		return nil, err
	}
	var files []File
	folders := realFolders{dir: dir, known: map[string]bool{".": true}}
	for _, name := range Fields(out) {
		if !folders.has(path.Dir(path.Clean(name))) {
			files = append(files, File{Path: name})
			continue
		}
		inner := filepath.Join(dir, filepath.FromSlash(name))
		if info, err := os.Lstat(inner); err != nil || !info.IsDir() {
			files = append(files, File{name, info})
			continue
		}
		// git lists a submodule or a nested repository as one entry. Any other folder
		// has taken a tracked file's place, and its files are listed by themselves.
		if !exists(inner, ".git") {
			entry, err := inWorkingTree(ctx, top, dir, []string{"ls-files", "--stage", "--", ":(literal)" + name})
			if err != nil {
				return nil, err
			}
			if !strings.HasPrefix(entry, SubmoduleMode) {
				continue
			}
		}
		nested, err := Describe(ctx, inner, inner)
		if err != nil {
			return nil, err
		}
		for _, below := range nested {
			files = append(files, File{path.Join(name, below.Path), below.Info})
		}
	}
	order.By(files, func(f File) string { return f.Path })
	return slices.CompactFunc(files, func(a, b File) bool { return a.Path == b.Path }), nil
}

// SubmoduleMode starts a submodule's entry in git's listings.
const SubmoduleMode = "160000 "

// realFolders are those in dir that no link leads to. git still lists the files
// of a tracked folder that a link has replaced.
type realFolders struct {
	dir   string
	known map[string]bool
}

func (r realFolders) has(name string) bool {
	is, asked := r.known[name]
	if !asked {
		info, err := os.Lstat(filepath.Join(r.dir, filepath.FromSlash(name)))
		is = err == nil && info.IsDir() && r.has(path.Dir(name))
		r.known[name] = is
	}
	return is
}

// special matches what has a meaning in an ignore pattern.
var special = lazyregexp.New(`[\\*?\[ ]`)

// inWorkingTree runs ls-files in top's repository or, if it has none, in an empty
// one elsewhere, which lets git apply the ignore files all the same.
func inWorkingTree(ctx context.Context, top, dir string, args []string) (string, error) {
	dotGit := filepath.Join(top, ".git")
	if _, err := os.Lstat(dotGit); err == nil {
		out, err := Run(ctx, dir, args...)
		if err == nil {
			return out, nil
		}
		// A .git that is no repository is what a copy of a submodule or a worktree has.
		if _, notOne := Run(ctx, top, "rev-parse", "--resolve-git-dir", dotGit); notOne == nil || exists(dotGit, "config") || exists(dotGit, "info") {
			return "", err
		}
	}
	scratch, err := tempdir.Make("git-")
	if err != nil {
		return "", err
	}
	defer func() { _ = tempdir.Remove(scratch) }()
	if _, err := RunPristine(ctx, scratch, "init", "--quiet", "--bare", "--template="); err != nil {
		return "", err
	}
	return Command{Dir: dir, Env: []string{"GIT_DIR=" + scratch, "GIT_WORK_TREE=" + top}}.Run(ctx, args...)
}

func exists(parts ...string) bool {
	_, err := os.Lstat(filepath.Join(parts...))
	return err == nil
}
