package main

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/evals/evals/internal/engine"
	"github.com/evals/evals/internal/project"
	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/result/stored"
	"github.com/evals/evals/internal/sys/repo"
	"github.com/evals/evals/internal/text/digest"
	"github.com/evals/evals/internal/text/plain"
)

// A failure is a case that failed when it was last evaluated.
type failure struct {
	Variant string `json:"variant,omitempty"`
	File    string `json:"file"` // from the repository's root
	// ID is empty if the file did not load, and so stands for all its cases.
	ID string `json:"id,omitempty"`
}

// failures are those of one repository. They are kept in the user's cache, since
// a replay writes nothing into the repository.
type failures map[failure]bool

type failuresJSON struct {
	Version int       `json:"version"`
	Failed  []failure `json:"failed"`
}

const failuresVersion = 1

func failuresPath(p *project.Project) (string, error) {
	cache, err := os.UserCacheDir()
	return filepath.Join(cache, "evals", "failed", digest.Of(p.Catalog.Root)+".json"), err
}

func loadFailures(p *project.Project) (failures, error) {
	path, err := failuresPath(p)
	if err != nil {
		return failures{}, fmt.Errorf("--failed needs a cache folder: %w", err)
	}
	var saved failuresJSON
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		err = errors.New("--failed needs an earlier evals run of this repository, on this machine")
	} else if err == nil {
		err = stored.Decode(path, data, "list of failures", failuresVersion, &saved)
	}
	all := failures{}
	for _, f := range saved.Failed {
		all[f] = true
	}
	return all, err
}

var serial = regexp.MustCompile(`~\d+$`)

// failureOf drops the number that tells groups of one name apart, which depends on the folder that is run.
func failureOf(p *project.Project, file, group, id string) failure {
	if rest, ok := strings.CutPrefix(id, group); ok {
		id = serial.ReplaceAllString(group, "") + rest
	}
	return failure{p.Config.Variant, repo.Rel(p.Catalog.Root, p.Catalog.Abs(file)), id}
}

// heirs returns, for each failure of p's, the cases that now stand for it: itself,
// the cases of a file or a dataset that did not load then, or its file that does not
// load now. One that was renamed or deleted has none.
func (all failures) heirs(p *project.Project, cases []engine.Listed) map[failure][]engine.Listed {
	if len(all) == 0 {
		return nil
	}
	type keyed struct {
		engine.Listed
		id string
	}
	heirs, inFile := map[failure][]engine.Listed{}, map[string][]keyed{}
	for _, c := range cases {
		f := failureOf(p, c.File, c.Group, c.ID)
		if inFile[f.File] = append(inFile[f.File], keyed{c, f.ID}); all[f] {
			heirs[f] = append(heirs[f], c)
		}
	}
	for f := range all {
		if heirs[f] != nil || f.Variant != p.Config.Variant || !f.within(p) {
			continue
		}
		heirs[f] = nil
		for _, c := range inFile[f.File] {
			if f.ID == "" || c.Broken || isBelow(c.id, f.ID) || isBelow(f.ID, c.id) {
				heirs[f] = append(heirs[f], c.Listed)
			}
		}
	}
	return heirs
}

func isBelow(id, group string) bool {
	rest, ok := strings.CutPrefix(id, group)
	return ok && strings.HasPrefix(rest, "/")
}

// warnOfGone keeps a rerun that passes from looking whole.
func (a *app) warnOfGone(ids []string) {
	if len(ids) > 0 {
		a.warn(fmt.Sprintf("did not find %s that failed last time, such as %s; a run without --failed starts afresh", plain.Count(len(ids), "case"), slices.Min(ids)))
	}
}

// within reports whether f is in the folder or the file that p was opened on.
func (f failure) within(p *project.Project) bool {
	place := failureOf(p, p.Catalog.File, "", "").File
	return place == "." || f.File == place || isBelow(f.File, place)
}

// follow puts the cases of what loads again in its place, so that a run of one
// of them does not clear the others.
func (all failures) follow(p *project.Project) {
	for was, now := range all.heirs(p, engine.List(p, engine.Options{FromShell: true})) {
		if len(now) > 0 && !slices.ContainsFunc(now, func(c engine.Listed) bool { return c.Broken }) {
			delete(all, was)
			for _, c := range now {
				all[failureOf(p, c.File, c.Group, c.ID)] = true
			}
		}
	}
}

// update keeps a failure until its case has a verdict again, or is gone.
func (all failures) update(p *project.Project, run *result.Run) {
	if len(all) > 0 {
		all.follow(p)
	}
	before := maps.Clone(all)
	if run.Partial == "" && run.Shards <= 1 {
		maps.DeleteFunc(all, func(f failure, _ bool) bool { return f.Variant == run.Variant && f.within(p) })
	}
	tooMany := map[string]bool{} // the groups whose misses are not tolerated after all
	for _, note := range run.Stages {
		tooMany[note.Group] = tooMany[note.Group] || note.Failed
	}
	var failed []failure
	for _, c := range run.Cases {
		one, whole := failureOf(p, c.File, c.Group, c.ID), failureOf(p, c.File, "", "")
		unevaluated := c.Outcome == result.Skip && !c.Failing() && c.Cause != result.NotRunnable
		switch {
		case c.ID == engine.NoCases:
		case c.Cause == result.Invalid && c.ID == c.Group:
			failed = append(failed, whole)
		case c.Outcome.Bad(), c.Cause == result.Tolerated && tooMany[c.Group], unevaluated && before[one]:
			failed = append(failed, one)
		}
		delete(all, one)
		delete(all, whole)
	}
	for _, f := range failed {
		all[f] = true
	}
}

// rememberFailures notes the runs of variants for --failed.
func rememberFailures(variants []*project.Project, runs []*result.Run) {
	p := variants[0]
	path, err := failuresPath(p)
	if err != nil {
		return // --failed says why
	}
	all, _ := loadFailures(p) // what cannot be read is started again
	current := p.Config.VariantNames()
	for i, run := range runs {
		all.update(variants[i], run)
		current = append(current, run.Variant)
	}
	maps.DeleteFunc(all, func(f failure, _ bool) bool { return f.within(p) && !slices.Contains(current, f.Variant) })
	if os.MkdirAll(filepath.Dir(path), 0o700) != nil || stored.Write(path, failuresJSON{failuresVersion, slices.Collect(maps.Keys(all))}) != nil {
		_ = os.Remove(path) // an old list would be worse than none, and no run should fail for this
	}
}
