package script

import (
	"cmp"
	"context"
	"os"
	"path/filepath"

	"github.com/evals/evals/internal/sys/proc"
	"github.com/evals/evals/internal/sys/repo"
	"github.com/evals/evals/internal/sys/tempdir"
)

// A place is where code runs. A sandbox is there to hide the repository, so
// under one it is a scratch folder with a copy of the code.
type place struct{ root, dir, scratch string }

func enter(ctx context.Context, root, dir string, files ...string) (at place, err error) {
	at = place{root: cmp.Or(root, dir), dir: dir}
	if len(proc.PolicyOf(ctx).Sandbox) == 0 {
		return at, nil
	}
	if at.scratch, err = tempdir.Make("code-"); err != nil {
		return at, err
	}
	if err = at.fill(files); err != nil {
		at.leave()
	}
	return at, err
}

func (at place) fill(files []string) error {
	sources, err := Sources(at.root, at.dir, files...)
	if err != nil {
		return err
	}
	for _, file := range sources {
		data, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		if err := cmp.Or(os.MkdirAll(filepath.Dir(at.path(file)), 0o777), proc.WriteProgram(at.path(file), string(data))); err != nil {
			return err
		}
	}
	return os.MkdirAll(at.path(at.dir), 0o777)
}

func (at place) leave() {
	if at.scratch != "" {
		_ = tempdir.Remove(at.scratch) // the call's outcome matters more
	}
}

// path returns where the code finds one of the repository's files.
func (at place) path(file string) string {
	if at.scratch == "" || file == "" || !repo.Contains(at.root, file) {
		return file
	}
	return filepath.Join(at.scratch, repo.Rel(at.root, file))
}

func (at place) command(ctx context.Context, argv []string, keys bool) proc.Command {
	policy := proc.PolicyOf(ctx)
	c := proc.Command{Name: argv[0], Args: argv[1:], Dir: at.dir, Env: proc.Env(ctx)}
	switch {
	case at.scratch != "":
		ctx = proc.WithPolicy(ctx, proc.Policy{Sandbox: policy.Sandbox, PassEnv: policy.PassEnv, Root: at.scratch})
		c = proc.Shell(ctx, at.path(at.dir), `exec "$0" "$@"`)
		c.Args = append(c.Args, argv...)
	case keys:
		c.Env = proc.HostEnv(policy.Withhold...)
	}
	c.Env = append(c.Env, "PYTHONDONTWRITEBYTECODE=1", "PWD="+c.Dir)
	return c
}
