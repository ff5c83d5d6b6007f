package chat

import (
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/evals/evals/internal/model/wire"
	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/text/lazyregexp"
)

// usageOf believes a cost only from OpenRouter, whose unit is known to be the dollar.
func usageOf(reported gjson.Result, v vendor) tape.Usage {
	used := wire.Usage(reported)
	if reported.Get("@keys").Raw == `["total_tokens"]` { // which is priced as the dearer sort
		used.InputTokens, used.OutputTokens = 0, used.InputTokens
	}
	if v != openRouter {
		used.Cost = 0
	}
	if used.Tokens() == 0 {
		used.Uncounted = 1
	}
	return used
}

const (
	ollamaPort = "11434"
	// Context sizes are multiples of contextUnit. Ollama's smallest is two of them.
	contextUnit = 1024
)

// tokenPieces matches what a tokeniser makes about one token of, or more.
var tokenPieces = lazyregexp.New(`\pL{1,8}|\pN{1,3}|[^\s\pL\pN]{1,8}`)

// shortened returns an error if the server dropped part of the prompt and
// answered all the same. A low count alone does not show that: proxies make
// counts up, and some servers leave out a prefix that they had cached.
func shortened(e *endpoint, req Request, got completion) error {
	read := got.Usage.InputTokens
	// One long message is cut to the context, to one token less, or to half and a few kept tokens.
	atCut := read > contextUnit && (read+1)%contextUnit <= 5
	// From a conversation Ollama drops whole messages, which leaves any count. It counts a cached prefix.
	mayDrop := read > 0 && (got.fromOllama || e.base.Port() == ollamaPort) &&
		slices.ContainsFunc(req.Messages, func(m Message) bool { return m.role == assistantRole })
	if !atCut && !mayDrop {
		return nil
	}
	sent := 0
	for _, m := range req.Messages {
		sent += len(tokenPieces.FindAllStringIndex(m.Text, -1))
		for _, call := range m.Calls {
			sent += len(tokenPieces.FindAllStringIndex(call.Args, -1))
		}
	}
	if sent <= max(read+read/4, 2*contextUnit) {
		return nil
	}
	return fmt.Errorf("the prompt does not fit the model's context: %s read %d tokens of about %d or more, and dropped the rest; "+
		"use a larger context (for Ollama, OLLAMA_CONTEXT_LENGTH on the server)", e, read, sent)
}
