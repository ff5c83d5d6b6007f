package chat

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"unicode"

	"github.com/evals/evals/internal/text/lazyregexp"
	"github.com/evals/evals/internal/text/secret"
)

// A Header is sent with every request, for a gateway. It takes the place of any
// other of its name.
type Header struct{ Name, Value string }

var headerName = lazyregexp.New("^[\\w!#$%&'*+.^`|~-]+$")

// checkedHeaders returns those of the variable, and then those given in code.
// Its errors show no part of one, since any part may be a key.
func (c config) checkedHeaders() (http.Header, error) {
	var listed []Header
	for name, value := range secret.Headers(c.headers.value) {
		listed = append(listed, Header{name, value})
	}
	all := http.Header{}
	for i, h := range slices.Concat(listed, c.ownHeaders) {
		value := strings.TrimSpace(h.Value)
		secret.AddHeader(h.Name, value)
		switch {
		case headerName.MatchString(h.Name) && !strings.ContainsFunc(value, unicode.IsControl):
			all.Set(h.Name, value)
		case i < len(listed):
			return nil, fmt.Errorf(`header %d in %s is not written as "Name: value"`, i+1, c.headers.name)
		default:
			return nil, fmt.Errorf("a header given to %s.Header has no valid name, or a control character in its value", c.owner)
		}
	}
	return all, nil
}
