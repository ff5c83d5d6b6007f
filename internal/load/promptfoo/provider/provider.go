// Package provider maps promptfoo's providers to our models and agents.
package provider

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/agents"
	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/load/promptfoo/code"
	"github.com/evals/evals/internal/load/promptfoo/nunjucks"
	"github.com/evals/evals/internal/load/promptfoo/opener"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/text/plain"
)

// A Provider is one entry of a config's providers.
type Provider struct {
	ID, Label string
	// Prompts, if not nil, names the only prompts that it is given.
	Prompts []string
	// Transform is applied to its output, and may be absent.
	Transform node.Value
	// Files are the catalog's paths of those that it names.
	Files []string

	// place is where it is written, and holds what is wrong with it.
	place
	// target says what it is. ID is the same, unless a map gives it another.
	target      string
	config, env node.Value
	fill        func(*spec.Case, code.Context)
}

// Read returns the providers in a value of a config: one, a list, or a file of them.
// Whatever is wrong with one is among the problems of the cases that it is given.
func Read(files *opener.Opener, value node.Value, scope nunjucks.Scope) []*Provider {
	all := entries(place{base: files, path: files.Config.Path, scope: scope}, value)
	for _, p := range all {
		if p.target != "" {
			p.resolve()
		}
	}
	return all
}

// entries reads each provider as far as its id and options.
func entries(at place, value node.Value) (all []*Provider) {
	for item := range value.Items() {
		p := &Provider{place: at}
		if p.line = at.line; !item.IsNull() {
			p.line = item.Line
		}
		p.read(item)
		if !isDataFile(p.target) || at.path != at.base.Config.Path {
			all = append(all, p)
			continue
		}
		path, listed := p.parse(p.target)
		inFile := entries(place{base: at.base, path: path, scope: at.scope, line: 1}, listed)
		if len(inFile) == 0 {
			if p.target = ""; len(p.problems) == 0 {
				p.errorf(p.line, "%s holds no provider", plain.Word(path))
			}
			inFile = append(inFile, p)
		}
		for _, each := range inFile {
			if each.Files = append(each.Files, p.files...); each != p {
				each.takeFrom(p)
			}
		}
		all = append(all, inFile...)
	}
	return all
}

// takeFrom applies what is written beside the name of p's file.
func (p *Provider) takeFrom(outer *Provider) {
	p.Label, p.Transform, p.config = cmp.Or(outer.Label, p.Label), cmp.Or(outer.Transform, p.Transform), overlay(p.config, outer.config)
	if p.problems = append(p.problems, outer.problems...); outer.Prompts != nil {
		p.Prompts = outer.Prompts
	}
}

// read takes an id, a map with an id, or a map from an id to the rest.
func (p *Provider) read(item node.Value) {
	id, options := item, node.Value{}
	if item.IsMap() {
		if id, options = code.Field(item, "id"), item; id.IsNull() && len(item.Content) == 2 {
			id, options = node.Value{Node: item.Content[0]}, node.Value{Node: item.Content[1]}
		}
	}
	if p.target = p.withEnv(id).Word(); p.target == "" {
		p.errorf(p.line, "the provider has no id")
	}
	p.ID = p.target
	for key, value := range options.Pairs() {
		switch key.Text() {
		case "id":
			p.ID = cmp.Or(p.withEnv(value).Word(), p.ID)
		case "label":
			p.Label = p.withEnv(value).Text()
		case "prompts":
			p.Prompts = append([]string{}, texts(value)...)
		case "transform":
			p.Transform = value
		case "config":
			if p.config = value; !value.IsMap() && !value.IsNull() {
				p.errorf(key.Line, "the provider's config must be a map")
			}
		case "env":
			p.env = value
		case "delay", "description":
		default:
			p.errorf(key.Line, "a provider's %s is not supported", plain.Word(key.Text()))
		}
	}
}

// IsKnown reports whether an entry names a provider as only promptfoo would.
func IsKnown(entry node.Value) bool {
	if entry.IsMap() && len(entry.Content) == 2 && code.Field(entry, "id").IsNull() {
		entry = node.Value{Node: entry.Content[0]}
	}
	id := cmp.Or(code.Field(entry, "id"), entry).Word()
	vendor, _, hasMore := strings.Cut(id, ":")
	return id == "echo" || code.Names(id) || hasMore && (slices.Contains(vendors, vendor) || slices.Contains(schemes, vendor))
}

var schemes = []string{"file", "exec", "python", "http", "https", "webhook", "ws", "wss"}

// resolve settles what answers for p.
func (p *Provider) resolve() {
	vendor, _, _ := strings.Cut(p.target, ":")
	sdk, isSDK := sdkOf(p.target)
	switch m, isModel := modelOf(p.target); {
	case p.target == "echo":
		p.fill = func(c *spec.Case, told code.Context) {
			c.Provider.Own = answering("echo", assert.Output{Reply: told.Prompt, TextOnly: true})
		}
	case isSDK:
		p.fill = p.agent(sdk)
	case isModel:
		p.fill = p.model(m)
	case code.Names(p.target) && (vendor == "file" || vendor == "python" || vendor == "exec" || vendor == p.target):
		p.fill = p.script()
	default:
		if vendor == "http" || vendor == "https" || vendor == "webhook" || vendor == "ws" || vendor == "wss" {
			p.ID = vendor // an address may hold a key
		} else {
			vendor = p.target
		}
		p.errorf(p.line, "the provider %s is not supported; define it under agents in .evals/config.yml, and name it as the agent", plain.Word(vendor))
	}
	p.Files = append(p.Files, p.files...)
}

// Fill sets c's Provider and Generation. The context's Prompt is the text that a
// script is sent, and its Config is laid over a model's own.
func (p *Provider) Fill(c *spec.Case, context code.Context) {
	c.Provider = &spec.Provider{Line: p.line, Problems: slices.Clone(p.problems)}
	if p.fill != nil {
		p.fill(c, context)
	}
}

// Fixed returns the provider of a test's providerOutput.
func Fixed(output node.Value) *Provider {
	own := answering("providerOutput", code.Reply(output))
	return &Provider{fill: func(c *spec.Case, _ code.Context) { c.Provider.Own, c.Provider.Final = own, true }}
}

// answering returns a free agent that always gives out.
func answering(name string, out assert.Output) agents.Agent {
	out.Usage.Free = true
	return &agents.Known{
		Spec: agents.Spec{Name: name, NoModel: true, NoInstructions: true, NoTools: true},
		Answer: func(ctx context.Context, task agents.Task) (assert.Output, error) {
			return agents.Converse(ctx, task, func(context.Context, agents.Task) (assert.Output, error) { return out, nil })
		},
	}
}

// Judge returns the judge that a value of a config names, or nil. Only its model
// counts: how a judge is asked is ours to say.
func Judge(files *opener.Opener, value node.Value, scope nunjucks.Scope) *spec.Provider {
	if text := code.Field(value, "text"); !text.IsNull() || !code.Field(value, "embedding").IsNull() {
		value = text
	}
	all := entries(place{base: files, path: files.Config.Path, scope: scope}, value)
	if len(all) == 0 {
		return nil
	}
	p := all[0]
	m, ok := modelOf(p.target)
	if _, isSDK := sdkOf(p.target); isSDK || !ok && p.target != "" {
		p.errorf(p.line, "a judge that is not a model is not supported; name one with judgeModel in .evals/config.yml")
		m = model{}
	}
	return &spec.Provider{Line: p.line, Model: m.name, Host: m.host(p.config), Problems: p.problems}
}
