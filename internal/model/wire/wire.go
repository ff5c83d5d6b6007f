// Package wire reads the requests and answers of model APIs: tool calls and
// their results, tokens, text, and whether the answer is whole.
//
// Cached and thinking tokens count, and so do tools that the server runs, such
// as web_search. Legacy completions, background Responses and Gemini's
// partialArgs are not read.
package wire

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/text/lazyregexp"
	"github.com/evals/evals/internal/text/secret"
)

// A Request is what was sent.
type Request struct {
	Method, Path string
	// Model is the one that the body or the path names, if any.
	Model string
	Body  []byte
}

// An Answer is what came back, read to its end.
type Answer struct {
	Status int
	Header http.Header
	Body   []byte
}

// A Report is what a request and its answer say.
type Report struct {
	// Exchange has a Cost only where the endpoint gave one.
	tape.Exchange
	// Reported is the model that the answer itself names.
	Reported string
	// Fault says why the body is no answer, whatever its status claims.
	Fault error
}

// A format is one API's way to write a model's turn.
type format struct {
	// paths are the ends of those at which only this format is spoken.
	paths []string
	// fields are the request's members that hold the conversation. It has one of them.
	fields []string
	// request reads the tools offered and the results.
	request func(*turn, gjson.Result)
	// answer reports whether the events were in this format.
	answer func(*turn, []event) bool
}

var formats = []format{openAIChat, openAIResponses, anthropic, gemini, converse, ollama}

var operation = lazyregexp.New(`(?:/(?:(?:chat/|fim/)?completions|responses|messages(?:/count_tokens)?|embeddings|embed|moderations|rerank|` +
	`chat|generate|images/\w+|audio/\w+|invocations|invoke(?:-with-response-stream)?|converse(?:-stream)?)|` +
	`:(?:\w*(?:[gG]enerate|[eE]mbed)Contents?|\w*[pP]redict|countTokens))$`)

// Operation returns the end of a path that asks something of a model, or "".
func Operation(path string) string { return operation.FindString(path) }

// An asking is a request with its body parsed, which is empty unless it is JSON.
type asking struct {
	Request
	doc gjson.Result
}

func (q asking) has(fields ...string) bool { return First(q.doc, fields...).Exists() }

// Read takes time that is linear in the two bodies.
func Read(req Request, answer Answer) Report {
	q := asking{Request: req}
	if json.Valid(req.Body) { // which, unlike gjson, limits how deep it goes
		q.doc = gjson.ParseBytes(req.Body)
	}
	s := readStream(answer)
	r := Report{Reported: s.model(), Fault: s.fault(q, answer)}
	job, answered := sideJobOf(q, s)
	var used tape.Usage
	if !job.counts {
		used = usageOf(s.events, answer.Header)
	}

	if answered {
		r.Reading = tape.SideJob
	} else if t := decode(q, s); t != nil && r.Fault == nil {
		r.Exchange = t.exchange()
	} else if t != nil || used.Tokens() > 0 || asksModel(q, s) {
		r.Reading = tape.Undecoded
	}

	r.Request = req.Method + " " + secret.Mask(req.Path)
	if r.Reading != tape.NoModel {
		r.Model, r.Usage = cmp.Or(r.Reported, secret.Mask(req.Model)), used
		if r.Usage.Calls = 1; used.Tokens() == 0 && !job.free {
			r.Usage.Uncounted = 1
		}
	}
	return r
}

// decode returns nil unless both bodies are in one format. At a path that
// belongs to none, such as Bedrock's /invoke, any may be spoken.
func decode(q asking, s *stream) *turn {
	if s.garbled {
		return nil
	}
	candidates := formats
	for _, f := range formats {
		if slices.ContainsFunc(f.paths, func(end string) bool { return strings.HasSuffix(q.Path, end) }) {
			candidates = []format{f}
		}
	}
	for _, f := range candidates {
		if t := new(turn); q.has(f.fields...) && f.answer(t, s.events) {
			f.request(t, q.doc)
			return t
		}
	}
	return nil
}

// asksModel looks for any sign of a model in traffic that no format fits.
func asksModel(q asking, s *stream) bool {
	if q.has("jsonrpc", "0.jsonrpc") {
		return false
	}
	if q.Method == http.MethodPost && (Operation(q.Path) != "" || s.model() != "") {
		return true
	}
	return q.Model != "" || q.has("messages", "prompt", "input", "inputs", "contents", "tools") ||
		slices.ContainsFunc(s.events, func(e event) bool {
			usage := First(e.Result, usagePlaces...)
			return usage.IsObject() && strings.Contains(strings.ToLower(usage.Raw), "token")
		})
}
