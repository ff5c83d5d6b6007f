package engine

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/evals/evals/discover"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/project"
	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/text/plain"
)

// A form is a case under one of its file's variants, or under none.
type form struct {
	variant string
	*discover.Case
}

// FileVariants names the variants that p's eval files define, as the command runs them.
func FileVariants(p *project.Project) (names []string) {
	for _, c := range List(p, Options{FromShell: true}) {
		if c.Variant != "" && !slices.Contains(names, c.Variant) {
			names = append(names, c.Variant)
		}
	}
	return names
}

// formsOf returns the ways in which c runs. A provider that the run has replaced
// is not paid for twice, and lends its name to no verdict.
func (e *Engine) formsOf(c *discover.Case, recording func() *tape.Recording) []form {
	switch {
	case len(c.Variants) == 0:
		return []form{{"", c}}
	case e.replacesAgents(c.Variants):
		return withAgentReplaced(c.Variants)
	case e.config.Model != "":
		return withModelReplaced(c.Variants)
	case e.live || c.Variants[0].Provider == "":
		return asWritten(c.Variants)
	}
	return asRecorded(c.Variants, recording())
}

// asRecorded gives a replay the cases of the run that was recorded, whose flags and variables it may lack.
func asRecorded(variants []discover.Variant, recording *tape.Recording) []form {
	written, underModel, underAgent := asWritten(variants), withModelReplaced(variants), withAgentReplaced(variants)
	var names []string
	for _, f := range slices.Concat(written, underModel, underAgent) {
		if !hasVariant(written, f.variant) || !hasVariant(underModel, f.variant) { // a script is in both
			names = append(names, f.variant)
		}
	}
	switch last, recorded := recording.Latest(names); {
	case !recorded || hasVariant(written, last):
		return written
	case hasVariant(underModel, last):
		return underModel
	}
	return underAgent
}

// replacesAgents reports whether the run names an agent that some provider does not ask for.
func (e *Engine) replacesAgents(variants []discover.Variant) bool {
	if e.options.Agent != nil || e.config.Agent == "" {
		return e.options.Agent != nil
	}
	return slices.ContainsFunc(variants, func(v discover.Variant) bool {
		return !hasModel(&v) || cmp.Or(v.Case.Provider.Agent, "openai") != e.config.BuiltInOf(e.config.Agent)
	})
}

func hasVariant(forms []form, name string) bool {
	return slices.ContainsFunc(forms, func(f form) bool { return f.variant == name })
}

// formsBy names each variant's provider, and keeps the first of those that then share a name.
func formsBy(variants []discover.Variant, provider func(*discover.Variant) string) (forms []form) {
	seen := map[[2]string]bool{}
	for i := range variants {
		v := &variants[i]
		names := [2]string{v.Prompt, provider(v)}
		if seen[names] {
			continue
		}
		seen[names] = true
		name := spec.VariantName(names[0], names[1])
		if name != "" {
			name = plain.SubtestName(name)
		}
		forms = append(forms, form{name, &v.Case})
	}
	return forms
}

func asWritten(variants []discover.Variant) []form {
	return formsBy(variants, func(v *discover.Variant) string { return v.Provider })
}

func withAgentReplaced(variants []discover.Variant) []form {
	return formsBy(variants, func(*discover.Variant) string { return "" })
}

// withModelReplaced keeps providers apart only where more than their models differ.
func withModelReplaced(variants []discover.Variant) []form {
	return formsBy(variants, func(v *discover.Variant) string {
		if !hasModel(v) || v.Provider == "" {
			return v.Provider
		}
		first, differs := "", false
		for i := range variants {
			switch other := &variants[i]; {
			case other.Prompt != v.Prompt:
			case !sameButModel(v, other):
				differs = true
			case first == "":
				first = other.Provider
			}
		}
		if !differs {
			return ""
		}
		return "settings-of-" + first
	})
}

// hasModel reports whether a model would answer v. One with an error keeps its name, to report that.
func hasModel(v *discover.Variant) bool {
	p := v.Case.Provider
	return p != nil && p.Own == nil && !spec.HasError(p.Problems) && !spec.HasError(v.Problems)
}

func sameButModel(a, b *discover.Variant) bool {
	return hasModel(a) && hasModel(b) && a.Case.Provider.Agent == b.Case.Provider.Agent &&
		a.Case.Prompt == b.Case.Prompt && a.Instructions == b.Instructions && slices.Equal(a.History, b.History) &&
		a.StartDir == b.StartDir && slices.Equal(a.Skills, b.Skills) && a.NoShell == b.NoShell && a.ReadOnly == b.ReadOnly &&
		reflect.DeepEqual(a.Generation, b.Generation)
}
