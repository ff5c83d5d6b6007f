package runner

import (
	"context"

	"github.com/evals/evals/internal/engine"
	"github.com/evals/evals/internal/project"
	"github.com/evals/evals/internal/project/config"
	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/result/baseline"
)

// Lost returns the baseline's passes that p has no case for, which a filtered
// run cannot tell from those that it left out. It evaluates no case.
func Lost(ctx context.Context, p *project.Project) ([]string, error) {
	ratchet, err := baseline.NewRatchet(p.Config.Base, &result.Run{Dir: p.Name(), Variant: p.Config.Variant, Variants: p.Config.VariantNames()})
	if err != nil {
		return nil, err
	}
	// Only the engine can name the cases, so it runs a copy in which all skip.
	catalog := *p.Catalog
	catalog.Suites = nil
	for _, suite := range p.Catalog.Suites {
		skipped := *suite
		skipped.Skip = "only its name is wanted"
		catalog.Suites = append(catalog.Suites, &skipped)
	}
	names := *p
	names.Catalog, names.Config.Shard = &catalog, config.Shard{}
	run := engine.New(&names, engine.Options{FromShell: true, DryRun: true}).Run(ctx, engine.Silent)
	ratchet.Finish(run)
	return run.Lost, nil
}
