// Package httptape gates, records and replays the model calls that a host makes
// with its own SDK.
package httptape

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/evals/evals/internal/model/pause"
	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/text/secret"
)

const maxBody = 32 << 20

// strays counts the requests that carried no [Session].
var strays atomic.Int64

// Strays returns how many requests so far belonged to no case. A rise while a
// case runs means that its agent dropped the context.
func Strays() int64 { return strays.Load() }

// Transport sends a request on to Base only if the gate is open and the
// request's [Session] has no recorded answer.
type Transport struct {
	Base http.RoundTripper
}

// RoundTrip implements [http.RoundTripper]. It reads a streamed answer to its
// end before it returns.
func (t Transport) RoundTrip(req *http.Request) (*http.Response, error) {
	ctx := req.Context()
	session, ok := ctx.Value(sessionKey{}).(*Session)
	if !ok {
		strays.Add(1)
		session = &Session{}
	}
	body, err := readBody(req.Body)
	if err != nil {
		return nil, session.refuse(fmt.Errorf("reading the request: %w", err))
	}
	learnKeys(req)
	asked := newRequest(req, session.hideFolder(body))

	recorded, err := session.replay(ctx, asked)
	if err != nil {
		return nil, session.refuse(err)
	}
	if recorded != nil {
		return recorded.response(req, session.showFolder(recorded.Response.bytes())), nil
	}
	if err := session.admit(ctx); err != nil {
		return nil, session.refuse(err)
	}
	return t.send(req, body, session, asked)
}

func (t Transport) send(req *http.Request, body []byte, session *Session, asked Request) (*http.Response, error) {
	out := req.Clone(req.Context())
	if req.Body != nil {
		out.Body, out.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	}
	// Left to itself, net/http unpacks what it asked to have packed.
	out.Header.Del("Accept-Encoding")

	limited := pause.Of(req.URL.Host)
	if err := limited.Wait(req.Context()); err != nil {
		session.fail(asked, err)
		return nil, err
	}
	start := time.Now()
	resp, err := t.Base.RoundTrip(out)
	var answer []byte
	if err == nil {
		answer, err = readBody(resp.Body)
	}
	if err != nil {
		session.fail(asked, err)
		return nil, err
	}
	// The host gets JSON as a replay will give it, whose spacing is not stored.
	answer = compacted(answer)
	resp.Body, resp.ContentLength = io.NopCloser(bytes.NewReader(answer)), int64(len(answer))
	resp.Header.Del("Content-Length")

	report := readReport(answer)
	if err := failureOf(req, resp, answer, report); err != nil {
		if session.fail(asked, err); resp.StatusCode == http.StatusTooManyRequests {
			wait, given := pause.Asked(resp.Header)
			if !given {
				wait = pause.Usual
			}
			limited.Extend(wait, err)
		}
		return resp, nil
	}
	used := tape.Spend(req.Context(), report.model, report.usage)
	if report.model != "" && used.Tokens() == 0 {
		tape.BudgetOf(req.Context()).Uncounted(asked.Method + " " + asked.Path)
	}
	err = session.keep(Exchange{
		Request: asked, Status: resp.StatusCode, Response: newBody(session.hideFolder(answer)),
		Model: report.model, InputTokens: used.InputTokens, OutputTokens: used.OutputTokens,
		Date: start.UTC().Truncate(time.Millisecond), Millis: time.Since(start).Milliseconds(),
		HeldKey: secret.Mask(string(answer)) != string(answer),
	})
	if err != nil {
		return nil, session.refuse(err)
	}
	return resp, nil
}

// failureOf says why a response is no answer, if it is none.
func failureOf(req *http.Request, resp *http.Response, answer []byte, r report) error {
	switch {
	case resp.StatusCode >= http.StatusBadRequest:
		return fmt.Errorf("HTTP %s: %s", resp.Status, plain.Quote(secret.Mask(string(answer)), 300))
	case r.failure != "":
		return fmt.Errorf("the endpoint answered with an error: %s", plain.Quote(r.failure, 300))
	case resp.StatusCode >= http.StatusMultipleChoices:
		return fmt.Errorf("HTTP %s: give the client the address that it redirects to", resp.Status)
	case r.unfinished:
		return errors.New("the stream broke off before its last event")
	case req.Method == http.MethodPost && resp.StatusCode == http.StatusOK && brokeOff(resp.Header.Get("Content-Type"), answer):
		return fmt.Errorf("the answer broke off after %s", plain.Count(len(answer), "byte"))
	}
	return nil
}

func readBody(body io.ReadCloser) ([]byte, error) {
	if body == nil {
		return nil, nil
	}
	defer body.Close()
	data, err := io.ReadAll(io.LimitReader(body, maxBody+1))
	if len(data) > maxBody {
		return nil, fmt.Errorf("the body passed the limit of %d MiB", maxBody>>20)
	}
	return data, err
}

// learnKeys has the request's keys masked wherever else they turn up.
func learnKeys(req *http.Request) {
	for _, fields := range []map[string][]string{req.Header, req.URL.Query()} {
		for name, values := range fields {
			if secret.Named(name) && len(values) > 0 {
				secret.Add(strings.TrimPrefix(values[0], "Bearer "))
			}
		}
	}
}
