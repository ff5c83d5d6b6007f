package promptfoo

import (
	"cmp"
	"slices"
	"strings"

	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/load/promptfoo/code"
	"github.com/evals/evals/internal/load/promptfoo/provider"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/sys/script"
	"github.com/evals/evals/internal/text/plain"
)

// A plan is a test with what all of its cases share.
type plan struct {
	*test
	start     spec.Case
	lists     expansion
	pairs     []pair
	answerer  *provider.Provider // in place of each of the config's, if it is set
	transform *code.Ref          // of its variables
}

// A pair is one variant.
type pair struct {
	prompt *prompt
	column column
}

// cases returns one for each test and each combination of its lists, or none past the limit.
func (c *config) cases(tests []test) []spec.Case {
	type combination struct {
		*plan
		index int
	}
	var all []combination
	for i := 0; i < len(tests) && c.spend(0); i++ {
		p := c.plan(&tests[i])
		for j := 0; j < p.lists.size() && c.spend(caseBytes*len(p.pairs)); j++ {
			all = append(all, combination{p, j})
		}
	}
	if !c.spend(0) {
		return nil
	}
	digested := 0
	names := uniqueNames(len(all), func(i int) []string {
		if digested > maxExpansion {
			c.spend(digested)
			return []string{""}
		}
		parts, size := nameParts(all[i].test, all[i].lists.pick(all[i].index))
		digested += size
		return parts
	})
	cases := make([]spec.Case, len(all))
	for i := 0; i < len(all) && c.spend(0); i++ {
		cases[i] = c.newCase(all[i].plan, all[i].index, names[i])
	}
	return cases
}

func (c *config) newCase(p *plan, index int, name string) spec.Case {
	var variants []spec.Variant
	for _, pair := range p.pairs {
		f := &form{config: c, plan: p, pair: pair, index: index, name: name}
		variants = append(variants, spec.Variant{Prompt: pair.prompt.name, Provider: pair.column.name, Case: f.read()})
		if !c.spend(sizeOf(&variants[len(variants)-1].Case, pair.prompt)) {
			break
		}
	}
	outer := variants[0].Case
	if len(c.prompts)*len(c.providers) > 1 {
		outer.Variants = variants
	}
	return outer
}

func sizeOf(c *spec.Case, p *prompt) int {
	given := len(p.raw) // which is worked through even if little of it is sent
	for _, value := range c.Vars {
		given += len(value)
	}
	size := max(given, len(c.Prompt)+len(c.Instructions)) + itemBytes*(len(c.Vars)+len(c.Checks)+len(c.Tags)+len(c.Problems))
	for _, turn := range c.History {
		size += len(turn.Prompt) + len(turn.Reply)
	}
	for _, check := range c.Checks {
		if check.Matcher != nil {
			size += len(check.Matcher.String())
		}
	}
	for _, criterion := range c.Criteria {
		size += len(criterion.Text)
	}
	return size
}

func (c *config) plan(t *test) *plan {
	p := &plan{test: t, lists: c.expand(t.vars, t.options)}
	p.start = spec.Case{Line: t.line, Tags: tagsOf(t.metadata), Timeout: c.timeout, Problems: t.problems}
	problems := &p.start.Problems
	if t.at.Path != c.file.Path {
		p.start.Row = &spec.Row{Path: t.at.Path, Line: t.at.Line}
	}
	p.start.Trials = cmp.Or(wholeNumber(field(t.options, "repeat"), "repeat", 1, problems), c.trials)
	if len(t.asserts) == 0 && len(*problems) == 0 {
		*problems = append(*problems, errorAt(t.at, "the test has no assertions, and would pass whatever the answer; add one under assert, or to defaultTest"))
	}
	if code.IsTruthy(t.output.Value) {
		p.answerer = provider.Fixed(t.output.Value)
	} else if !t.provider.IsNull() {
		if own := provider.Read(c.files.Opener, c.here(t.provider, t.line), c.scope(node.Value{})); len(own) == 1 {
			p.answerer, c.code = own[0], append(c.code, own[0].Files...)
		} else {
			*problems = append(*problems, errorAt(t.provider, "a test's provider is one provider"))
		}
	}
	if w := field(t.options, "transformVars"); code.IsTruthy(w.Value) {
		ref := code.Inline(c.file, script.JavaScript, w.Text())
		if isFileURL(w.Value) {
			ref = c.openCode(w, problems)
		}
		p.transform = &ref
	}
	c.choosePairs(p)
	return p
}

// here returns a value for a reader that takes its lines to be the config's.
func (c *config) here(w written, line int) node.Value {
	if w.Path == c.file.Path {
		return w.Value
	}
	return moved(w.Value, line)
}

func (c *config) openCode(w written, problems *[]spec.Problem) code.Ref {
	ref, err := code.Open(c.file, w.Text())
	if err != nil {
		*problems = append(slices.Clip(*problems), errorAt(w, "%v", err))
	}
	c.code = append(c.code, ref.Path)
	return ref
}

// choosePairs narrows the variants to those that the test and each provider allow.
func (c *config) choosePairs(p *plan) {
	allows := func(refs written, names ...string) bool {
		return refs.IsNull() || refs.Some(func(ref node.Value) bool { return matches(ref.Text(), names...) })
	}
	for ref := range p.prompts.Items() {
		p.start.Problems = append(p.start.Problems, c.unmatchedPrompt(within(p.prompts, ref))...)
	}
	for ref := range p.providers.Items() {
		if !slices.ContainsFunc(c.providers, func(col column) bool { return matches(ref.Text(), col.refs()...) }) {
			p.start.Problems = append(p.start.Problems, errorAt(within(p.providers, ref), "no provider has the label or id %s", plain.Quote(ref.Text(), 80)))
		}
	}
	for _, prompt := range c.prompts {
		for i := 0; i < len(c.providers) && c.spend(1); i++ {
			if col := c.providers[i]; allows(p.prompts, prompt.label, prompt.id) && allows(p.providers, col.refs()...) && col.takes(prompt) {
				p.pairs = append(p.pairs, pair{prompt, col})
			}
		}
	}
	if p.pairs == nil && len(c.prompts) > 0 {
		p.pairs, p.start.Skip = []pair{{c.prompts[0], c.providers[0]}}, "its prompts and providers leave it none to run with"
	}
}

// refs returns the names by which a test may choose the provider.
func (col column) refs() []string {
	if col.Provider == nil {
		return nil
	}
	return []string{col.Label, col.ID}
}

func (col column) takes(p *prompt) bool {
	return col.Provider == nil || col.Prompts == nil ||
		slices.ContainsFunc(col.Prompts, func(ref string) bool { return matches(ref, p.label, p.id) })
}

// tagsOf returns key=value for each word in a test's metadata, so that a run can choose by it.
func tagsOf(metadata node.Value) (tags []string) {
	const longest = 60
	for key, values := range metadata.Pairs() {
		for value := range values.Items() {
			if word := value.Word(); word != "" && len(word) <= longest && !strings.Contains(word, "\n") {
				tags = append(tags, key.Value+"="+word)
			}
		}
	}
	return tags
}
