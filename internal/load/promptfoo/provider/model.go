package provider

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/load/promptfoo/code"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/text/lazyregexp"
)

var (
	vendors = strings.Fields(`openai anthropic google palm vertex bedrock azure azureopenai ollama openrouter groq mistral deepseek
		xai togetherai fireworks cerebras perplexity cohere litellm github alibaba dashscope aimlapi cometapi hyperbolic localai docker
		llamaapi nvidia nscale novita minimax moonshot databricks snowflake watsonx cloudflare-ai vercel portkey truefoundry envoy ai21`)
	chatKinds = []string{"chat", "messages", "responses", "converse", "completion"}
	// otherKinds are the words after a vendor that stand for something other than a chat.
	otherKinds = lazyregexp.New(`^(embeddings?|moderation|image|video|realtime|live|transcription|tts|speech|voice|assistant|agents?|foundry-agent|chatkit|kb|knowledge-base|codex.*|claude-code|claude-agent-sdk)$`)
	// reasoning matches the models to which promptfoo sends neither temperature nor max_tokens.
	reasoning = lazyregexp.New(`(^|/|ft:)(o[134]|gpt-5)`)
)

// A model is one that a vendor serves for chat.
type model struct{ vendor, name string }

// modelOf reads vendor:name or vendor:kind:name.
func modelOf(id string) (model, bool) {
	vendor, name, _ := strings.Cut(id, ":")
	kind, rest, _ := strings.Cut(name, ":")
	if slices.Contains(chatKinds, kind) {
		name = rest
	}
	return model{vendor, name}, slices.Contains(vendors, vendor) && !otherKinds.MatchString(kind)
}

// host names where the file means the model to be, unless that is OpenAI.
func (m model) host(config node.Value) string {
	host := m.vendor
	if address := cmp.Or(code.Field(config, "apiHost").Word(), code.Field(config, "apiBaseUrl").Word()); address != "" {
		if !strings.Contains(address, "://") {
			address = "//" + address
		}
		// The rest of an address may hold a key.
		if host = "apiBaseUrl"; !strings.Contains(address, "{{") {
			if u, err := url.Parse(address); err == nil {
				host = cmp.Or(u.Host, host)
			}
		}
	}
	if host == "openai" || host == "api.openai.com" {
		return ""
	}
	return host
}

func (p *Provider) model(m model) func(*spec.Case, code.Context) {
	config := p.withFiles(p.withEnv(answerSettings(p.config)))
	m.name = cmp.Or(m.name, code.Field(config, "model").Word())
	host := m.host(p.config)
	for key := range p.env.Pairs() {
		if name := key.Text(); host == "" && (strings.HasSuffix(name, "_URL") || strings.HasSuffix(name, "_HOST")) {
			host = name
		}
	}
	return func(c *spec.Case, told code.Context) {
		s := settings{place: p.place, model: m, vars: told.Vars}
		s.problems, s.files = nil, nil
		c.Generation = s.read(overlay(config, s.withFiles(answerSettings(told.Config))))
		c.Provider.Model, c.Provider.Host = m.name, host
		c.Provider.Problems = append(c.Provider.Problems, s.problems...)
	}
}
