// Package regrade replays the recordings of a working tree or of a git ref, by
// the engine and by the host's own Go tests. It calls no model and saves nothing.
package regrade

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/evals/evals/internal/engine"
	"github.com/evals/evals/internal/project"
	"github.com/evals/evals/internal/project/config"
	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/sys/repo"
	"github.com/evals/evals/internal/sys/tempdir"
	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/text/plain"
)

// A Run is one run of the engine, and the folder of the Go package that made it, if one did.
type Run struct {
	*result.Run
	Package string
}

// Results are what a tree gave. No case is in them twice for one agent.
type Results struct {
	Runs []Run
	// Gaps name the Go tests that gave no results.
	Gaps []string
}

// A tree is a checkout to replay.
type tree struct {
	root, dir string
	// home is the user's working tree, which root is or stands for.
	home    string
	scratch string
}

// WorkingTree replays the evals in dir.
func WorkingTree(ctx context.Context, dir string) (Results, error) { return replay(ctx, dir, "") }

// Commit replays the evals that dir had in a commit, from a temporary copy.
func Commit(ctx context.Context, dir, commit string) (Results, error) {
	return replay(ctx, dir, commit)
}

func replay(ctx context.Context, dir, commit string) (all Results, err error) {
	if dir, err = realPath(dir); err != nil {
		return all, err
	}
	scratch, err := tempdir.Make("compare-")
	if err != nil {
		return all, err
	}
	defer func() { err = errors.Join(err, tempdir.Remove(scratch)) }()
	t := tree{root: repo.Root(dir), home: repo.Root(dir), dir: dir}
	if t.scratch, err = realPath(scratch); err != nil {
		return all, err
	}
	if commit != "" {
		t.root = filepath.Join(t.scratch, "ref", filepath.Base(t.home))
		t.dir = filepath.Join(t.root, repo.Rel(t.home, dir))
		if err := export(ctx, t.home, commit, t.root); err != nil || !exists(t.dir) {
			return all, err
		}
	}
	if all, err = t.goTests(ctx); err != nil {
		return all, err
	}
	own, err := t.evalFiles(ctx)
	all.Runs = withoutRepeats(append(all.Runs, own...))
	return all, cmp.Or(context.Cause(ctx), err)
}

// evalFiles replays as evals run does, under each variant.
func (t tree) evalFiles(ctx context.Context) (all []Run, _ error) {
	p, err := project.Open(t.dir, project.Options{Configure: func(c *config.Config) {
		c.Record, c.Shard = config.RecordNothing, config.Shard{}
		c.Strict, c.SkipStale, c.Compare, c.KeepWorkspaces = false, false, false, false
	}})
	if err != nil {
		return nil, err
	} else if p.ConfigErr != nil {
		return nil, fmt.Errorf("the settings are not valid\n%s", p.Describe(p.ConfigProblems()))
	}
	names := p.Config.VariantNames()
	variants, unvaried := modelVariants(p)
	if len(names) == 0 {
		names = []string{""}
	}
	maps.DeleteFunc(variants, func(name string, _ config.Variant) bool { return slices.Contains(names, name) })
	names = append(names, slices.Sorted(maps.Keys(variants))...)
	maps.Copy(variants, p.Config.Variants)
	for _, name := range names {
		varied := *p
		if name != "" {
			varied.Config.Vary(name)
			variants[name].Apply(&varied.Config)
		}
		run := engine.New(&varied, engine.Options{FromShell: true}).Run(tape.WithLive(ctx, false), engine.Silent)
		if name != "" || len(names) == 1 || unvaried || !result.EvaluatedNone(run.Cases) { // or only its models were ever run
			all = append(all, Run{Run: run})
		}
	}
	return all, nil
}

// modelVariants returns those that a repeated --model has recorded, which no settings name,
// and whether the command has recorded under no variant too.
func modelVariants(p *project.Project) (_ map[string]config.Variant, unvaried bool) {
	variants, seen := map[string]config.Variant{}, map[string]bool{}
	for _, suite := range p.Catalog.Suites {
		if dir := filepath.Dir(p.Catalog.Abs(suite.Path)); !seen[dir] {
			seen[dir] = true
			tape.Asked(dir, func(variant, model string) {
				if unvaried = unvaried || variant == ""; variant == plain.SubtestName(model) {
					variants[variant] = config.Variant{Model: model}
				}
			})
		}
	}
	return variants, unvaried
}

// withoutRepeats drops a case from a run that brought no agent of its own, where
// a Go test had it under the same variant, or has the only answer.
func withoutRepeats(all []Run) []Run {
	type place struct {
		file, name string
		line       int
		stage      result.Stage
	}
	placeOf := func(run Run, c *result.Case) place {
		return place{path.Join(run.Dir, c.File), path.Base(c.ID), c.Line, c.Stage}
	}
	inGo := map[place][]string{} // the variants under which a Go test ran it
	for _, run := range all {
		run.Cases = slices.DeleteFunc(run.Cases, func(c *result.Case) bool {
			at := placeOf(run, c)
			unanswered := run.Package == "" && inGo[at] != nil && c.Outcome != result.Pass && !c.Failing()
			return run.Test == "" && (unanswered || slices.Contains(inGo[at], run.Variant))
		})
		for _, c := range run.Cases {
			if at := placeOf(run, c); run.Package != "" {
				inGo[at] = append(inGo[at], run.Variant)
			}
		}
	}
	return slices.DeleteFunc(all, func(run Run) bool { return len(run.Cases) == 0 })
}

// realPath is absolute and has no links, as the go command's paths are.
func realPath(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

func exists(parts ...string) bool {
	_, err := os.Stat(filepath.Join(parts...))
	return err == nil
}
