// Package provider maps promptfoo's providers to our models and agents.
package provider

import (
	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/load/promptfoo/code"
	"github.com/evals/evals/internal/load/promptfoo/nunjucks"
	"github.com/evals/evals/internal/load/source"
	"github.com/evals/evals/internal/load/spec"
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
}

// Read returns the providers in a value of config: one, a list, or a file of them.
// Whatever is wrong with one is among the problems of the cases that it is given.
func Read(config *source.File, value node.Value, scope nunjucks.Scope) []*Provider { return nil }

// Fill sets c's Provider and Generation. The context's Prompt is the text that a script is sent.
func (p *Provider) Fill(c *spec.Case, context code.Context) {}

// Fixed returns the provider of a test's providerOutput.
func Fixed(output node.Value) *Provider { return &Provider{} }

// Judge returns the judge that a value of config names.
func Judge(config *source.File, value node.Value, scope nunjucks.Scope) *spec.Provider { return nil }
