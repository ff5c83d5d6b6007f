package httptape

import (
	"bytes"
	"fmt"
	"mime"
	"net/http"
	"net/url"
	"strings"
	"unicode/utf8"

	"github.com/evals/evals/internal/text/digest"
	"github.com/evals/evals/internal/text/lazyregexp"
	"github.com/evals/evals/internal/text/secret"
)

// A storedRequest is the part of an HTTP request that decides its answer, with
// no host name and no key. Its JSON names never change.
type storedRequest struct {
	Method string `json:"method"`
	Path   string `json:"path"` // with the query
	// Headers holds digests, as any header may be a secret. It is nil only in version 1.
	Headers map[string]string `json:"headers"`
	// Ignored is the id of the patterns whose matches have been replaced.
	Ignored string `json:"ignored,omitempty"`
	Body    body   `json:"body,omitzero"`
}

// incidentalHeader matches the request headers that do not decide an answer.
// Any other may: some choose the model.
var incidentalHeader = lazyregexp.New(`^(?:` +
	`accept-encoding|connection|content-(?:length|type|md5|digest)|cookie|expect|host|keep-alive|te|transfer-encoding|` +
	`(?:http-)?referer|origin|forwarded|x-forwarded-.*|x-real-ip|mcp-session-id|x-title|openai-(?:organization|project)|x-goog-user-project|` +
	`.*user-?agent|x-stainless-.*|x-goog-api-client|amz-sdk-.*|x-amz-content-sha256|x-fern-.*|x-server-timeout|` +
	`traceparent|tracestate|baggage|b3|x-b3-.*|x-datadog-.*|newrelic|.*-trace(?:-context|parent)?|` +
	`(?:.*-)?(?:request|correlation|trace|span)-?id|.*idempotency.*|.*retry-(?:count|attempt)|(?:.*-)?(?:date|timestamp|nonce)` +
	`)$`)

// headersOf returns the headers that count, by lower-case name.
func headersOf(req *http.Request) map[string]string {
	headers := map[string]string{}
	for name, values := range req.Header {
		if name = strings.ToLower(name); !incidentalHeader.MatchString(name) && !isCredential(name) {
			headers[name] = strings.Join(values, ", ")
		}
	}
	return headers
}

func newStoredRequest(req *http.Request, data []byte, root workspace, ignore patterns) storedRequest {
	// A form's boundary is random, and no part of its content.
	if _, params, _ := mime.ParseMediaType(req.Header.Get("Content-Type")); params["boundary"] != "" {
		data = bytes.ReplaceAll(data, []byte(params["boundary"]), []byte("boundary"))
	}
	hide := func(text string) string { return root.hide(root.inJSON().hide(text, workspaceMark), workspaceMark) }
	r := storedRequest{Method: req.Method, Headers: headersOf(req), Ignored: ignore.id(), Body: newBody(data)}
	for name, value := range r.Headers {
		r.Headers[name] = digest.Of(ignore.replace(hide(value), ""))
	}
	text := func(text string) string { return ignore.replace(secret.Mask(hide(text)), ignoredMark) }
	r.Path = rewritePath(req.URL.EscapedPath()+"?"+req.URL.RawQuery, text, func(name, value string) (string, bool) {
		keep := !isCredentialParam(name, value)
		if mayBeKey.MatchString(name) {
			value = digest.Of(ignore.replace(value, ""))
		}
		return value, keep
	})
	r.Body = r.Body.rewrite(text, nil)
	return r
}

// rewritePath passes the decoded path, and each "name=value" that param keeps,
// through text. It sorts the query.
func rewritePath(target string, text func(string) string, param func(name, value string) (string, bool)) string {
	path, query, _ := strings.Cut(target, "?")
	if decoded, err := url.PathUnescape(path); err == nil {
		start, end := modelIn(decoded) // whose date is no timestamp
		if rewritten := text(decoded[:start]) + secret.Mask(decoded[start:end]) + text(decoded[end:]); rewritten != decoded {
			path = (&url.URL{Path: rewritten}).EscapedPath()
		}
	}
	params := url.Values{}
	for pair := range strings.SplitSeq(query, "&") { // url.ParseQuery would drop what it cannot read
		if decoded, err := url.QueryUnescape(pair); err == nil {
			pair = decoded
		}
		name, value, _ := strings.Cut(pair, "=")
		if value, keep := param(name, value); keep {
			if name, value, _ = strings.Cut(text(name+"="+value), "="); name+value != "" {
				params.Add(name, value)
			}
		}
	}
	return strings.TrimSuffix(path+"?"+params.Encode(), "?")
}

// rewrite returns a request's body with no credential, a digest for what nobody
// could read, and the rest passed through text.
func (b body) rewrite(text func(string) string, sorted func(place) bool) body {
	if b.JSON == nil {
		return newBody([]byte(rewriteForm(string(b.bytes()), text)))
	}
	return body{JSON: rewriter{sorted: sorted, text: func(at place, s string) string {
		switch prefix, encoded := cutBase64(s); {
		case holdsCredential(at):
			secret.Add(keyIn(s))
			return secret.Masked
		case at == ".model" && secret.Mask(s) != s: // masked, all models would be one
			return summary(s)
		case at == ".model": // whose date is no timestamp
			return s
		case encoded != "":
			return prefix + summary(encoded)
		case strings.HasSuffix(s, "]") && summarised.MatchString(s):
			return s
		case strings.Contains(at, ".headers.") && !conversation.MatchString(at): // of which any may be a secret
			return summary(text(s))
		}
		return text(s)
	}}.rewrite(b.JSON)}
}

// rewriteForm sums up each binary part of a multipart form, or a binary body whole.
func rewriteForm(form string, text func(string) string) string {
	const boundary, blankLine = "\r\n--boundary", "\r\n\r\n"
	parts := strings.Split(form, boundary)
	for i, part := range parts {
		head, data, found := strings.Cut(part, blankLine)
		if head += blankLine; !found || !utf8.ValidString(head) {
			head, data = "", part
		}
		switch {
		case !utf8.ValidString(data):
			parts[i] = text(head) + summary(data)
		case summarised.MatchString(data):
			parts[i] = text(head) + data
		default:
			parts[i] = text(part)
		}
	}
	return strings.Join(parts, boundary)
}

var (
	dataURL    = lazyregexp.New(`^data:[^, ]{0,100};base64,`)
	summarised = lazyregexp.New(`^(?:data:[^, ]{0,100};base64,)?\[\d+ bytes, digest [0-9a-f]{16}\]$`)
)

func summary(data string) string {
	return fmt.Sprintf("[%d bytes, digest %s]", len(data), digest.Of(data))
}

// cutBase64 returns the encoded part of s, if it has a long one.
func cutBase64(s string) (prefix, encoded string) {
	const long = 1024
	if len(s) < long {
		return "", ""
	}
	prefix = dataURL.FindString(s)
	if strings.Trim(s[len(prefix):], "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/-_=") != "" {
		return "", ""
	}
	return prefix, s[len(prefix):]
}
