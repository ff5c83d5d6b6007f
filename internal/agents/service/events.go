package service

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"mime"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/evals/evals/internal/model/wire"
	"github.com/evals/evals/internal/text/lazyregexp"
)

// An event is one piece of a stream, or the whole of any other body.
type event struct {
	name, data string
	json       gjson.Result // which does not exist unless data is JSON
}

func newEvent(name, data string) event {
	e := event{name: name, data: data}
	if json.Valid([]byte(data)) { // which, unlike gjson, limits how deep it goes
		e.json = gjson.Parse(data)
		e.name = cmp.Or(name, e.json.Get("type").Str, e.json.Get("event").Str)
	}
	return e
}

// failureNames matches events such as "error" and "response.failed", but not a tool's, after which a run goes on.
var failureNames = lazyregexp.New(`(?i)^((response|run|thread\.run|turn|stream)[._-]?)?(error|failed|incomplete|cancell?ed)$`)

// failed reports whether e is the service's report of an error.
func (e event) failed() bool {
	report := e.json.Get("error")
	return failureNames.MatchString(e.name) || report.Str != "" || report.Type == gjson.True || len(report.Map()) > 0
}

var (
	pageStart = lazyregexp.New(`(?i)^\s*<(!doctype html|html)\b`)
	tag       = lazyregexp.New(`(?i)</?[a-z][^<>]*>`)
	sseStart  = lazyregexp.New(`^\s*(data|event):`)
	lineTypes = []string{"application/x-ndjson", "application/ndjson", "application/jsonl", "application/jsonlines", "application/x-jsonlines"}
)

// events splits the body. Where JSON is wanted, a stream is known by its looks too.
func (r *response) events(wantJSON bool) (events []event, stream bool, err error) {
	body := strings.TrimPrefix(r.body, "\uFEFF")
	format, _, _ := mime.ParseMediaType(r.header.Get("Content-Type"))
	whole := newEvent("", body)
	switch {
	case strings.TrimSpace(body) == "":
		return nil, false, errors.New("the service's answer is empty")
	case !utf8.ValidString(body) || strings.ContainsRune(body, 0):
		return nil, false, errors.New("the service's answer is not UTF-8 text")
	case pageStart.MatchString(body):
	case format == "text/event-stream", wantJSON && sseStart.MatchString(body):
		events, err = serverEvents(body)
		return events, true, err
	case slices.Contains(lineTypes, format), wantJSON && !whole.json.Exists() && newEvent("", firstLine(body)).json.IsObject():
		for line := range strings.Lines(body) {
			events = append(events, newEvent("", strings.TrimSpace(line)))
		}
		return events, true, nil
	case format == jsonType && !whole.json.Exists():
		return nil, false, fmt.Errorf("the service's answer is not the JSON that it claims to be: %s", r.quote(body))
	case whole.json.Exists() || format != "text/html" || !tag.MatchString(body): // some frameworks call any text HTML
		return []event{whole}, false, nil
	}
	return nil, false, fmt.Errorf("the service answered with an HTML page: %s", r.quote(body))
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return line
}

// serverEvents reads server-sent events, less the [DONE] that many end with.
func serverEvents(body string) (events []event, err error) {
	if !strings.HasSuffix(body, "\n") && !strings.HasSuffix(body, "\r") && !strings.HasSuffix(body, wire.StreamEnd) {
		return nil, errors.New("the stream broke off in the middle of an event")
	}
	for name, data := range wire.ServerEvents(body) {
		if name == "message" { // which is the default
			name = ""
		}
		if data != wire.StreamEnd {
			events = append(events, newEvent(name, data))
		}
	}
	return events, nil
}
