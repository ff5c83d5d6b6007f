package httptape

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"mime"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/evals/evals/internal/secret"
)

// An Exchange is a request and its successful answer, as a recording stores
// them: with no header, no host name and no key.
type Exchange struct {
	Request  Request `json:"request"`
	Status   int     `json:"status"`
	Response Body    `json:"response"`

	Model        string    `json:"model,omitempty"`
	InputTokens  int       `json:"input_tokens,omitempty"`
	OutputTokens int       `json:"output_tokens,omitempty"`
	Date         time.Time `json:"date"`
	Millis       int64     `json:"millis"`
}

// A Request is the part of an HTTP request that decides its answer.
type Request struct {
	Method string `json:"method"`
	Path   string `json:"path"`
	Body   Body   `json:"body,omitzero"`
}

// A Body is stored in whichever form reads best.
type Body struct {
	JSON   json.RawMessage `json:"json,omitempty"`
	Lines  []string        `json:"lines,omitempty"`
	Base64 []byte          `json:"base64,omitempty"`
}

func newRequest(req *http.Request, body []byte) Request {
	query := req.URL.Query()
	for name := range query {
		if secret.Named(name) {
			query.Del(name)
		}
	}
	path := req.URL.EscapedPath()
	if len(query) > 0 {
		path += "?" + query.Encode()
	}
	// A form's boundary is random, and no part of its content.
	if _, params, _ := mime.ParseMediaType(req.Header.Get("Content-Type")); params["boundary"] != "" {
		body = bytes.ReplaceAll(body, []byte(params["boundary"]), []byte("boundary"))
	}
	return Request{req.Method, secret.Mask(path), newBody(body)}
}

func newBody(data []byte) Body {
	if len(data) == 0 {
		return Body{}
	}
	masked := secret.Mask(string(data))
	switch {
	case !utf8.ValidString(masked):
		return Body{Base64: []byte(masked)}
	case json.Valid([]byte(masked)):
		return Body{JSON: json.RawMessage(masked)}
	}
	return Body{Lines: strings.Split(masked, "\n")}
}

func (b Body) bytes() []byte {
	switch {
	case b.JSON != nil:
		var compact bytes.Buffer
		_ = json.Compact(&compact, b.JSON) // it was valid when it was stored or decoded
		return compact.Bytes()
	case b.Lines != nil:
		return []byte(strings.Join(b.Lines, "\n"))
	}
	return b.Base64
}

var lineEnds = strings.NewReplacer(`\\`, `\\`, `\r\n`, `\n`, "\r\n", "\n")

// text is what requests are matched and compared by. The order of JSON keys,
// JSON's spacing and line endings are not in it.
func (r Request) text() string {
	body := r.Body.bytes()
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.UseNumber()
	if value := any(nil); r.Body.JSON != nil && decoder.Decode(&value) == nil {
		var sorted bytes.Buffer
		encoder := json.NewEncoder(&sorted)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		_ = encoder.Encode(value) // what was just decoded can be encoded
		body = sorted.Bytes()
	}
	return r.Method + " " + r.Path + "\n" + lineEnds.Replace(string(body))
}

// response rebuilds the answer. SDKs look at the content type, which the body gives away.
func (e *Exchange) response(req *http.Request, body []byte) *http.Response {
	contentType := http.DetectContentType(body)
	switch {
	case e.Response.JSON != nil:
		contentType = "application/json"
	case slices.ContainsFunc(e.Response.Lines, func(line string) bool { return strings.HasPrefix(line, "data:") }):
		contentType = "text/event-stream"
	}
	return &http.Response{
		Status: fmt.Sprintf("%d %s", e.Status, http.StatusText(e.Status)), StatusCode: e.Status,
		Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1,
		Header: http.Header{"Content-Type": {contentType}},
		Body:   io.NopCloser(bytes.NewReader(body)), ContentLength: int64(len(body)),
		Request: req,
	}
}
