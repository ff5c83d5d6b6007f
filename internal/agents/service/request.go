package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/evals/evals/internal/project/config"
	"github.com/evals/evals/internal/text/lazyregexp"
	"github.com/evals/evals/internal/text/suggest"
)

// A request is the template of what is sent in each turn.
type request struct {
	method string
	// origin is the scheme and host, or a variable, which may hold a path too.
	origin, path, query string
	headers             map[string]string // by canonical name
	body                body
}

var (
	methods    = []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete}
	urlParts   = lazyregexp.New(`(?s)^((?:[^/?]*://)?[^/?]*)([^?]*)\??(.*)$`)
	headerName = lazyregexp.New("^[\\w!#$%&'*+.^`|~-]+$")
	stray      = lazyregexp.New(`[^\w.~!$&'()*+,;=:@/?%\[\]-]`)
	errOrigin  = errors.New("want an address that starts with http:// or https://")
)

func newRequest(d config.Service, wrong *mistakes) request {
	parts := urlParts.FindStringSubmatch(strings.TrimSpace(d.URL))
	r := request{method: strings.ToUpper(d.Method), origin: parts[1], path: parts[2], query: parts[3], headers: map[string]string{}}
	wrong.add("url", cmp.Or(checkTemplate(d.URL), r.checkURL(), checkVariables(r.path+r.query)))
	for _, name := range slices.Sorted(maps.Keys(d.Headers)) {
		canonical := http.CanonicalHeaderKey(name)
		if _, twice := r.headers[canonical]; twice || !headerName.MatchString(name) {
			wrong.add("headers."+name, errors.New("want the name of a header, once"))
		}
		r.headers[canonical] = strings.TrimSpace(d.Headers[name])
		wrong.add("headers."+name, cmp.Or(checkTemplate(d.Headers[name]), checkVariables(d.Headers[name])))
	}
	var err error
	r.body, err = newBody(d.Body, r.headers["Content-Type"])
	wrong.add("body", cmp.Or(err, checkTemplate(r.body.template)))

	usual := http.MethodGet
	if r.body.format != "" {
		usual, r.headers["Content-Type"] = http.MethodPost, cmp.Or(r.headers["Content-Type"], r.body.format)
	}
	if r.method = cmp.Or(r.method, usual); !slices.Contains(methods, r.method) {
		wrong.add("method", fmt.Errorf("unknown method %q%s", d.Method, suggest.Hint(d.Method, methods)))
	}
	if len(*wrong) == 0 && !r.uses("prompt") && !r.uses("messages") {
		wrong.add("body", errors.New("the request has no {{prompt}} or {{messages}}, so the service would never see the task"))
	}
	return r
}

// checkURL lets the origin be missing, as it is in os.Getenv("BOT")+"/chat" during a replay.
func (r *request) checkURL() error {
	switch {
	case placeholder.MatchString(r.origin):
		return errors.New("a placeholder cannot choose the host")
	case strings.Contains(r.path+r.query, "#"):
		return errors.New("what follows # is never sent; write it as %23")
	case r.origin != "" && !variable.MatchString(r.origin) && !isAddress(r.origin):
		return errOrigin
	}
	return nil
}

func isAddress(text string) bool {
	u, err := url.Parse(text)
	return err == nil && u.Host != "" && (u.Scheme == "http" || u.Scheme == "https")
}

func (r *request) placeholders() []string {
	templates := slices.AppendSeq([]string{r.path, r.query, r.body.template}, maps.Values(r.headers))
	return namesIn(strings.Join(templates, "\n"), placeholder)
}

func (r *request) uses(name string) bool { return slices.Contains(r.placeholders(), name) }

// vars lists those of Task.Vars that the request sends.
func (r *request) vars() (names []string) {
	for _, name := range r.placeholders() {
		if name, ok := strings.CutPrefix(name, varPrefix); ok {
			names = append(names, name)
		}
	}
	return names
}

// settings returns what can change an answer: all but the host and the keys.
// Recordings hold their digests, so these rules can never change.
func (r *request) settings() map[string]string {
	counts := func(name, template string) bool {
		return placeholder.MatchString(template) || !holdsKey(name) && !variable.MatchString(template)
	}
	query := slices.DeleteFunc(strings.Split(r.query, "&"), func(pair string) bool {
		name, template, _ := strings.Cut(pair, "=")
		return !counts(name, template)
	})
	set := map[string]string{"method": r.method, "path": cmp.Or(r.path, "/"), "query": strings.Join(query, "&"), "body": r.body.template}
	for name, template := range r.headers {
		if counts(name, template) {
			set["header "+name] = template
		}
	}
	for name, template := range set {
		set[name] = variable.ReplaceAllLiteralString(template, "${}")
	}
	return set
}

func (r *request) build(ctx context.Context, f filler) (*http.Request, error) {
	address := f.text(r.origin, asIs)
	if r.path != "" {
		address = strings.TrimSuffix(address, "/") + f.text(escapeAround(r.path, escapeStray), escapeSegment)
	}
	if !isAddress(address) { // which is not shown, since it may hold a key
		return nil, fmt.Errorf("the service's url: %w", errOrigin)
	}
	req, err := http.NewRequestWithContext(ctx, r.method, address, strings.NewReader(r.body.fill(f)))
	if err != nil {
		return nil, err
	}
	query := f.text(escapeAround(r.query, escapeStray), url.QueryEscape)
	req.URL.RawQuery = strings.Trim(req.URL.RawQuery+"&"+query, "&")
	for name, template := range r.headers {
		switch text := f.text(template, asIs); {
		case strings.ContainsFunc(text, unicode.IsControl):
			return nil, fmt.Errorf("the header %s cannot hold a line break or a control character", name)
		case name == "Host":
			req.Host = text
		case !f.whole(template).absent:
			req.Header.Set(name, text)
		}
	}
	return req, nil
}

// escapeStray escapes what a URL cannot hold. Given any, net/url would escape the
// whole path anew, and a slash in a value would become a separator.
func escapeStray(text string) string { return stray.ReplaceAllStringFunc(text, url.PathEscape) }

// escapeSegment also keeps ".." from climbing the path.
func escapeSegment(text string) string {
	if strings.Trim(text, ".") == "" {
		return strings.Repeat("%2E", len(text))
	}
	return url.PathEscape(text)
}
