package httptape

import (
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/text/digest"
	"github.com/evals/evals/internal/text/jsonenc"
	"github.com/evals/evals/internal/text/lazyregexp"
)

var (
	// noise matches the places of ids, dates and timings. It names each in full,
	// because an "id" among a tool's arguments is part of what the model said.
	noise = lazyregexp.New(`^(?:\.response)?\.(?:` +
		`id|created|(?:created|completed)_at|system_fingerprint|obfuscation|request_id|responseId|createTime|` +
		`(?:message|content|content_block|x_groq)\.id|(?:choices\.)?(?:message|delta)\.tool_calls\.id|(?:output|item)\.(?:call_)?id|item_id|` +
		`candidates\.content\.parts\.functionCall\.id|output\.message\.content\.toolUse\.toolUseId|` +
		`\w+_duration|metrics\.latencyMs|timings\.\w+|usage\.\w+_time)$`)
	// counts matches the places of token counts, which an edited prompt changes
	// though the reply is the same.
	counts = lazyregexp.New(`^(?:\.response|\.message)?\.(?:usage\.|usageMetadata\.|prompt_eval_count$)`)

	noisyHeader = lazyregexp.New(`^(?:date|age|expires|etag|last-modified|via|cf-ray|x-cache|traceparent|nel|report-to)$|` +
		`(?:request|trace|correlation|generation|call)-?id|rate-?limit|timing|latency|duration|-(?:ms|time)$`)
)

// steady gives a live answer the ids, dates and timings of a recorded one that
// said the same, so that recording again makes no noise in a diff. The host
// gets them too, since its next request repeats a tool call's id.
func (x *exchange) steady(trial *tape.Trial) {
	now, _ := x.live.store(x.root)
	var old storedResponse
	if json.Unmarshal(trial.Previous(x.asked.key, json.RawMessage(jsonenc.Compact(now)), gistOf), &old) != nil {
		return
	}
	for name, values := range old.Headers {
		if noisyHeader.MatchString(name) && x.live.header.Get(name) != "" {
			x.live.header[http.CanonicalHeaderKey(name)] = strings.Split(values, "\n")
		}
	}
	if !x.asked.stateless() {
		return
	}
	if is, was := leavesAt(x.live.body, noise), leavesAt(old.Body.bytes(), noise); len(is) == len(was) {
		x.live.body = splice(x.live.body, is, func(i int) string { return was[i].Raw })
	}
}

// stateless reports whether the ids in the answer mean nothing to the endpoint.
// The old id of a file, or of a response that it keeps, names the old one.
func (c *content) stateless() bool {
	kept := strings.HasSuffix(c.req.URL.Path, "/responses") && gjson.GetBytes(c.Body.JSON, "store").Type != gjson.False
	return c.toModel && !kept
}

// gistOf returns a digest of what a [storedResponse] says.
func gistOf(value json.RawMessage) string {
	var s storedResponse
	if json.Unmarshal(value, &s) != nil {
		return ""
	}
	data := s.Body.bytes()
	return digest.Of(strconv.Itoa(s.Status), string(splice(data, leavesAt(data, noise, counts), func(int) string { return "" })))
}

func leavesAt(data []byte, places ...*lazyregexp.Regexp) []leaf {
	matches := map[place]bool{} // an embedding has thousands of leaves at one place
	return slices.DeleteFunc(leaves(data), func(l leaf) bool {
		match, known := matches[l.at]
		if !known {
			match = slices.ContainsFunc(places, func(p *lazyregexp.Regexp) bool { return p.MatchString(l.at) })
			matches[l.at] = match
		}
		return !match
	})
}
