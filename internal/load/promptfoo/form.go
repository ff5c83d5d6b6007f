package promptfoo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/evals/evals/internal/agents"
	"github.com/evals/evals/internal/load/dataset"
	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/load/promptfoo/assertion"
	"github.com/evals/evals/internal/load/promptfoo/code"
	"github.com/evals/evals/internal/load/promptfoo/nunjucks"
	"github.com/evals/evals/internal/load/promptfoo/provider"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/text/plain"
)

// A form is one combination of a test's lists, under one prompt and one provider.
type form struct {
	config *config
	*plan
	pair
	index int
	name  string
}

func (f *form) begin() spec.Case {
	c := f.start
	c.Name, c.Problems = f.name, slices.Concat(c.Problems, f.prompt.problems)
	return c
}

// read returns the case, with a Prepare if code has a part in it.
func (f *form) read() spec.Case {
	c, given := f.begin(), merge(f.vars, f.lists.pick(f.index))
	vars, err := f.config.loadFiles(given)
	if err != nil {
		c.Problems = append(c.Problems, errorAt(f.at, "%v", err))
	}
	pending := f.transform != nil
	for _, file := range codeIn(given) {
		f.config.openCode(within(f.at, text(file, f.at.Line)), &c.Problems)
		pending = true
	}
	if !pending && f.prompt.function == nil {
		f.finish(&c, given, vars, f.template())
		return c
	}
	// The checks show what the case needs, though they may lack values until code has run.
	known := len(c.Problems)
	if f.fill(&c, given, vars, ""); pending {
		c.Problems = c.Problems[:known]
	}
	c.Prepare = f.prepare
	return c
}

// prepare runs the code in promptfoo's order: transformVars, variables, then the prompt.
func (f *form) prepare(ctx context.Context) (spec.Case, error) {
	c := f.begin()
	given, err := f.transformed(ctx)
	vars, template := given, f.template()
	if err == nil {
		vars, err = f.config.loadFiles(given)
	}
	if err == nil {
		vars, err = f.config.runVariables(ctx, given, vars, f.context(given, vars, template))
	}
	if err == nil && f.prompt.function != nil {
		template, err = f.prompt.function.Prompt(ctx, f.context(given, vars, ""))
	}
	if err != nil {
		return c, fmt.Errorf("%s:%d: %w", f.at.Path, f.at.Line, err)
	}
	f.finish(&c, given, vars, template)
	return c, nil
}

func (f *form) transformed(ctx context.Context) (node.Value, error) {
	vars, lists := f.vars, f.lists
	if f.transform != nil {
		more, err := f.transform.TransformVars(ctx, vars)
		if err != nil {
			return vars, fmt.Errorf("transformVars: %w", err)
		}
		if !more.IsMap() {
			return vars, errors.New("transformVars must return an object")
		}
		vars = merge(vars, more)
		if lists = f.config.expand(vars, f.options); lists.size() != f.lists.size() {
			return vars, errors.New("a transformVars that changes the number of cases is not supported; set disableVarExpansion to keep a list as one value")
		}
	}
	return merge(vars, lists.pick(f.index)), nil
}

func (f *form) template() string {
	affix := func(key string) string {
		if own := get(f.options.Value, key).Text(); own != "" {
			return own
		}
		return get(f.config.defaults.options.Value, key).Text()
	}
	return affix("prefix") + f.prompt.raw + affix("suffix")
}

// finish renders the prompt and fills in c. given holds the variables as they were before files were read.
func (f *form) finish(c *spec.Case, given, vars node.Value, template string) {
	vars, err := resolve(vars)
	rendered := ""
	if err == nil {
		rendered, err = f.config.render(template, vars)
	}
	sound := len(c.Problems) == 0
	f.fill(c, given, vars, rendered)
	if err == nil {
		var messages chat
		messages, err = parseChat(rendered)
		c.Instructions, c.History, c.Prompt = agents.Paragraphs(c.Instructions, messages.instructions), messages.history, messages.prompt
		if err != nil && c.Provider != nil && c.Provider.Own != nil { // a script takes any text
			c.Prompt, err = rendered, nil
		}
	}
	if err != nil && sound {
		c.Problems = append(c.Problems, f.promptProblem(err))
	}
}

func (f *form) promptProblem(err error) spec.Problem {
	var inTemplate *nunjucks.Error
	if !errors.As(err, &inTemplate) {
		return errorAt(f.at, "%v", err)
	}
	problem := errorAt(f.prompt.at, "the prompt: %v", err)
	if problem.Path != f.config.file.Path {
		problem.Line += max(inTemplate.Line-1, 0)
	}
	return problem
}

// fill gives c its variables, its provider and its checks.
func (f *form) fill(c *spec.Case, given, vars node.Value, rendered string) {
	for key, value := range vars.Pairs() {
		if c.Vars == nil {
			c.Vars = make(map[string]string, len(vars.Content)/2)
		}
		if c.Vars[key.Value] = value.Value; !value.IsString() {
			c.Vars[key.Value], _ = dataset.CellOf(value)
		}
	}
	with := f.context(given, vars, rendered)
	t := assertion.Test{Asserts: f.asserts, Threshold: f.threshold, Options: f.options, Scope: f.config.scope(vars), Context: with}
	if f.column.Provider != nil {
		t.Transform = written{Path: f.config.file.Path, Value: f.column.Transform}
	}
	f.answer(c, with)
	if len(f.asserts) > 0 {
		f.config.assertions.Fill(c, t)
	}
	c.Provider, c.Judge = f.config.env.withHost(c.Provider), f.config.env.withHost(c.Judge)
}

// answer sets c's provider, whose settings the prompt's config and the test's options add to.
func (f *form) answer(c *spec.Case, with code.Context) {
	settings := newMap(f.at.Line)
	for key, value := range f.options.Pairs() {
		if !slices.Contains(optionKeys, key.Value) {
			add(settings, key.Value, value)
		}
	}
	ofPrompt := newMap(f.at.Line)
	for key, value := range f.prompt.config.Pairs() {
		if f.prompt.function == nil || provider.IsSetting(key.Value) { // the rest are the function's own
			ofPrompt.Content = append(ofPrompt.Content, key.Node, value.Node)
		}
	}
	with.Config = merge(ofPrompt, f.config.here(within(f.options, settings), f.line))
	if p := cmp.Or(f.answerer, f.column.Provider); p != nil {
		p.Fill(c, with)
		return
	}
	if c.Generation.Bare = true; len(with.Config.Content) > 0 {
		c.Problems = append(c.Problems, errorAt(f.at, "the setting %s is for a provider, and the config has none", plain.Word(with.Config.Content[0].Value)))
	}
}

// context returns what code is told of the case.
func (f *form) context(given, vars node.Value, prompt string) code.Context {
	t := newMap(f.at.Line)
	if f.description != "" {
		add(t, "description", text(f.description, f.at.Line))
	}
	asserts := newList(f.at.Line)
	for _, a := range f.asserts {
		asserts.Content = append(asserts.Content, a.Node)
	}
	add(t, "vars", given)
	add(t, "assert", asserts)
	add(t, "options", first(f.options.Value, newMap(f.at.Line)))
	add(t, "metadata", f.metadata)
	add(t, "threshold", f.threshold.Value)
	with := code.Context{Prompt: prompt, Vars: vars, Test: t, Config: f.prompt.config.Value}
	if p := f.column.Provider; p != nil {
		with.Provider = newMap(f.at.Line)
		add(with.Provider, "id", text(p.ID, f.at.Line))
		if p.Label != "" {
			add(with.Provider, "label", text(p.Label, f.at.Line))
		}
	}
	return with
}
