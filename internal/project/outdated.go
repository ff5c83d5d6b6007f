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
	"time"

	"github.com/evals/evals/discover"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/sys/git"
	"github.com/evals/evals/internal/sys/repo"
	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/text/plain"
)

// Uncommitted returns a digest of each file under root that differs from HEAD.
func Uncommitted(ctx context.Context, root string) map[string]string {
	files, _ := git.Changed(ctx, root, "HEAD") // without them, [Outdated] goes by dates
	return digestsOf(ctx, root, files)
}

// Unlisted returns a digest of each file that p's evals use, and whose changes
// git does not list, from the repository's root.
func (p *Project) Unlisted(ctx context.Context) map[string]string {
	return digestsOf(ctx, p.Catalog.Root, p.unlisted(ctx))
}

// unlisted returns the files in use that are ignored or in a submodule. With no
// commit to compare with, it returns them all.
func (p *Project) unlisted(ctx context.Context) (files []string) {
	catalog := p.Catalog
	listed := map[string]bool{}
	out, _ := git.Run(ctx, catalog.Root, "ls-files", "-z", "--with-tree=HEAD", "--cached", "--others", "--exclude-standard")
	for _, file := range git.Fields(out) {
		for ; !listed[file]; file = path.Dir(file) {
			listed[file] = true
		}
	}
	var places []string
	for _, file := range p.Config.Files() {
		places = append(places, repo.Rel(catalog.Dir, file))
	}
	for _, t := range slices.Concat(catalog.Targets, catalog.Neighbours) {
		if places = append(places, t.Path); t.Kind == discover.Skill {
			places = append(places, path.Dir(t.Path))
		}
	}
	for _, suite := range catalog.Suites {
		places = append(append(places, suite.Path), spec.FilesUsedBy(suite)...)
	}
	for _, place := range slices.Compact(slices.Sorted(slices.Values(places))) {
		if abs := catalog.Abs(place); !listed[repo.Rel(catalog.Root, abs)] {
			files = append(files, filesIn(catalog.Root, abs)...)
		}
	}
	files = slices.DeleteFunc(files, func(file string) bool { return isBookkeeping(file) || isRecording(file) })
	return slices.Compact(slices.Sorted(slices.Values(files)))
}

// filesIn returns the files at or below place, from root.
func filesIn(root, place string) (files []string) {
	_ = filepath.WalkDir(place, func(file string, entry fs.DirEntry, err error) error {
		switch {
		case entry == nil: // place itself cannot be read
			return err
		case entry.IsDir() && slices.Contains([]string{".git", ".results", "node_modules"}, entry.Name()):
			return filepath.SkipDir
		case !entry.IsDir():
			files = append(files, repo.Rel(root, file))
		}
		return nil
	})
	return files
}

// isBookkeeping reports whether file is the baseline, the manifest or the like.
func isBookkeeping(file string) bool {
	return path.Base(path.Dir(file)) == ".evals" && !isSettings(file) || strings.Contains("/"+file, "/.evals/cache/")
}

func isRecording(file string) bool { return strings.Contains("/"+file, "/"+tape.Recordings+"/") }

func digestsOf(ctx context.Context, root string, files []string) map[string]string {
	digests := map[string]string{}
	for _, file := range files {
		digests[file] = digestOf(ctx, filepath.Join(root, file))
	}
	return digests
}

// digestOf returns "" for what is missing, or is neither a regular file nor a
// repository, which git lists as one entry however much changes in it.
func digestOf(ctx context.Context, file string) string {
	sum := sha256.New()
	info, err := os.Stat(file)
	switch {
	case err != nil:
		return ""
	case info.Size() > 1<<30: // more than any case is given, and slow to read
		fmt.Fprintln(sum, info.Size(), info.ModTime().UnixNano())
	case info.Mode().IsRegular():
		f, err := os.Open(file)
		if err != nil {
			return ""
		}
		defer f.Close()
		fmt.Fprintln(sum, info.Mode()&0o100 != 0) // the one bit that git keeps
		_, _ = io.Copy(sum, f)                    // a part differs from the whole
	case isRepository(file):
		inner, _ := git.Files(ctx, file, file) // none differs from some
		for _, name := range inner {
			if !isBookkeeping(name) && !isRecording(name) {
				fmt.Fprintln(sum, name, digestOf(ctx, filepath.Join(file, name)))
			}
		}
	default:
		return ""
	}
	return fmt.Sprintf("%.8x", sum.Sum(nil))
}

