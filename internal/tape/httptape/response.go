package httptape

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/evals/evals/internal/model/wire"
	"github.com/evals/evals/internal/text/jsonenc"
	"github.com/evals/evals/internal/text/lazyregexp"
	"github.com/evals/evals/internal/text/secret"
)

// A response is an answer that has been read to its end.
type response struct {
	status int
	header http.Header
	body   []byte
	// grants is set if it hands out a token.
	grants bool
}

func (r response) to(req *http.Request) *http.Response {
	header := r.header.Clone()
	if header == nil {
		header = http.Header{}
	}
	header.Del("Content-Length")
	return &http.Response{
		Status: r.statusLine(), StatusCode: r.status,
		Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1,
		Header: header,
		Body:   io.NopCloser(bytes.NewReader(r.body)), ContentLength: int64(len(r.body)),
		Request: req,
	}
}

func (r response) statusLine() string {
	return strings.TrimSpace(fmt.Sprintf("%d %s", r.status, http.StatusText(r.status)))
}

func jsonResponse(status int, v any) response {
	return response{status: status, header: http.Header{"Content-Type": {"application/json"}}, body: []byte(jsonenc.Compact(v))}
}

// refusal says why a request was not sent. An SDK would retry an error.
func refusal(why error) response {
	r := jsonResponse(http.StatusBadRequest, map[string]any{"error": map[string]any{
		"message": "evaltest: " + secret.Mask(why.Error()), "type": "invalid_request_error", "code": "evaltest_refused", "param": nil,
	}})
	r.header.Set("X-Should-Retry", "false")
	return r
}

// A storedResponse is a response with no key in it. Its JSON names never change.
type storedResponse struct {
	Status int `json:"status"`
	// Headers has a line for each value. It is nil only in version 1.
	Headers map[string]string `json:"headers"`
	// Mark is used in place of workspaceMark by an answer that says that itself.
	Mark string `json:"workspace,omitempty"`
	Body body   `json:"response"`
}

// unstoredHeader matches the response headers that belong to one connection or one account.
var unstoredHeader = lazyregexp.New(`^(?:alt-svc|connection|content-length|keep-alive|transfer-encoding|set-cookie2?|mcp-session-id|` +
	`(?:proxy-)?authentication-info|openai-(?:organization|project)|anthropic-organization-id)$`)

// store also reports whether it masked a key in the body.
func (r response) store(root workspace) (s storedResponse, heldKey bool) {
	s = storedResponse{Status: r.status, Headers: map[string]string{}}
	for name, values := range r.header {
		if name = strings.ToLower(name); !unstoredHeader.MatchString(name) && !isCredential(name) {
			s.Headers[name] = secret.Mask(strings.Join(values, "\n"))
		}
	}
	s.Body = newBody(editText(r.body, func(text string) string {
		for strings.Contains(text, s.mark()) {
			s.Mark = s.mark() + "_"
		}
		masked := maskText(text)
		heldKey = heldKey || masked != text
		return root.hideInAnswer(masked, s.mark())
	}))
	return s, heldKey
}

func (s storedResponse) mark() string { return cmp.Or(s.Mark, workspaceMark) }

func (s storedResponse) restore(root workspace) response {
	r := response{status: s.Status, header: http.Header{}}
	r.body = editText(s.Body.bytes(), func(text string) string { return root.inJSON().show(text, s.mark()) })
	for name, values := range s.Headers {
		r.header[http.CanonicalHeaderKey(name)] = strings.Split(values, "\n")
	}
	if s.Headers == nil {
		r.header.Set("Content-Type", s.Body.likelyType())
	}
	return r
}

// likelyType is for version 1, which kept no header. SDKs look at this one.
func (b body) likelyType() string {
	switch {
	case b.JSON != nil:
		return "application/json"
	case slices.ContainsFunc(b.Lines, func(line string) bool { return strings.HasPrefix(line, "data:") }):
		return "text/event-stream"
	case wire.Frames(b.bytes()) != nil:
		return "application/vnd.amazon.eventstream"
	}
	return http.DetectContentType(b.bytes())
}
