package project

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/sys/git"
	"github.com/evals/evals/internal/sys/repo"
	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/text/plain"
)

// Uncommitted returns a digest of each file under root that differs from HEAD.
func Uncommitted(ctx context.Context, root string) map[string]string {
	files, _ := git.Changed(ctx, root, "HEAD") // without them, [Outdated] goes by dates
	digests := map[string]string{}
	for _, file := range files {
		digests[file] = digestOf(filepath.Join(root, file))
	}
	return digests
}

// digestOf returns "" for what is missing, or is no regular file.
func digestOf(file string) string {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	f, err := os.Open(file)
	if err != nil {
		return ""
	}
	defer f.Close()
	sum := sha256.New()
	_, _ = io.Copy(sum, f) // a part differs from the whole
	return fmt.Sprintf("%.8x", sum.Sum(nil))
}

// Outdated says why a saved run of the folder dir is not of the files as they
// are now, or returns "". Committing what was run changes nothing.
func Outdated(ctx context.Context, dir string, run *result.Run) string {
	root := repo.Root(dir)
	head, _ := git.Head(ctx, root)
	var changed, tracked []string
	switch {
	case run.Commit == "":
		changed = newerThan(run.Started, root)
	case head == "": // downloaded results, with no checkout to hold them against
	default:
		var err error
		if changed, err = changedSince(ctx, root, run); err != nil {
			return fmt.Sprintf("it is of commit %.7s, which is not in this clone", run.Commit)
		}
		listed, _ := git.Run(ctx, root, "ls-files", "-z", "--with-tree="+run.Commit)
		tracked = slices.Sorted(slices.Values(git.Fields(listed)))
	}
	open := sync.OnceValues(func() (*Project, error) { return Open(dir, Options{}) })
	for _, file := range changed {
		abs := filepath.Join(root, file)
		_, counts := slices.BinarySearch(tracked, file)
		switch {
		case path.Base(path.Dir(file)) == ".evals" && !isSettings(file), strings.Contains("/"+file, "/.evals/cache/"):
			counts = false // the baseline and the manifest
		case strings.Contains("/"+file, "/"+tape.Recordings+"/"):
			counts = !run.Live && repo.Contains(dir, abs)
		case !counts: // reports and logs come and go, so it has to be one that evals use
			p, err := open()
			counts = err != nil || p.uses(repo.Rel(dir, abs)) || run.Test != "" && path.Ext(file) == ".go" ||
				slices.ContainsFunc(run.Cases, func(c *result.Case) bool { return filepath.Join(dir, c.File) == abs })
		}
		if counts {
			return plain.Line(file) + " has changed since"
		}
	}
	return ""
}

func changedSince(ctx context.Context, root string, run *result.Run) ([]string, error) {
	if strings.HasPrefix(run.Commit, "-") {
		return nil, fs.ErrInvalid
	}
	differing, err := git.Run(ctx, root, "diff", "-z", "--name-only", "--no-renames", "--relative", run.Commit, "--")
	if err != nil {
		return nil, err
	}
	untracked, err := git.Run(ctx, root, "ls-files", "-z", "--others", "--exclude-standard")
	files := slices.AppendSeq(git.Fields(differing+untracked), maps.Keys(run.Uncommitted))
	slices.Sort(files)
	return slices.DeleteFunc(slices.Compact(files), func(file string) bool {
		if run.Dirty && run.Uncommitted == nil { // an older release saved it
			info, err := os.Stat(filepath.Join(root, file))
			return err == nil && !info.ModTime().After(run.Started)
		}
		was, listed := run.Uncommitted[file]
		return listed && was == digestOf(filepath.Join(root, file))
	}), err
}

// newerThan is what can be told without a commit.
func newerThan(date time.Time, root string) (files []string) {
	_ = filepath.WalkDir(root, func(file string, entry fs.DirEntry, err error) error {
		switch {
		case entry == nil: // root itself cannot be read
			return err
		case entry.IsDir() && slices.Contains([]string{".git", ".results", "node_modules"}, entry.Name()):
			return filepath.SkipDir
		case !entry.IsDir():
			if info, err := entry.Info(); err == nil && info.ModTime().After(date) {
				files = append(files, repo.Rel(root, file))
			}
		}
		return nil
	})
	return files
}
