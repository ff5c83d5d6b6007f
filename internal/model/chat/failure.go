package chat

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/evals/evals/internal/model/wire"
	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/text/lazyregexp"
	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/text/secret"
)

// A failure is an attempt that brought no completion. It wraps nothing, so that
// no key can be had from it.
type failure struct {
	kind    failureKind
	message string
	header  http.Header
}

func (f *failure) Error() string { return f.message }

func (f *failure) Is(target error) bool {
	return target == tape.ErrUnusable && (f.kind == fatal || f.kind == unusable) || target == ErrNoImages && f.kind == noImages
}

type failureKind int

const (
	permanent   failureKind = iota // for this request
	fatal                          // for every request
	unusable                       // for every request to this model, until somebody steps in
	transient                      // worth another attempt
	rateLimited                    // the same, once every caller has paused
	noImages                       // for this request, as long as it holds images
)

func failf(kind failureKind, format string, args ...any) *failure {
	return &failure{kind: kind, message: secret.Mask(fmt.Sprintf(format, args...))}
}

// quote shows text from an endpoint. It masks first, since a cut could halve a key.
func quote(text string) string {
	const limit = 400
	return plain.Quote(secret.Mask(strings.TrimSpace(text)), limit)
}

// connectionFailure explains an error from the transport.
func connectionFailure(e *endpoint, err error) *failure {
	var withURL *url.Error
	if errors.As(err, &withURL) {
		err = withURL.Err
	}
	var (
		op          *net.OpError
		certificate *tls.CertificateVerificationError
	)
	if (errors.As(err, &op) && op.Op == "dial" && !op.Timeout()) || errors.As(err, &certificate) || errors.Is(err, http.ErrSchemeMismatch) {
		return failf(unusable, "cannot reach %s: %v; check %s, and that the server is running", e, err, e.baseURL.name)
	}
	return failf(transient, "the connection to %s broke: %v", e, err)
}

// Endpoints agree on no code for these, and some give them the status of a passing fault.
var (
	overflowSigns = lazyregexp.New(`(?i)context[_ ](length|size|window)|prompt is too long|input token count.*exceeds|maximum model length`)
	quotaSigns    = lazyregexp.New(`(?i)insufficient_quota|billing_hard_limit|credit balance is too low`)
	noModelSigns  = lazyregexp.New(`(?i)model_not_found|(invalid|unknown|not a valid) model|model\b.{0,80}\b(not exist|not found)`)
	badKeySigns   = lazyregexp.New(`(?i)invalid_api_key|API_KEY_INVALID|API key not valid|valid API key`)
)

// Signs that an endpoint wants the other API, by the one that it was asked in.
var wrongAPISigns = map[api]*lazyregexp.Regexp{
	chatAPI:      lazyregexp.New(`(?i)/responses|responses (api|endpoint)|operation (is unsupported|does not work)`),
	responsesAPI: lazyregexp.New(`(?i)chat.completions|responses (api|endpoint)|operation (is unsupported|does not work)`),
}

// statusOf gives the status that an error in the body of a 200 stands for.
func statusOf(report gjson.Result) int {
	code := report.Get("code")
	switch cmp.Or(code.Str, report.Get("type").Str) {
	case "server_error":
		return http.StatusInternalServerError
	case "rate_limit_exceeded":
		return http.StatusTooManyRequests
	}
	return int(code.Int())
}