// isRepository follows no link, which could lead in a circle.
func isRepository(dir string) bool {
	info, err := os.Lstat(dir)
	_, noGit := os.Lstat(filepath.Join(dir, ".git"))
	return err == nil && info.IsDir() && noGit == nil
}

// Outdated says why a saved run of the folder dir is not of the files as they
// are now, or returns "". Committing what was run changes nothing.
//
// A run is outdated by a change to a tracked file or its executable bit, other than
// bookkeeping; to an untracked or ignored file that the evals use, or any that git
// lists if a case copied the repository; or to a recording, unless it was live. So is
// a run whose commit the clone lacks. With no commit, digests and dates decide.
func Outdated(ctx context.Context, dir string, run *result.Run) string {
	root := repo.Root(dir)
	head, _ := git.Head(ctx, root)
	var changed, tracked []string
	switch {
	case run.Commit == "":
		changed = newerThan(run.Started, root, filesIn(root, root))
	case head == "": // downloaded results, with no checkout to hold them against
		return ""
	default:
		var err error
		if changed, err = changedSince(ctx, root, run); err != nil {
			return fmt.Sprintf("it is of commit %.7s, which is not in this clone", run.Commit)
		}
		listed, _ := git.Run(ctx, root, "ls-files", "-z", "--with-tree="+run.Commit)
		tracked = slices.Sorted(slices.Values(git.Fields(listed)))
	}
	p, err := Open(dir, Options{})
	copied := err == nil && slices.ContainsFunc(p.Catalog.Suites, func(suite *discover.Suite) bool {
		return CopiesRepository(suite) && slices.ContainsFunc(run.Cases, func(c *result.Case) bool { return c.File == suite.Path && len(c.Trials) > 0 })
	})
	for _, file := range changed {
		abs := filepath.Join(root, file)
		_, counts := slices.BinarySearch(tracked, file)
		switch {
		case isBookkeeping(file):
			counts = false
		case isRecording(file):
			counts = !run.Live && repo.Contains(dir, abs)
		case !counts: // reports and logs come and go, so it has to be one that evals use
			counts = err != nil || copied || p.uses(repo.Rel(dir, abs)) || run.Test != "" && path.Ext(file) == ".go" ||
				slices.ContainsFunc(run.Cases, func(c *result.Case) bool { return filepath.Join(dir, c.File) == abs })
		}
		if counts {
			return hasChanged(file)
		}
	}
	for _, file := range slices.Sorted(maps.Keys(run.Unlisted)) {
		if run.Unlisted[file] != digestOf(ctx, filepath.Join(root, file)) {
			return hasChanged(file)
		}
	}
	if err == nil && !run.InGo {
		if added := p.unlistedSince(ctx, run); len(added) > 0 {
			return hasChanged(added[0])
		}
	}
	return ""
}

func hasChanged(file string) string { return plain.Line(file) + " has changed since" }

// unlistedSince returns the unlisted files that run did not know.
func (p *Project) unlistedSince(ctx context.Context, run *result.Run) []string {
	files := slices.DeleteFunc(p.unlisted(ctx), func(file string) bool {
		_, known := run.Unlisted[file]
		return known
	})
	// One that was moved here keeps its date, but a run of one file, or of an older release, did not note them all.
	if run.Unlisted == nil || run.Partial != "" {
		return newerThan(run.Started, p.Catalog.Root, files)
	}
	return files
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
		return listed && was == digestOf(ctx, filepath.Join(root, file))
	}), err
}

// newerThan is what can be told with neither a commit nor a digest.
func newerThan(date time.Time, root string, files []string) []string {
	return slices.DeleteFunc(files, func(file string) bool {
		info, err := os.Lstat(filepath.Join(root, file))
		return err != nil || !info.ModTime().After(date)
	})
}
