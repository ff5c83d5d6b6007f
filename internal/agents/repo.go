package agents

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/evals/evals/internal/sys/repo"
	"github.com/evals/evals/internal/sys/workspace"
	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/text/digest"
)

// How a recording labels the parts of a repository.
const (
	fileLabel    = "the repository's file "
	listingLabel = "the list of files in "
	subtreeLabel = "something under "

	absent = "absent"
	// mostDigests keeps the recording of a large tree readable.
	mostDigests = 150
)

// repoInputs fingerprint files of the repository.
type repoInputs struct {
	// Depth, if set, means the whole tree, with a digest for each file or
	// folder that many levels down.
	Depth   int          `json:"depth,omitempty"`
	Digests tape.Listing `json:"digests,omitempty"`
}

// repoInputs fingerprints the part of the repository that work depends on: what
// our own tools touched or, where we could not see, all of it.
func (r *recorder) repoInputs(ctx context.Context, work *run) (in repoInputs, err error) {
	if r.site == nil {
		return in, nil
	}
	tree, err := r.site.seenTree(ctx)
	if tree == nil || err != nil {
		return in, err
	}
	labels, blind := r.touched(work)
	if blind && len(r.site.Globs) == 0 {
		in.Depth, labels = depthFor(tree), nil
	}
	in.Digests, err = digestTree(tree, in.Depth, r.site.Globs, labels)
	return in, err
}

// repoChanges says how the repository differs from what a run depended on.
func (r *recorder) repoChanges(ctx context.Context, recorded repoInputs) ([]string, error) {
	if r.site == nil {
		return nil, nil
	}
	tree, err := r.site.seenTree(ctx)
	if tree == nil || err != nil {
		return nil, err
	}
	var labels []string
	if recorded.Depth == 0 {
		labels = slices.Collect(maps.Keys(recorded.Digests))
	}
	current, err := digestTree(tree, recorded.Depth, r.site.Globs, labels)
	return recorded.Digests.Changes(current), err
}

// touched labels what the agent read or changed. blind is set if it could have read more.
func (r *recorder) touched(work *run) (labels []string, blind bool) {
	root, blind := r.root(), r.Opaque || r.site.HasSetup
	for _, c := range work.Files {
		labels = append(labels, fileLabel+c.Path)
	}
	for _, call := range work.ToolCalls {
		var args struct{ Path string }
		_ = json.Unmarshal(call.Args, &args) // the tool itself refused unreadable arguments
		prefix := fileLabel
		switch call.Name {
		case "run_command":
			blind = blind || r.task.Shell
			continue
		case "list_files":
			prefix = listingLabel
		case "read_file", "write_file":
		default:
			continue
		}
		name := path.Join(".", r.site.Start, filepath.ToSlash(args.Path))
		labels = append(labels, prefix+name)
		if behind, err := filepath.EvalSymlinks(filepath.Join(root, name)); err == nil && root != "" && repo.Contains(root, behind) {
			labels = append(labels, prefix+repo.Rel(root, behind))
		}
	}
	return labels, blind
}

// depthFor returns the most levels of paths that can each have a digest.
func depthFor(tree *workspace.Tree) int {
	const deepest = 32
	for depth := 1; depth < deepest; depth++ {
		if len(labelsTo(tree, ".", depth+1)) > mostDigests {
			return depth
		}
	}
	return deepest
}

// labelsTo labels all that is below dir: files one by one down to depth, and whole folders there.
func labelsTo(tree *workspace.Tree, dir string, depth int) (labels []string) {
	for name, isFolder := range tree.Entries(dir) {
		switch {
		case !isFolder:
			labels = append(labels, fileLabel+name)
		case depth == 1:
			labels = append(labels, subtreeLabel+name)
		default:
			labels = append(labels, labelsTo(tree, name, depth-1)...)
		}
	}
	return labels
}

// digestTree fingerprints the whole tree to depth or, if that is zero, the
// files that match globs and what labels name.
func digestTree(tree *workspace.Tree, depth int, globs, labels []string) (tape.Listing, error) {
	if depth > 0 {
		labels, globs = labelsTo(tree, ".", depth), nil
	}
	for _, glob := range globs {
		top, _ := doublestar.SplitPattern(path.Clean(glob))
		if strings.Contains(glob, `\`) {
			top = "."
		}
		for _, file := range tree.Paths(top) {
			if covers(glob, file) {
				labels = append(labels, fileLabel+file)
			}
		}
	}
	in := tape.Listing{}
	for _, label := range labels {
		sum, err := digestPart(tree, label)
		if err != nil {
			return nil, err
		}
		in[label] = cmp.Or(sum, absent)
	}
	return in, nil
}

// digestPart returns "" if label names nothing in tree.
func digestPart(tree *workspace.Tree, label string) (string, error) {
	if dir, ok := strings.CutPrefix(label, subtreeLabel); ok {
		return tree.DigestUnder(dir)
	}
	var parts []string
	if dir, ok := strings.CutPrefix(label, listingLabel); ok {
		for name := range tree.Entries(dir) {
			parts = append(parts, path.Base(name))
		}
	} else if file, ok := strings.CutPrefix(label, fileLabel); ok {
		sum, err := tree.Digest(file)
		if sum == "" || err != nil {
			return "", err
		}
		parts = []string{file, sum}
	}
	if parts == nil {
		return "", nil
	}
	return digest.Of(slices.Compact(parts)...), nil
}

// covers reports whether glob matches file or one of its folders.
func covers(glob, file string) bool {
	glob = path.Clean(glob)
	return doublestar.MatchUnvalidated(glob, file) || doublestar.MatchUnvalidated(glob+"/**", file)
}
