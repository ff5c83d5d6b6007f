package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/evals/evals/internal/sys/git"
)

// placeholder is what history shows for each version of a file that is left out.
const placeholder = "(left out)\n"

// A clone is a repository with the user's commits, branches and tags, and none of
// the content that its tree leaves out. It shares nothing with the user's, as a
// linked worktree would, so nothing done in it reaches their refs, settings or hooks.
type clone struct {
	ctx  context.Context
	tree *Tree
	dir  string
	// err is the first failure. No command runs after it.
	err error
}

// cloneTo makes dir, which is empty, a clone with t's commit checked out.
func (t *Tree) cloneTo(ctx context.Context, dir string) error {
	c := &clone{ctx: ctx, tree: t, dir: dir}
	c.own("", "init", "--quiet", "--initial-branch=main", "--template=", "--object-format="+c.ask("--show-object-format"))
	c.own("", "config", "user.name", "evals")
	c.own("", "config", "user.email", "evals@localhost")
	if c.ask("--is-shallow-repository") == "true" {
		c.copy(c.gitPath("shallow"), c.inGit("shallow"))
	}
	refs := c.users("for-each-ref", "--format=create %(refname) %(objectname)", "refs/heads", "refs/tags", "refs/remotes")
	refs += c.copyObjects()
	c.own("", "update-ref", "--no-deref", "HEAD", t.commit)
	c.own(refs, "update-ref", "--stdin")
	c.checkOut()
	return c.err
}

// copyObjects copies the history, and returns the refs that stand in for what it leaves out.
func (c *clone) copyObjects() (refs string) {
	shown, hidden := map[string]bool{}, map[string]bool{}
	for name, object := range c.tree.objects {
		if c.tree.omits(name) {
			hidden[object] = true
		} else {
			shown[object] = true
		}
	}
	// Each of a file's names is looked at, since it may have been renamed.
	history := []string{"--branches", "--tags", "--remotes", c.tree.commit}
	changes := git.Fields(c.users(append([]string{"log", "--raw", "-z", "-m", "--root", "--no-renames", "--no-abbrev", "--no-show-signature", "--format="}, history...)...))
	versions := map[string][]string{} // by path, newest first
	for i := 0; i+1 < len(changes); i += 2 {
		if about := strings.Fields(changes[i]); len(about) == 5 && about[4] != "D" {
			versions[changes[i+1]] = append(versions[changes[i+1]], about[3])
		}
	}
	ignored := c.ignored(versions)
	for name, objects := range versions {
		if ignored[name] || c.tree.omits(name) {
			for _, object := range objects {
				hidden[object] = true
			}
		}
	}

	var copied, replaced strings.Builder
	stand := strings.TrimSpace(c.own(placeholder, "hash-object", "-w", "--stdin"))
	for line := range strings.Lines(c.users(append([]string{"rev-list", "--objects", "--no-object-names", "--missing=allow-any"}, history...)...)) {
		if object := strings.TrimSpace(line); hidden[object] && !shown[object] && object != stand {
			// A commit needs the object to exist, and the ref keeps git from checking its hash.
			c.copy(c.loose(stand), c.loose(object))
			fmt.Fprintf(&replaced, "create refs/replace/%s %s\n", object, stand)
		} else {
			copied.WriteString(line)
		}
	}
	borrow := git.Command{Dir: c.dir, Pristine: true, Stdin: copied.String(), Env: []string{"GIT_ALTERNATE_OBJECT_DIRECTORIES=" + c.gitPath("objects")}}
	c.run(borrow, "pack-objects", "--quiet", "--window=0", c.inGit("objects/pack/pack"))
	return replaced.String()
}

// ignored picks the paths in history that the commit does not track and git ignores.
//
// A .gitignore that has been deleted counts as it last was.
func (c *clone) ignored(versions map[string][]string) map[string]bool {
	var gone []string
	rules, seen := map[string]string{}, map[string]bool{}
	for name := range versions {
		if _, tracked := c.tree.objects[name]; tracked {
			continue
		}
		gone = append(gone, name)
		for dir := path.Dir(name); !seen[dir]; dir = path.Dir(dir) {
			seen[dir] = true
			file := path.Join(dir, ".gitignore")
			if text, err := os.ReadFile(filepath.Join(c.tree.root, filepath.FromSlash(file))); err == nil {
				rules[file] = string(text)
			} else if old := versions[file]; old != nil { // it may have gone with its folder
				rules[file] = c.users("cat-file", "blob", old[0])
			}
		}
	}
	if c.err != nil || gone == nil {
		return nil
	}
	gone, c.err = git.Ignored(c.ctx, c.tree.root, rules, gone)
	ignored := map[string]bool{}
	for _, name := range gone {
		ignored[name] = true
	}
	return ignored
}

// checkOut writes the files. The others are marked, so that git does not show them as deleted.
func (c *clone) checkOut() {
	var wanted, skipped strings.Builder
	for name := range c.tree.objects {
		if c.tree.omits(name) {
			skipped.WriteString(name + "\x00")
		} else {
			wanted.WriteString(name + "\x00")
		}
	}
	c.own("", "read-tree", "HEAD")
	c.own(skipped.String(), "update-index", "--skip-worktree", "-z", "--stdin")
	// Only the user's repository has its filters, such as Git LFS. This writes no index.
	borrow := git.Command{Dir: c.tree.root, Stdin: wanted.String(), Env: []string{"GIT_INDEX_FILE=" + c.inGit("index")}}
	c.run(borrow, "checkout-index", "--prefix="+filepath.ToSlash(c.dir)+"/", "-z", "--stdin")
}

// own runs git in the clone.
func (c *clone) own(stdin string, args ...string) string {
	return c.run(git.Command{Dir: c.dir, Pristine: true, Stdin: stdin}, args...)
}

// users runs git in the user's repository.
func (c *clone) users(args ...string) string {
	return c.run(git.Command{Dir: c.tree.root, Env: []string{"GIT_NO_REPLACE_OBJECTS=1"}}, args...)
}

func (c *clone) run(command git.Command, args ...string) (out string) {
	if c.err == nil {
		out, c.err = command.Run(c.ctx, args...)
	}
	return out
}

func (c *clone) ask(args ...string) string {
	return strings.TrimSpace(c.users(append([]string{"rev-parse"}, args...)...))
}

// gitPath returns where the user's repository keeps name, and inGit where the clone does.
func (c *clone) gitPath(name string) string {
	if name = c.ask("--git-path", name); filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(c.tree.root, name)
}

func (c *clone) inGit(name string) string {
	return filepath.Join(c.dir, ".git", filepath.FromSlash(name))
}

// loose returns the file that holds an object of the clone's outside any pack.
func (c *clone) loose(object string) string {
	return c.inGit("objects/" + object[:2] + "/" + object[2:])
}

func (c *clone) copy(from, to string) {
	if c.err == nil {
		data, err := os.ReadFile(from)
		c.err = errors.Join(err, os.MkdirAll(filepath.Dir(to), 0o777), os.WriteFile(to, data, 0o666))
	}
}
