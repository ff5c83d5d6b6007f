package service

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"mime"
	"net/url"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/evals/evals/internal/text/lazyregexp"
	"github.com/evals/evals/internal/text/secret"
)

// The formats that a body can have. We know no other's escaping.
const (
	jsonType = "application/json"
	formType = "application/x-www-form-urlencoded"
	textType = "text/plain"
)

// A body is the template of a request's body.
type body struct{ template, format string }

var formStart = lazyregexp.New(`^[\w.\[\]%-]+=`)

// newBody goes by the template's looks if contentType is empty.
func newBody(template, contentType string) (b body, err error) {
	trimmed := strings.TrimSpace(template)
	if trimmed == "" {
		return body{}, nil
	}
	quoted := quoteHoles(trimmed)
	structured := quoted[0] == '{' || quoted[0] == '['
	switch format, _, _ := mime.ParseMediaType(contentType); {
	case format == jsonType, strings.HasSuffix(format, "+json"), contentType == "" && structured:
		var compact bytes.Buffer
		if err := json.Compact(&compact, []byte(quoted)); err != nil {
			return body{}, fmt.Errorf("it is not JSON: %w", err)
		}
		b = body{compact.String(), jsonType}
	case format == formType && structured:
		b.format = formType
		b.template, err = formOf(quoted)
	case format == formType, contentType == "" && formStart.MatchString(trimmed):
		b = body{trimmed, formType}
	case format == textType, contentType == "":
		b = body{template, textType}
	default:
		return body{}, fmt.Errorf("a body can be %s, %s or %s, and not %q", jsonType, formType, textType, contentType)
	}
	for _, name := range namesIn(b.template, variable) {
		if !secret.Named(name) || secret.MayChoose(name) {
			return b, fmt.Errorf("a replay could not tell that ${%s} had changed; a variable in the body must be a key, with a name like API_KEY", name)
		}
	}
	return b, err
}

// formOf returns the form that has a JSON object's members.
func formOf(object string) (string, error) {
	if !json.Valid([]byte(object)) || object[0] != '{' {
		return "", errors.New("a form is written as a=1&b=2, or as a map")
	}
	var fields []string
	for name, member := range gjson.Parse(object).ForEach {
		fields = append(fields, url.QueryEscape(name.Str)+"="+escapeAround(member.String(), url.QueryEscape))
	}
	return strings.Join(fields, "&"), nil
}

func (b body) fill(f filler) string {
	switch b.format {
	case jsonType:
		return f.json(gjson.Parse(b.template))
	case formType:
		return f.text(b.template, url.QueryEscape)
	}
	return f.text(b.template, asIs)
}
