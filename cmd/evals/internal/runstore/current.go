package runstore

import (
	"context"
	"fmt"
	"slices"

	"github.com/evals/evals/internal/project"
	"github.com/evals/evals/internal/result"
)

// Doubt says why a run cannot stand for its folder as it is now, if it cannot.
func (s *Store) Doubt(ctx context.Context, run *Saved) error {
	if run.Partial != "" && run.Partial != result.Filtered {
		return fmt.Errorf("the newest run of %s is not whole: %s", run.Identity(), run.Partial)
	}
	if why := s.outdated(ctx, run); why != "" {
		return fmt.Errorf("the newest saved run of %s is out of date: %s; run the evals again, live or with EVALS_RESULTS set", run.Identity(), why)
	}
	return nil
}

func (s *Store) outdated(ctx context.Context, run *Saved) string {
	dir := s.EvalDir(run.Dir)
	if !exists(dir) { // another checkout's
		return ""
	}
	for _, p := range run.parts {
		if why := project.Outdated(ctx, dir, p.run); why != "" {
			return why
		}
	}
	return ""
}

// Completed fills a filtered run from earlier runs of the same files, so that
// running one case again neither hides the others nor loses them.
func (s *Store) Completed(ctx context.Context, newest *Saved) *result.Run {
	run := *newest.Run
	run.Cases, run.Stages = slices.Clone(run.Cases), slices.Clone(run.Stages)
	seen := map[string]bool{}
	for _, c := range run.Cases {
		seen[c.ID] = true
	}
	for _, set := range s.candidates() {
		if run.Partial != result.Filtered {
			break
		}
		if set[0].Identity != run.Identity() || set[0].AdHoc || set[0].ID == run.ID {
			continue
		}
		earlier, err := loadSet(set)
		if err != nil || s.Doubt(ctx, earlier) != nil {
			break
		}
		for _, c := range earlier.Cases {
			if !seen[c.ID] {
				seen[c.ID], run.Cases = true, append(run.Cases, c)
			}
		}
		run.Stages, run.Partial = append(run.Stages, earlier.Stages...), earlier.Partial
	}
	return &run
}
