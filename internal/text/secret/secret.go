// Package secret keeps keys out of messages and stored files.
package secret

import (
	"cmp"
	"encoding/base64"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/evals/evals/internal/text/jsonenc"
	"github.com/evals/evals/internal/text/lazyregexp"
)

// Masked stands where a key was.
const Masked = "[key]"

// shortest keeps a placeholder key such as "test" or "ollama" from masking
// ordinary words.
const shortest = 8

const longerThanAWord = 16

var (
	mu    sync.RWMutex
	known []string // longest first, so that a key that holds another goes whole
)

// Add marks key as one that [Mask] hides from now on.
func Add(key string) {
	if key = strings.TrimSpace(key); len(key) < shortest {
		return
	}
	mu.Lock()
	defer mu.Unlock()
	if slices.Contains(known, key) {
		return
	}
	for _, spelling := range spellings(key) {
		if !slices.Contains(known, spelling) {
			known = append(known, spelling)
		}
	}
	slices.SortFunc(known, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
}

// spellings returns key as it is, and as a URL, JSON, a diff or base64 would carry it.
func spellings(key string) []string {
	quoted := strings.Trim(jsonenc.Compact(key), `"`)
	all := []string{key, url.QueryEscape(key), quoted, strings.ReplaceAll(quoted, "/", `\/`)}
	if len(key) < longerThanAWord {
		return all
	}
	if strings.Contains(key, "\n") {
		all = append(all, byLine(key)...)
	}
	for skip := range 3 { // base64 takes three bytes at a time, from wherever its text began
		whole := key[skip:]
		whole = whole[:len(whole)/3*3]
		all = append(all, base64.StdEncoding.EncodeToString([]byte(whole)), base64.URLEncoding.EncodeToString([]byte(whole)))
	}
	return all
}

// byLine spells a key of several lines behind a diff's marks. Since any part may
// be shown alone, a line that is one long word, as in PEM, is a key by itself.
func byLine(key string) (all []string) {
	key = strings.ReplaceAll(key, "\r\n", "\n")
	for _, mark := range []string{"", "+", "-", " "} {
		all = append(all, strings.ReplaceAll(key, "\n", "\n"+mark))
	}
	for line := range strings.Lines(key) {
		if line = strings.TrimSpace(line); len(line) >= longerThanAWord && !strings.Contains(line, " ") {
			all = append(all, line)
		}
	}
	return all
}

// alsoSecret matches the names of variables that [Named] does not know.
var alsoSecret = lazyregexp.New(`(?i)(?:^|_)(?:pass|passwd|passphrase|pat|dsn|connection_string)$|password$|(?:^|_)(?:secret|api_?key|token)_[\dv]+$`)

// AddEnv adds the values of the variables whose names say that they are keys,
// and the password in any URL. The name is only a hint, so a value as short as a
// word (CACHE_KEY=production) is left alone.
func AddEnv() {
	for _, pair := range os.Environ() {
		name, value, _ := strings.Cut(pair, "=")
		addHeadersIn(name, value)
		if len(value) < longerThanAWord {
			continue
		}
		if Named(name) || alsoSecret.MatchString(name) {
			Add(value)
		}
		if !strings.Contains(value, "@") {
			continue
		}
		if u, err := url.Parse(value); err == nil {
			// One such as "postgres" is an ordinary word too.
			if password, _ := u.User.Password(); strings.Trim(password, "abcdefghijklmnopqrstuvwxyz") != "" || len(password) >= longerThanAWord {
				Add(password)
			}
		}
	}
}

// Named reports whether a variable, header or query parameter holds a key,
// going by the last word of its name.
func Named(name string) bool {
	switch strings.ToLower(name[strings.LastIndexAny(name, "_-")+1:]) {
	case "key", "apikey", "token", "secret", "password", "authorization", "sig", "signature":
		return true
	}
	return false
}

// Mask returns s with every known key hidden.
func Mask(s string) string {
	mu.RLock()
	defer mu.RUnlock()
	for _, key := range known {
		s = strings.ReplaceAll(s, key, Masked)
	}
	return s
}

// MayChoose reports whether something that is [Named] like a key may instead
// choose a model or a prompt, as MODEL_KEY does. Its value is masked all the
// same, but a recording depends on its digest.
func MayChoose(name string) bool { return choosing.MatchString(name) }

var choosing = lazyregexp.New(`(?i)(model|prompt|deployment)[-_]?key$`)
