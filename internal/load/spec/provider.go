package spec

import "github.com/evals/evals/internal/agents"

// A Provider is what a file asks to answer a case, or to judge it. An agent or a
// model that the run names wins.
type Provider struct {
	Line int
	// Agent names a built-in agent. Empty means the model at the run's endpoint.
	Agent string
	Model string
	// Host is the vendor or the address that the file means, unless that is
	// OpenAI. Nothing is sent there: the run's endpoint must stand for it.
	Host string

	// Own, if set, answers in place of a model, so a model's name changes nothing.
	Own agents.Agent
	// RunsCode is set if Own needs leave to use the shell.
	RunsCode bool
	// Final is set if Own gives an answer that the file holds, which no agent replaces.
	Final bool

	// Problems count only where the run names no agent.
	Problems []Problem
}

// A Variant is a case under one of the prompts and providers that its file compares.
type Variant struct {
	// Prompt and Provider are their names, or empty where the file has only one.
	Prompt, Provider string
	Case
}

// VariantName joins the names of a variant's prompt and provider.
func VariantName(prompt, provider string) string {
	if prompt == "" || provider == "" {
		return prompt + provider
	}
	return prompt + "+" + provider
}

// Forms returns c under each of its variants, or else c alone.
func Forms(c *Case) []*Case {
	if len(c.Variants) == 0 {
		return []*Case{c}
	}
	forms := make([]*Case, len(c.Variants))
	for i := range c.Variants {
		forms[i] = &c.Variants[i].Case
	}
	return forms
}