// responseFailure returns what is wrong with a response, or nil if it looks like a completion.
func responseFailure(e *endpoint, status int, body string) *failure {
	report, reported := errorReport(body)
	if status == http.StatusOK && !reported {
		return bodyFailure(e, body)
	}
	text := cmp.Or(report.Get("message").String(), report.Get("detail").String(), report.Str, body)
	if upstream := report.Get("metadata.raw").Str; upstream != "" { // OpenRouter's own message says little
		text += ": " + upstream
	}
	answer := fmt.Sprintf("%s answered %s", e, strings.TrimSpace(fmt.Sprint(status, " ", http.StatusText(status))))
	if status == http.StatusOK {
		answer, status = fmt.Sprintf("%s reported an error", e), statusOf(report)
	}
	if strings.TrimSpace(text) != "" {
		answer += ": " + quote(text)
	}
	otherAPI := fmt.Sprintf("set %s=%s", e.chooser, e.api.other().name)

	switch {
	case status == http.StatusPaymentRequired || quotaSigns.MatchString(body):
		return failf(fatal, "the account's quota or credit is used up: %s", answer)
	case status == http.StatusTooManyRequests && wire.TooLarge(text):
		return failf(permanent, "this one request passes the account's rate limit, so waiting cannot help; shorten it or lower MaxTokens: %s", answer)
	case status == http.StatusTooManyRequests:
		return failf(rateLimited, "%s; if this goes on, lower EVALS_CONCURRENCY", answer)
	case status == http.StatusUnauthorized || (status < http.StatusInternalServerError && badKeySigns.MatchString(body)):
		if e.key.value == "" {
			return failf(fatal, "%s; set %s", answer, e.key.name)
		}
		return failf(fatal, "%s; check %s", answer, e.key.name)
	case overflowSigns.MatchString(body):
		return failf(permanent, "the prompt does not fit the model's context; shorten it or use a larger context: %s", answer)
	case e.api == embeddingsAPI && (status == http.StatusNotFound || status == http.StatusMethodNotAllowed || status == http.StatusNotImplemented):
		return failf(unusable, "%s; check EVALS_EMBEDDING_MODEL, and that %s serves %s", answer, e.baseURL.name, e.api.path)
	case status == http.StatusMethodNotAllowed || status == http.StatusNotImplemented,
		(status == http.StatusBadRequest || status == http.StatusNotFound) && e.api != embeddingsAPI && wrongAPISigns[e.api].MatchString(text):
		return failf(unusable, "%s; %s to use %s", answer, otherAPI, e.api.other().path)
	case status >= http.StatusInternalServerError || status == http.StatusRequestTimeout:
		return failf(transient, "%s", answer)
	// OpenRouter answers 403 for one prompt that its moderation has flagged.
	case status == http.StatusForbidden && !strings.Contains(body, "flagged"), noModelSigns.MatchString(body) && status != http.StatusNotFound:
		return failf(unusable, "%s", answer)
	case status == http.StatusNotFound:
		return failf(unusable, "%s; check the model's name and %s, which usually ends in /v1, or %s if it has no %s", answer, e.baseURL.name, otherAPI, e.api.path)
	case status >= http.StatusMultipleChoices && status < http.StatusBadRequest:
		return failf(unusable, "%s; redirects are not followed, so put the final address in %s", answer, e.baseURL.name)
	}
	return failf(permanent, "%s", answer)
}

// errorReport finds the error in a body: under "error", in an array as Gemini
// has it, or in a choice as OpenRouter does. Failing those it returns the whole body.
func errorReport(body string) (report gjson.Result, found bool) {
	if !validJSON(body) {
		return gjson.Result{}, false
	}
	for _, report := range gjson.GetMany(body, "error", "0.error", "choices.0.error") {
		if report.Str != "" || len(report.Map()) > 0 {
			return report, true
		}
	}
	return gjson.Parse(body), false
}

// bodyFailure checks the body of a response that claims success.
func bodyFailure(e *endpoint, body string) *failure {
	body = strings.TrimSpace(body)
	isObject := strings.HasPrefix(body, "{")
	switch {
	case isObject && validJSON(body):
		return nil
	case isObject || body == "":
		return failf(transient, "the response from %s broke off after %s", e, plain.Count(len(body), "byte"))
	}
	return failf(unusable, "%s did not answer with a chat completion: %s; check %s, which usually ends in /v1", e, quote(body), e.baseURL.name)
}
