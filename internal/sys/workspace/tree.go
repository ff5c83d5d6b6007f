package workspace

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/evals/evals/internal/sys/git"
	"github.com/evals/evals/internal/sys/private"
	"github.com/evals/evals/internal/sys/repo"
)

const maxTreeBytes = 1 << 30

// A Tree is a repository's files, listed once and shared by the cases of a run.
type Tree struct {
	*listing
	// left has the places in files of those that this tree does without, in order.
	left []int
	// omits picks the paths that are left out.
	omits func(path string) bool
}

// A listing is what all the trees of one repository share.
type listing struct {
	root    string
	files   []treeFile // by path
	outline func() *outline
	sums    sync.Map // func() (string, error), for [Tree.DigestUnder]
	// absent lists the submodules whose files it lacks.
	absent []string

	// These are set for the tree of a commit. objects has what is left out too, by path.
	commit  string
	objects map[string]string
}

type treeFile struct {
	File
	size   int64
	digest func() (string, error)
}

func newTree(root string) *Tree {
	l := &listing{root: root}
	l.outline = sync.OnceValue(func() *outline {
		o := &outline{}
		for _, f := range l.files {
			o.put(f.Path, &node{file: f.File, size: f.size})
		}
		return o
	})
	return &Tree{listing: l, omits: neverCopied}
}

// neverCopied reports whether a path is left out of every tree.
func neverCopied(name string) bool { return InStore(name) || private.Named(name) }

// WorkingTree lists the files under root as they are now, less those that are
// private. root need not be a git repository.
func WorkingTree(ctx context.Context, root string) (*Tree, error) {
	listed, err := git.Describe(ctx, root, root)
	if err != nil {
		return nil, err
	}
	resolvedRoot, err := filepath.EvalSymlinks(root)
	if err != nil {
		return nil, err
	}
	t := newTree(root)
	t.absent = emptySubmodules(ctx, root, listed)
	var size int64
	t.files = make([]treeFile, 0, len(listed))
	for _, f := range listed {
		name, info := f.Path, f.Info
		if info == nil || t.omits(name) {
			continue
		}
		source := filepath.Join(root, filepath.FromSlash(name))
		file := File{Path: name, Source: source}
		if info.Mode()&fs.ModeSymlink != 0 {
			file = File{Path: name, Link: innerLink(resolvedRoot, source, name)}
		}
		if file.Link == "" && !info.Mode().IsRegular() {
			continue
		}
		if size += info.Size(); size > maxTreeBytes {
			return nil, fmt.Errorf("%s is past the limit of %d GiB for a copy of the repository", root, maxTreeBytes>>30)
		}
		t.files = append(t.files, treeFile{file, info.Size(), sync.OnceValues(file.Digest)})
	}
	return t, nil
}

// InStore reports whether a slashed path lies in git's folder or one of ours.
func InStore(name string) bool {
	for part := range strings.SplitSeq(name, "/") {
		if slices.Contains(stores, part) {
			return true
		}
	}
	return false
}

// innerLink returns the target of the link at source if a copy of the link
// would stay inside a copy of the tree, and otherwise "".
func innerLink(resolvedRoot, source, name string) string {
	target, err := os.Readlink(source)
	if err != nil || filepath.IsAbs(target) || !filepath.IsLocal(filepath.Join(filepath.Dir(name), target)) {
		return ""
	}
	if resolved, err := filepath.EvalSymlinks(source); err != nil || !repo.Contains(resolvedRoot, resolved) {
		return ""
	}
	return filepath.ToSlash(target)
}

// HeadTree lists the files of root's current commit, less those that are
// private. A workspace has its history too.
func HeadTree(ctx context.Context, root string) (*Tree, error) {
	if _, err := os.Lstat(filepath.Join(root, ".git")); err != nil {
		return nil, fmt.Errorf("workspace: worktree needs a git repository, and %s is not one", root)
	}
	head, err := git.Run(ctx, root, "rev-parse", "--verify", "HEAD")
	if err != nil {
		return nil, fmt.Errorf("workspace: worktree needs a commit: %w", err)
	}
	t := newTree(root)
	t.commit, t.objects = strings.TrimSpace(head), map[string]string{}
	out, err := git.Run(ctx, root, "ls-tree", "-r", "-z", t.commit)
	if err != nil {
		return nil, err
	}
	// go test's cache sees a new commit through the log that git keeps of HEAD.
	_, _ = os.Stat(filepath.Join(root, ".git", "logs", "HEAD"))
	for _, entry := range git.Fields(out) {
		about, name, _ := strings.Cut(entry, "\t")
		if strings.HasPrefix(about, git.SubmoduleMode) {
			t.absent = append(t.absent, name)
		}
		object := about[strings.LastIndexByte(about, ' ')+1:]
		if t.objects[name] = object; !t.omits(name) {
			t.files = append(t.files, treeFile{File: File{Path: name}, digest: func() (string, error) { return object[:16], nil }})
		}
	}
	return t, nil
}

// Without returns the tree less the files that omit picks, by their paths.
func (t *Tree) Without(omit func(path string) bool) *Tree {
	less := &Tree{listing: t.listing, left: slices.Clone(t.left), omits: func(path string) bool { return t.omits(path) || omit(path) }}
	for i := range t.files {
		if omit(t.files[i].Path) {
			less.left = append(less.left, i)
		}
	}
	less.left = slices.Compact(slices.Sorted(slices.Values(less.left)))
	return less
}

// withDigests returns the tree with those digests, by path, in place of its files' own.
func (t *Tree) withDigests(digests map[string]string) *Tree {
	known := newTree(t.root)
	known.files, known.absent, known.left, known.omits = slices.Clone(t.files), t.absent, t.left, t.omits
	for i, f := range known.files {
		if sum, ok := digests[f.Path]; ok {
			known.files[i].digest = func() (string, error) { return sum, nil }
		}
	}
	return known
}

func (t *Tree) has(i int) bool {
	_, left := slices.BinarySearch(t.left, i)
	return !left
}

func (t *Tree) kept() []File {
	files := make([]File, 0, len(t.files))
	for i, f := range t.files {
		if t.has(i) {
			files = append(files, f.File)
		}
	}
	return files
}
