package engine

import (
	"reflect"
	"slices"
	"strings"

	"github.com/evals/evals/discover"
)

// A form is a case under one of its file's variants, or under none.
type form struct {
	variant string
	*discover.Case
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
			name = strings.Trim(v.Prompt+"+"+v.Provider, "+")
		}
		if name != "" {
			name = SubtestName(name)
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
