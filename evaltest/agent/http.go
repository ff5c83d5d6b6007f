package agent

import (
	"context"
	"net/http"
	"regexp"
	"time"

	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/tape/httptape"
)

// HTTPClient returns a client to hand to the host's own model SDK. It sends a
// request only in a live run. Otherwise it answers from the case's recording,
// matched on the request's method, path, headers and body, so an edited prompt
// shows as stale by itself. The host name, a gateway's prefix, keys, and headers
// such as User-Agent do not count.
//
// It finds the case through the request's context: pass on the one that the
// agent was given, or that evaltest.Context returned. A request that may not be
// sent gets status 400 and the reason, which an SDK does not retry. That, or a
// request that fails for good, decides the case's outcome even if the host
// swallows the error.
//
// Checks see the tool calls and tokens in what passes through. A streamed answer
// is read to its end before the SDK sees any of it.
//
// An MCP client may use it over streamable HTTP. Its calls are recorded, and it
// hears nothing that the server sends unasked.
//
// A failed request is forgiven if a retry succeeds, or if another model then
// does the same job. Such a fallback is recorded whole, and so is a 404 from a
// tool's API.
func HTTPClient(options ...HTTPOption) *http.Client {
	return &http.Client{Transport: Transport(nil, options...)}
}

// Transport returns the round tripper of [HTTPClient], which sends live requests
// through base. A nil base is [http.DefaultTransport].
func Transport(base http.RoundTripper, options ...HTTPOption) http.RoundTripper {
	if base == nil {
		base = http.DefaultTransport
	}
	t := httptape.Transport{Base: base}
	for _, option := range options {
		t.Ignore = append(t.Ignore, option.ignore...)
	}
	return t
}

// An HTTPOption configures [HTTPClient] or [Transport].
type HTTPOption struct{ ignore []*regexp.Regexp }

// Ignore leaves the matches of each pattern out when requests are compared.
// They are sent as they are.
//
// A pattern sees decoded text: each string, number and key of a JSON body, any
// other body whole, the path, each "name=value" of the query, and each header's
// value. It never applies to the model's name. It does apply to what was
// recorded before it was added, unless it matches only part of a header, since
// headers are stored as digests.
func Ignore(patterns ...*regexp.Regexp) HTTPOption { return HTTPOption{patterns} }

// Patterns for [Ignore].
var (
	// UUIDs matches a UUID with its hyphens, in either case.
	UUIDs = httptape.UUIDs
	// Timestamps matches a date, with or without a time, as RFC 3339, RFC 1123,
	// [time.Time.String] and the like write it, and a time of day with seconds.
	Timestamps = httptape.Timestamps
)

// Now returns the time for a prompt to mention. Within a case it stands still,
// and in a replay it is the recording's. Elsewhere it is [time.Now].
func Now(ctx context.Context) time.Time {
	if trial := tape.TrialOf(ctx); trial != nil {
		return trial.Now()
	}
	return time.Now()
}
