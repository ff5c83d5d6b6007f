package provider

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/agents"
	"github.com/evals/evals/internal/agents/program"
	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/load/promptfoo/code"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/text/jsonenc"
)

// script makes a paid agent of the code that p names.
func (p *Provider) script() func(*spec.Case, code.Context) {
	ref, err := code.Open(p.base.Config, strings.TrimPrefix(p.target, "python:"))
	if err != nil {
		p.errorf(p.line, "%v", err)
		return nil
	}
	if ref.Path != "" {
		p.files = append(p.files, ref.Path)
	}
	config := p.withEnv(p.config)
	if ref.IsPython() {
		if config = p.withFiles(config); !code.Field(config, "pythonExecutable").IsNull() {
			p.errorf(p.line, "the provider's setting pythonExecutable is not supported; put that python3 first on the PATH")
		}
	}
	here, _ := node.ParseJSON(`{"basePath":"."}`)
	text := `{"id":` + jsonenc.Compact(p.ID) + `,"config":` + overlay(config, node.Value{Node: here}).JSON()
	if p.env.IsMap() {
		text += `,"env":` + p.withEnv(p.env).JSON()
	}
	options, errs := node.ParseJSON(text + "}")
	if len(errs) > 0 {
		p.errorf(p.line, "the provider's config: %s", errs[0].Message)
	}
	sources := sync.OnceValues(ref.Sources)

	return func(c *spec.Case, told code.Context) {
		// An agent never sees the checks, so editing one costs nothing.
		told.Test = filter(told.Test, func(key string) bool { return key == "description" || key == "vars" || key == "metadata" })
		told.Provider = node.Value{Node: options}
		known := &agents.Known{Spec: agents.Spec{Name: "script", Paid: true, NoModel: true, NoInstructions: true, NoTools: true, ReadsFrom: ref.Root()}}
		known.Settings = map[string]string{
			"provider": p.target, "options": told.Provider.JSON(),
			"prompt": told.Prompt, "vars": told.Vars.JSON(), "test": told.Test.JSON(), "prompt's config": told.Config.JSON(),
		}
		known.FindFiles = func() ([]string, error) {
			own, err := sources()
			if err != nil {
				return nil, err
			}
			named, err := ref.Mentioned(config, told.Vars)
			return slices.Concat(own, named), err
		}
		known.Answer = program.Metered(func(ctx context.Context, task agents.Task) (assert.Output, error) {
			return agents.Converse(ctx, task, func(ctx context.Context, _ agents.Task) (assert.Output, error) { return ref.Answer(ctx, told) })
		})
		c.Provider.Own, c.Provider.RunsCode = known, true
	}
}
