package runstore

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/evals/evals/internal/project/config"
	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/result/runs"
	"github.com/evals/evals/internal/sys/repo"
)

// A reach says how a run's folder stands to the one that was asked for. Runs of
// skills share their project's results folder, whichever folder was run.
type reach int

const (
	exact reach = iota
	below
	above
)

// addSkillRuns adds the runs in the project's results folder that have cases of dir.
//
// That is the .results beside .evals, or else at the repository's root.
func (s *Store) addSkillRuns(dir string) (found bool, err error) {
	abs, err := filepath.Abs(dir)
	if err != nil {
		return false, err
	}
	settings, _ := config.Load(abs) // the commands that need the settings report their mistakes
	folder, shared := runs.Folder(settings.Base, false), newStore()
	if !exists(folder) || filepath.Base(abs) == runs.DefaultFolder {
		return false, nil
	}
	if err := shared.addFolder(folder); err != nil {
		return false, err
	}
	root, wider := repo.Root(abs), s.addAbove(shared, abs)
	return s.addFrom(shared, func(r *record) bool {
		ran := filepath.Join(root, filepath.FromSlash(r.Dir))
		if r.InGo || !repo.Contains(abs, ran) {
			return false
		}
		if shared.evalDirs[r.Dir] = ran; ran != abs {
			r.reach = below
		}
		return true
	}) || wider, nil
}

// addAbove adds shared's runs of the folders above dir that have a skill's cases in it.
func (s *Store) addAbove(shared *Store, dir string) (found bool) {
	root, covers := repo.Root(dir), map[result.Identity]bool{}
	return s.addFrom(shared, func(r *record) bool {
		ran := filepath.Join(root, filepath.FromSlash(r.Dir))
		if r.InGo || ran == dir || !repo.Contains(ran, dir) {
			return false
		}
		reaches := func(r *record) bool { return hasSkillCases(r, ran, dir) }
		if _, ok := covers[r.Identity]; !ok {
			covers[r.Identity] = slices.ContainsFunc(shared.records, func(other *record) bool {
				return other.Identity == r.Identity && isEvalRun(other) && reaches(other)
			})
		}
		if r.AdHoc && !reaches(r) || !r.AdHoc && !covers[r.Identity] { // each task is about a skill of its own
			return false
		}
		r.reach, shared.evalDirs[r.Dir] = above, ran
		return true
	})
}

// hasSkillCases reports whether r, a run of the folder ran, has a skill's case in dir.
func hasSkillCases(r *record, ran, dir string) bool {
	if r.path == "" {
		return false
	}
	run, err := runs.Load(r.path)
	if err != nil { // damage must not let an older run stand in
		return true
	}
	return slices.ContainsFunc(run.Cases, func(c *result.Case) bool {
		return strings.HasPrefix(c.Target, "skill:") && repo.Contains(dir, filepath.Join(ran, filepath.FromSlash(c.File)))
	})
}

// outrun reports whether r is of another folder than the one asked for, which has been run since.
func (s *Store) outrun(r *record) bool {
	return r.reach != exact && slices.ContainsFunc(s.records, func(later *record) bool {
		return later.reach == exact && isEvalRun(later) && later.path != "" && later.Date.After(r.Date) && !later.InGo && nested(later.Dir, r.Dir)
	})
}

func nested(a, b string) bool { return a != b && (repo.Contains(a, b) || repo.Contains(b, a)) }

// Nearest leaves out the runs of folders above or below one that was asked for
// and has a run of its own.
func (s *Store) Nearest(all []*Saved) []*Saved {
	return slices.DeleteFunc(slices.Clone(all), func(r *Saved) bool {
		other := r.reach != exact && slices.ContainsFunc(all, func(own *Saved) bool { return own.reach == exact && !own.InGo && nested(own.Dir, r.Dir) })
		if other {
			s.Warnf("the newest run was of the folder %q: give that path to use it", s.Place(r.Dir)("."))
		}
		return other
	})
}
