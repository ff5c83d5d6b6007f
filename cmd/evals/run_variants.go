package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/evals/evals/internal/engine"
	"github.com/evals/evals/internal/project"
	"github.com/evals/evals/internal/project/config"
	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/result/runs"
	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/text/suggest"
)

// vary returns p under each variant. An agent or a model on the command line is
// asked for in place of the settings' variants, which might all override it.
func (f *runFlags) vary(p *project.Project) (all []*project.Project, _ error) {
	names, variants := p.Config.VariantNames(), p.Config.Variants
	switch {
	case len(f.models) > 1:
		names, variants = nil, map[string]config.Variant{}
		for _, model := range f.models {
			name := plain.SubtestName(model)
			if model == "" || slices.Contains(names, name) {
				return nil, fmt.Errorf("--model %q: each needs a name of its own", model)
			}
			names, variants[name] = append(names, name), config.Variant{Model: model}
		}
	case len(f.variants) > 0:
		known, inFiles := names, fileVariants(p, names...)
		for _, name := range f.variants {
			if all := slices.Concat(known, inFiles); !slices.Contains(all, name) {
				return nil, fmt.Errorf("there is no variant %q%s", name, suggest.Hint(name, all))
			} else if !slices.Contains(known, name) {
				f.fileVariants = append(f.fileVariants, name)
			}
		}
		switch {
		case len(f.fileVariants) < len(f.variants):
			names = slices.DeleteFunc(names, func(name string) bool { return !slices.Contains(f.variants, name) })
		case len(names) == 0:
			return []*project.Project{p}, nil
		default:
			names = slices.DeleteFunc(names, func(name string) bool {
				return !slices.ContainsFunc(fileVariants(p, name), func(own string) bool { return slices.Contains(f.variants, own) })
			})
		}
	case len(names) == 0 || len(f.models) > 0 || f.agent != "" || f.task != "":
		return []*project.Project{p}, nil
	}
	for _, name := range names {
		if flag := f.overriddenBy(variants[name]); flag != "" {
			return nil, fmt.Errorf("%s would change nothing in the variant %s, which sets its own", flag, name)
		}
		varied := *p
		varied.Config.Vary(name)
		variants[name].Apply(&varied.Config)
		all = append(all, &varied)
	}
	return all, nil
}

// fileVariants names those of p's eval files under each of the settings' variants,
// which may replace their providers, or under none.
func fileVariants(p *project.Project, under ...string) (names []string) {
	if len(under) == 0 {
		return engine.FileVariants(p)
	}
	for _, name := range under {
		varied := *p
		varied.Config.Vary(name)
		p.Config.Variants[name].Apply(&varied.Config)
		names = append(names, engine.FileVariants(&varied)...)
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// overriddenBy returns a flag that v would undo, if there is one.
func (f *runFlags) overriddenBy(v config.Variant) string {
	switch {
	case v.Model != "" && len(f.models) == 1:
		return "--model"
	case v.Agent != "" && f.agent != "":
		return "--agent"
	}
	return ""
}

func inVariant(variant, id string) string { return strings.TrimPrefix(variant+"/"+id, "/") }

// printVariants ends a run of several with the pass rate of each.
func (a *app) printVariants(whole []*result.Run) {
	var all []*result.Run
	for _, run := range whole {
		if parts := run.FileVariants(); len(parts) > 0 {
			all = append(all, parts...)
		} else if run.Variant != "" {
			all = append(all, run)
		}
	}
	for _, run := range all {
		a.linef("%s: passed %s", run.Variant, runs.Count(run.Cases...).PassRate())
	}
	if len(all) > 1 {
		a.linef("side by side: %s", plain.ShellLine("evals", "compare", all[0].Variant, all[1].Variant))
	}
}
