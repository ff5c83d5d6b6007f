package provider

import (
	"cmp"
	"encoding/json"
	"math"
	"slices"
	"strings"

	"github.com/evals/evals/internal/agents"
	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/load/promptfoo/code"
	"github.com/evals/evals/internal/model/chat"
	"github.com/evals/evals/internal/text/jsonenc"
	"github.com/evals/evals/internal/text/lazyregexp"
	"github.com/evals/evals/internal/text/plain"
)

// ignored holds the settings that say how to connect, which is the run's to say,
// and those that change no answer.
var ignored = func() map[string]bool {
	set := map[string]bool{}
	for key := range strings.FieldsSeq(`apiKey apiKeyEnvar apiKeyRequired apiHost apiBaseUrl apiVersion headers organization
		region projectId profile accessKeyId secretAccessKey sessionToken credentials publisher azureClientId azureClientSecret azureTenantId
		maxRetries timeout timeoutMs stream user metadata store service_tier keep_alive prompt_cache_key prompt_cache_retention
		cost inputCost outputCost showThinking basePath linkedTargetId skip_git_repo_check`) {
		set[key] = true
	}
	return set
}()

// answerSettings returns those of config that are not ignored.
func answerSettings(config node.Value) node.Value {
	return filter(config, func(key string) bool { return !ignored[key] })
}

var settingName = lazyregexp.New(`^(temperature|top_?[pkPK]|max_?\w*[tT]okens|\w+_penalty|seed|stop\w*|(response|output)_format|tools|tool_choice|` +
	`functions|function_call|reasoning(_effort)?|effort|thinking|verbosity|passthrough|generationConfig|systemInstruction)$`)

// IsSetting reports whether a key is one that promptfoo would send to a model.
func IsSetting(key string) bool { return settingName.MatchString(key) }

// settings reads a model's config for one case.
type settings struct {
	place
	model
	vars node.Value
	agents.Generation
}

func (s *settings) read(config node.Value) agents.Generation {
	s.Bare = true
	s.take(config)
	switch {
	case reasoning.MatchString(s.name):
		s.Temperature = nil
	case s.Temperature == nil && !code.Field(config, "omitDefaults").IsTrue() && (s.vendor == "openai" || s.vendor == "anthropic" && s.TopP == nil):
		s.Temperature = new(float64)
	}
	return s.Generation
}

func (s *settings) take(config node.Value) {
	for key, v := range config.Pairs() {
		if v.IsNull() || ignored[key.Text()] {
			continue
		}
		switch key.Text() {
		case "model", "omitDefaults":
		case "passthrough", "generationConfig", "inferenceConfig", "reasoning":
			if !v.IsMap() || !code.Field(v, "model").IsNull() {
				s.unsupported(key)
			}
			s.take(v)
		case "temperature":
			s.Temperature = s.number(key, v)
		case "top_p", "topP":
			s.TopP = s.number(key, v)
		case "presence_penalty":
			s.PresencePenalty = s.number(key, v)
		case "frequency_penalty":
			s.FrequencyPenalty = s.number(key, v)
		case "seed", "random_seed":
			seed := int64(*s.number(key, v))
			s.Seed = &seed
		case "max_tokens":
			if !reasoning.MatchString(s.name) {
				s.MaxTokens = s.count(key, v)
			}
		case "max_completion_tokens", "max_output_tokens", "maxOutputTokens", "maxTokens", "num_predict":
			s.MaxTokens = s.count(key, v)
		case "stop", "stop_sequences", "stopSequences":
			s.Stop = texts(v)
		case "reasoning_effort", "effort":
			s.Effort = s.effort(key, s.withVars(v, s.vars))
		case "response_format", "output_format":
			s.ResponseFormat = s.format(key, s.withVars(v, s.vars))
		case "tools":
			s.tools(key, s.withVars(v, s.vars))
		case "tool_choice":
			s.ToolChoice = s.toolChoice(key, v)
		default:
			s.unsupported(key)
		}
	}
}

func (at *place) unsupported(key node.Value) {
	at.errorf(key.Line, "the provider's setting %s is not supported", plain.Word(key.Text()))
}

func (at *place) number(key, v node.Value) *float64 {
	n, ok := v.Number()
	if !ok {
		at.errorf(key.Line, "%s must be a number", key.Text())
	}
	return &n
}

func (at *place) count(key, v node.Value) int {
	return int(min(max(*at.number(key, v), 0), math.MaxInt32))
}

func (at *place) effort(key, v node.Value) string {
	effort := chat.Effort(v.Word())
	if effort == "" {
		at.errorf(key.Line, "%s must be one of %s", key.Text(), strings.Join(chat.Efforts(), ", "))
	}
	return effort
}

// format returns a response format as /chat/completions takes it, where the
// schema is one level down.
func (s *settings) format(key, v node.Value) json.RawMessage {
	switch kind := code.Field(v, "type").Text(); {
	case kind == "":
		s.errorf(key.Line, "%s must be a map with a type", key.Text())
		return nil
	case kind != "json_schema" || code.Field(v, "json_schema").IsMap():
		return json.RawMessage(v.JSON())
	}
	named, _ := node.ParseJSON(`{"name":"response"}`)
	schema := overlay(node.Value{Node: named}, filter(v, func(key string) bool { return key != "type" }))
	return json.RawMessage(`{"type":"json_schema","json_schema":` + schema.JSON() + `}`)
}

// tools takes functions in OpenAI's form or Anthropic's.
func (s *settings) tools(key, v node.Value) {
	if slices.Contains([]string{"google", "palm", "vertex", "bedrock"}, s.vendor) { // whose calls have forms of their own
		s.unsupported(key)
		return
	}
	s.CallsAsBlocks = s.vendor == "anthropic"
	for group := range v.Items() {
		for tool := range group.Items() { // a file may hold several
			f := cmp.Or(code.Field(tool, "function"), tool)
			name, kind := code.Field(f, "name").Text(), code.Field(tool, "type").Text()
			if name == "" || kind != "" && kind != "function" && kind != "custom" {
				s.errorf(key.Line, "only tools that are functions with a name are supported")
				continue
			}
			function := agents.Function{Name: name, Description: code.Field(f, "description").Text(), Strict: code.Field(f, "strict").IsTrue()}
			if schema := cmp.Or(code.Field(f, "parameters"), code.Field(f, "input_schema")); schema.IsMap() {
				function.Parameters = json.RawMessage(schema.JSON())
			}
			s.Functions = append(s.Functions, function)
		}
	}
}

func (s *settings) toolChoice(key, v node.Value) json.RawMessage {
	if name := cmp.Or(code.Field(code.Field(v, "function"), "name"), code.Field(v, "name")); name.IsText() {
		return json.RawMessage(`{"type":"function","function":{"name":` + jsonenc.Compact(name.Text()) + `}}`)
	}
	switch mode := cmp.Or(code.Field(v, "type"), v).Text(); mode {
	case "any":
		return json.RawMessage(`"required"`)
	case "auto", "none", "required":
		return json.RawMessage(jsonenc.Compact(mode))
	}
	s.errorf(key.Line, "tool_choice must be auto, none, required or a function")
	return nil
}
