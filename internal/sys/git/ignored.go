package git

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/evals/evals/internal/sys/tempdir"
)

// Ignored returns those of names that root's repository would ignore if its
// .gitignore files were those in rules, by path. The names need not exist.
func Ignored(ctx context.Context, root string, rules map[string]string, names []string) ([]string, error) {
	// In the real working tree, git refuses a path that now lies beyond a link.
	scratch, err := tempdir.Make("git-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = tempdir.Remove(scratch) }()
	for name, text := range rules {
		if !filepath.IsLocal(name) {
			continue
		}
		file := filepath.Join(scratch, filepath.FromSlash(name))
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o777), os.WriteFile(file, []byte(text), 0o666)); err != nil {
			return nil, err
		}
	}
	var asked strings.Builder
	for _, name := range names {
		asked.WriteString("./" + name + "\x00") // a leading colon has a meaning
	}
	env := []string{"GIT_DIR=" + filepath.Join(root, ".git"), "GIT_WORK_TREE=" + scratch}
	check := Command{Dir: scratch, Stdin: asked.String(), Env: env, mayFindNothing: true}
	out, err := check.Run(ctx, "check-ignore", "--no-index", "-z", "--stdin")
	ignored := Fields(out)
	for i, name := range ignored {
		ignored[i] = strings.TrimPrefix(name, "./")
	}
	return ignored, err
}
