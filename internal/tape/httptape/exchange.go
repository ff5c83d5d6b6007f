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

	"github.com/tidwall/gjson"

	"github.com/evals/evals/internal/text/jsonenc"
	"github.com/evals/evals/internal/text/secret"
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

	// HeldKey is set on a new exchange whose Response has a key masked.
	HeldKey bool `json:"-"`
	// Failure is why a case that gets this answer fails, whatever its checks say.
	Failure string `json:"failure,omitempty"`
}

// Waited returns how long the exchanges took, counting once the time that they shared.
func Waited(exchanges []Exchange) time.Duration {
	var total time.Duration
	var counted time.Time
	for _, e := range slices.SortedFunc(slices.Values(exchanges), func(a, b Exchange) int { return a.Date.Compare(b.Date) }) {
		took := time.Duration(e.Millis) * time.Millisecond
		if end := e.Date.Add(took); end.After(counted) {
			total, counted = total+min(took, end.Sub(counted)), end
		}
	}
	return total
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
		return compacted(b.JSON)
	case b.Lines != nil:
		return []byte(strings.Join(b.Lines, "\n"))
	}
	return b.Base64
}

// compacted returns JSON without its spacing, and anything else as it is.
func compacted(data []byte) []byte {
	var compact bytes.Buffer
	if json.Compact(&compact, data) != nil {
		return data
	}
	return compact.Bytes()
}

// route is the path without an endpoint's own prefix, so that a recording made
// with OPENAI_BASE_URL replays where that is not set. Azure's names the model.
func (r Request) route() string {
	const completions = "/chat/completions"
	if at := strings.Index(r.Path, completions); at >= 0 && !strings.Contains(r.Path, "/deployments/") && gjson.GetBytes(r.Body.JSON, "model").Exists() {
		return r.Path[at:]
	}
	return r.Path
}

var lineEnds = strings.NewReplacer(`\\`, `\\`, `\r\n`, `\n`, "\r\n", "\n")

// text is what requests are matched and compared by. The order of JSON keys,
// JSON's spacing and line endings are not in it.
func (r Request) text() string {
	body := r.Body.bytes()
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.UseNumber()
	if value := any(nil); r.Body.JSON != nil && decoder.Decode(&value) == nil {
		body, _ = jsonenc.Marshal(value, "  ") // what was just decoded can be encoded
	}
	return r.Method + " " + r.route() + "\n" + lineEnds.Replace(string(body))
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
