package workspace

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/evals/evals/internal/sys/filestamp"
	"github.com/evals/evals/internal/sys/git"
)

// watch returns a function that reports whether anything has changed under
// tops, other than the entries directly inside them that are named in except.
func watch(tops []string, except ...string) func() bool {
	// An old file is known by its times. A recent one is read, since clocks are coarse.
	recent := time.Now().Add(-3 * time.Second)
	fingerprint := func() string {
		h := sha256.New()
		for _, top := range tops {
			_ = filepath.WalkDir(top, func(name string, entry fs.DirEntry, err error) error {
				if err == nil && filepath.Dir(name) == top && slices.Contains(except, entry.Name()) {
					return skip(entry)
				}
				info, err := os.Lstat(name)
				if err != nil {
					return nil //nolint:nilerr // its absence is the fingerprint
				}
				link, _ := os.Readlink(name)
				fmt.Fprintln(h, name, info.Mode(), link)
				if info.Mode().IsRegular() && info.ModTime().After(recent) && info.Size() <= maxDiffedBytes {
					content, _ := os.ReadFile(name)
					fmt.Fprintln(h, sha256.Sum256(content))
				} else if !info.IsDir() {
					fmt.Fprintln(h, info.Size(), info.ModTime().UnixNano(), filestamp.Of(info).Changed)
				}
				return nil
			})
		}
		return string(h.Sum(nil))
	}
	was := fingerprint()
	return func() bool { return fingerprint() != was }
}

// watchGit is [watch] for a .git folder, or the file that points to one.
func watchGit(ctx context.Context, dotGit string) func() bool {
	own := follow(dotGit, dotGit, "gitdir: ")
	tops := []string{dotGit, own}
	// A linked worktree, as a host's folder may be, shares its branches, tags and settings with its repository.
	if common := follow(own, filepath.Join(own, "commondir"), ""); common != own {
		for _, name := range []string{"config", "packed-refs", "refs"} {
			tops = append(tops, filepath.Join(common, name))
		}
	}
	files := watch(slices.Compact(tops), "index", "objects", "lfs", "modules", "worktrees")
	index := watch([]string{filepath.Join(own, "index")})
	// git status rewrites the index, so it is the entries that count.
	entries := func() (string, error) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
		defer cancel()
		return git.Run(ctx, filepath.Dir(dotGit), "-c", "core.fsmonitor=false", "ls-files", "-z", "--stage", "-v")
	}
	was, unlisted := entries()
	return func() bool {
		// git is never run under settings that the agent wrote.
		if changed := files(); changed || !index() {
			return changed
		}
		now, err := entries()
		return unlisted != nil || err != nil || now != was
	}
}

// follow returns the folder that one of git's pointer files names, or else otherwise.
func follow(otherwise, file, prefix string) string {
	data, err := os.ReadFile(file)
	if err != nil {
		return otherwise
	}
	target := filepath.FromSlash(strings.TrimSpace(strings.TrimPrefix(string(data), prefix)))
	if filepath.IsAbs(target) {
		return filepath.Clean(target)
	}
	return filepath.Join(filepath.Dir(file), target)
}
