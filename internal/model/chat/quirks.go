package chat

import (
	"slices"
	"strings"

	"github.com/evals/evals/internal/text/lazyregexp"
)

// A quirk is a way in which a model at an endpoint wants its requests changed.
// Nothing announces them, so they are learnt from refusals.
type quirk uint

const (
	newTokenLimit          quirk = 1 << iota // max_completion_tokens, which Ollama would ignore
	noSchema                                 // JSON mode, with the schema in the prompt
	noJSONMode                               // only the schema in the prompt
	noMinimalEffort                          // low in its place
	alwaysReasoningContent                   // on every message of the model's
	noReasoningContent                       // on none
	noEncryption                             // the model has no reasoning to encrypt
	noEarlierItems                           // only the text and calls of earlier replies
	onlyStreams
	noTemperature
)

func (q quirk) has(other quirk) bool { return q&other != 0 }

var formatSigns = lazyregexp.New(`(?i)response_format|text\.format|json[_ ](schema|object|mode)|structured.output|handle the requested parameters`)

// remedies are tried in order. Each is for a request that holds sent, and a refusal that matches signs.
var remedies = []struct {
	quirk quirk
	sent  string
	signs *lazyregexp.Regexp
	// once is set where the fault is this request's, and says nothing of the next.
	once bool
}{
	{newTokenLimit, `"max_tokens"`, lazyregexp.New(`max_completion_tokens`), false},
	{noSchema, `"json_schema"`, lazyregexp.New(`(?i)invalid schema`), true},
	{noSchema, `"json_schema"`, formatSigns, false},
	{noJSONMode, `"json_object"`, formatSigns, false},
	{noMinimalEffort, `effort":"minimal"`, lazyregexp.New(`(?i)minimal|effort`), false},
	{alwaysReasoningContent, `"assistant"`, lazyregexp.New(`(?i)reasoning_content.*(passed back|missing|required)|missing.*reasoning_content`), false},
	{noReasoningContent, `"reasoning_content"`, lazyregexp.New(`reasoning_content`), false},
	// A half-finished run may go on under another account, which cannot read the first one's reasoning.
	{noEarlierItems, `"encrypted_content"`, lazyregexp.New(`(?i)invalid_encrypted_content|could not be (verified|decrypted)`), true},
	{noEncryption, `"reasoning.encrypted_content"`, lazyregexp.New(`(?i)encrypted.content|\binclude\b`), false},
	{noTemperature, `"temperature"`, lazyregexp.New(`(?i)temperature.*(support|deprecated)|unsupported.*temperature`), false},
	{onlyStreams, "", lazyregexp.New(`(?i)stream\W+must be|only supports? stream|non-stream|stream(ing)? is required`), false},
}

// remedy returns the quirk that would mend the request that x had refused, or 0.
func (x *exchange) remedy() (q quirk, once bool) {
	spent := x.req.quirks
	if x.req.Schema == nil {
		spent |= noSchema | noJSONMode
	}
	if !x.req.AnyTemperature {
		spent |= noTemperature
	}
	for _, r := range remedies {
		if !spent.has(r.quirk) && strings.Contains(x.sent, r.sent) && r.signs.MatchString(x.body) {
			return r.quirk, r.once
		}
	}
	return 0, false
}

// with returns r as an endpoint with those quirks takes it, in either API.
func (r Request) with(quirks quirk) outgoing {
	if r.Effort = Effort(r.Effort); r.Effort == "minimal" && quirks.has(noMinimalEffort) {
		r.Effort = "low"
	}
	if r.AnyTemperature && quirks.has(noTemperature) {
		r.Temperature = nil
	}
	if r.Schema != nil && quirks.has(noSchema) {
		note := r.Schema.inWords()
		rest := r.Messages
		if len(rest) > 0 && rest[0].role == systemRole { // many templates take only one
			note, rest = rest[0].Text+"\n\n"+note, rest[1:]
		}
		r.Messages = slices.Concat([]Message{System(note)}, rest)
	}
	return outgoing{r, quirks}
}
