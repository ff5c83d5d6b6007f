package engine

import (
	"reflect"
	"slices"

	"github.com/evals/evals/discover"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/project"
	"github.com/evals/evals/internal/text/plain"
)

// A form is a case under one of its file's variants, or under none.
type form struct {
	variant string
	*discover.Case
}

// FileVariants names the variants that p's eval files define, as the command runs them.
func FileVariants(p *project.Project) (names []string) {
	e := &Engine{config: &p.Config}
	for _, suite := range p.Catalog.Suites {
		for i := range suite.Cases {
			for _, f := range e.formsOf(&suite.Cases[i]) {
				if f.variant != "" && !slices.Contains(names, f.variant) {
					names = append(names, f.variant)
				}
			}
		}
	}
	return names
}

// formsOf returns the ways in which c runs. Providers that the run has replaced
// would be paid for the same answer, and so count as one.
func (e *Engine) formsOf(c *discover.Case) []form {
	if len(c.Variants) == 0 {
		return []form{{"", c}}
	}
	var forms []form
	replaced := e.replacesProviders(c.Variants)
	for i := range c.Variants {
		v := &c.Variants[i]
		name := v.Prompt
		if !replaced {
			name = spec.VariantName(v)
		}
		if name != "" {
			name = plain.SubtestName(name)
		}
		if !replaced || !slices.ContainsFunc(forms, func(f form) bool { return f.variant == name }) {
			forms = append(forms, form{name, &v.Case})
		}
	}
	return forms
}

// replacesProviders goes by the settings file and Go code alone. A flag or a
// variable may be missing from the replay, which must have the same cases.
func (e *Engine) replacesProviders(variants []discover.Variant) bool {
	if e.options.Agent != nil || e.config.Lasting.Agent != "" {
		return true
	}
	first := &variants[0]
	return e.config.Lasting.Model != "" && !slices.ContainsFunc(variants, func(v discover.Variant) bool {
		return v.Provider != "" && (v.Case.Provider == nil || first.Case.Provider == nil || v.Case.Provider.Own != nil ||
			v.Case.Provider.Agent != first.Case.Provider.Agent || !reflect.DeepEqual(v.Generation, first.Generation))
	})
}
