package evaltest

import (
	"slices"
	"testing"

	"github.com/evals/evals/internal/project"
	"github.com/evals/evals/internal/project/config"
	"github.com/evals/evals/internal/text/plain"
)

type variant struct {
	name string
	opts []Option
}

// WithVariant runs the cases once more under other options, as the subtest name.
// Each variant has its own recordings, results and baseline, and evals compare
// sets two side by side. Any in Go take the place of those in the settings.
//
// Variants run one after another, and their options apply after the test's. A
// model or instructions that cannot reach the agent are an error.
func WithVariant(name string, opts ...Option) Option {
	return func(o *options) {
		v := variant{plain.SubtestName(name), opts}
		taken := slices.ContainsFunc(o.variants, func(other variant) bool { return other.name == v.name })
		o.need(name != "" && !taken, "WithVariant", "a name that no other variant has, and got "+v.name)

		own := newOptions(opts)
		o.need(len(own.variants)+len(own.reporters) == 0, "WithVariant", "options other than WithVariant and WithReporter")
		o.variants, o.mistakes = append(o.variants, v), append(o.mistakes, own.mistakes...)
		o.runner.OwnSubject = true
	}
}

// eachVariant calls run in a subtest for each variant, or on t if there are none.
func (c *call) eachVariant(t *testing.T, p *project.Project, o *options, run func(*testing.T, *project.Project, *options)) {
	t.Helper()
	variants := o.variants
	if len(variants) == 0 {
		for _, name := range p.Config.VariantNames() {
			variants = append(variants, variant{name, []Option{setting(p.Config.Variants[name].Apply)}})
		}
	}
	if len(variants) == 0 {
		run(t, p, o)
	}
	for _, v := range variants {
		begin := setting(func(settings *config.Config) {
			if settings.Vary(v.name); len(o.variants) > 0 {
				settings.Variants = map[string]config.Variant{}
				for _, each := range o.variants { // a run lists them, so that one that is gone is missed
					settings.Variants[each.name] = config.Variant{}
				}
			}
		})
		t.Run(v.name, func(t *testing.T) {
			t.Helper()
			p, o := open(t, c.load, c.dir, slices.Concat(c.opts, []Option{begin}, v.opts))
			run(t, p, o)
		})
	}
}
