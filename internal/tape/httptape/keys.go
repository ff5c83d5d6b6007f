package httptape

import (
	"slices"
	"strings"

	"github.com/evals/evals/internal/text/lazyregexp"
	"github.com/evals/evals/internal/text/secret"
)

var (
	// mayBeKey matches the names that version 1 took for keys, so it never changes.
	// One that is no credential, such as prompt_key, is compared as a digest.
	mayBeKey = lazyregexp.New(`(?i)(?:^|[_-])(?:key|apikey|token|secret|password|authorization|sig|signature)$`)

	credential = lazyregexp.New(`(?i)^(?:key|token|x-(?:amz|goog)-(?:credential|date|expires))$|(?:^|[_-])(?:` +
		`(?:api|access|account|app|auth|client|functions|license|private|secret|subscription)[_-]?key|` +
		`(?:api|access|auth|authorization|bearer|csrf|gateway|id|identity|private|refresh|security|session)[_-]?token|` +
		`secret|password|auth|authorization|sig|signature)$`)

	wordStart = lazyregexp.New(`([a-z])([A-Z])`)

	// conversation matches the places whose members are the user's data, whatever they are called.
	conversation = lazyregexp.New(`^\.(?:messages|input|inputs|contents|prompt|variables)\.`)
)

// isCredential reports whether a header or parameter only says who is asking.
// It is neither stored nor compared.
func isCredential(name string) bool {
	return credential.MatchString(wordStart.ReplaceAllString(name, "${1}_$2"))
}

// isCredentialParam also knows the plain names under which some services take a key.
func isCredentialParam(name, value string) bool {
	return isCredential(name) || len(value) >= longerThanAWord && slices.Contains([]string{"code", "appid", "app_id"}, strings.ToLower(name))
}

// holdsCredential is isCredential for a place in a request's body, where a name
// as plain as "key" is more often data.
func holdsCredential(at place) bool {
	dot := strings.LastIndexByte(at, '.')
	if dot < 0 || conversation.MatchString(at) {
		return false
	}
	above, name := at[:dot], at[dot+1:]
	switch {
	case strings.HasSuffix(above, ".headers"):
		return isCredential(name) || mayBeKey.MatchString(name) || strings.EqualFold(name, "cookie")
	case strings.HasSuffix(above, ".authentication"):
		return isCredential(name) || name == "connection_string"
	}
	return at == ".token" || !isPlain(name) && isCredential(name)
}

func isPlain(name string) bool {
	return slices.Contains([]string{"key", "token", "auth", "sig", "signature"}, strings.ToLower(name))
}

// maskText hides the known keys in an answer, however JSON spells them, and
// where a stream sends one in pieces.
func maskText(text string) string { return editRuns(secret.Mask(text), maskRun) }

// maskRun masks the text that pieces add up to. Those that held a key are
// merged into the first of them.
func maskRun(pieces []*leaf, masked map[int]string) {
	whole := joined(pieces)
	rest := secret.Mask(whole)
	if rest == whole {
		return
	}
	for len(pieces) > 1 && strings.HasPrefix(rest, pieces[0].Str) {
		rest, pieces = rest[len(pieces[0].Str):], pieces[1:]
	}
	for last := len(pieces) - 1; last > 0 && strings.HasSuffix(rest, pieces[last].Str); last-- {
		rest, pieces = strings.TrimSuffix(rest, pieces[last].Str), pieces[:last]
	}
	for _, piece := range pieces {
		masked[piece.Index], rest = rest, ""
	}
}
