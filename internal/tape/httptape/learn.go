package httptape

import (
	"bytes"
	"net/http"
	"net/url"
	"strings"

	"github.com/evals/evals/internal/model/wire"
	"github.com/evals/evals/internal/text/lazyregexp"
	"github.com/evals/evals/internal/text/secret"
)

// The functions here tell package secret of the keys that pass by, so that they
// are masked wherever else they turn up.

const longerThanAWord, longerThanAName = 16, 24

// keyIn drops the scheme from a value such as "Bearer KEY".
func keyIn(value string) string {
	if words := strings.Fields(value); len(words) == 2 {
		return words[1]
	}
	return value
}

func learnKeys(req *http.Request, body []byte) {
	learnFields(req.Header)
	learnFields(req.URL.Query())
	if strings.HasPrefix(req.Header.Get("Content-Type"), "application/x-www-form-urlencoded") {
		form, _ := url.ParseQuery(string(body)) // what it could read is enough
		learnFields(form)
	}
	if _, password, ok := req.BasicAuth(); ok {
		secret.Add(password)
	}
	for _, cookie := range req.Cookies() {
		if len(cookie.Value) >= longerThanAWord {
			secret.Add(cookie.Value)
		}
	}
	if !bytes.Contains(body, []byte("://")) {
		return
	}
	for _, l := range leaves(body) {
		if !conversation.MatchString(l.at) {
			learnURL(l.Str)
		}
	}
}

func learnFields(fields map[string][]string) {
	for name, values := range fields {
		for _, value := range values {
			likely := isCredentialParam(name, value) || mayBeKey.MatchString(name) && len(value) >= longerThanAName
			if likely && !incidentalHeader.MatchString(strings.ToLower(name)) {
				secret.Add(keyIn(value))
			}
		}
	}
}

// learnURL passes over text that is no URL.
func learnURL(text string) {
	if u, err := url.Parse(text); err == nil && u.Host != "" {
		password, _ := u.User.Password()
		secret.Add(password)
		learnFields(u.Query())
	}
}

var (
	// grantPath matches where services hand out tokens in ways of their own.
	grantPath  = lazyregexp.New(`(?i)/(?:\w*token|access_tokens|log-?in|sign-?in|auth(?:enticate)?|sessions?|client_secrets|[\w-]*credentials(?:/[^/]*)?)/?$`)
	xmlElement = lazyregexp.New(`<(\w+)>([^<\s]+)</`)
)

// learnGrants reports whether an answer is a sign-in's. It learns nothing from a
// model's, which is its own text.
func learnGrants(req *http.Request, answer response) (granted bool) {
	for _, values := range answer.header {
		for _, value := range values {
			learnURL(value)
		}
	}
	if wire.Operation(req.URL.Path) != "" {
		return false
	}
	signIn := grantPath.MatchString(req.URL.Path)
	learn := func(name, value string) {
		if isCredential(name) && (signIn || !isPlain(name)) && value != "" {
			secret.Add(value)
			granted = signIn
		}
	}
	for _, l := range leaves(answer.body) {
		place := strings.TrimSuffix(l.at, ".value") // as in client_secret.value
		learn(place[strings.LastIndexByte(place, '.')+1:], l.Str)
	}
	for _, element := range xmlElement.FindAllSubmatch(answer.body, -1) {
		learn(string(element[1]), string(element[2]))
	}
	if words := strings.Fields(string(answer.body)); signIn && len(words) == 1 && len(words[0]) >= longerThanAWord && !strings.ContainsAny(words[0], "{<") {
		learn("token", strings.Trim(words[0], `"`))
	}
	return granted
}
