// Package secret keeps keys out of messages and stored files.
package secret

import (
	"cmp"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Masked stands where a key was.
const Masked = "[key]"

// shortest keeps a placeholder key such as "test" or "ollama" from masking
// ordinary words.
const shortest = 8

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
	if !slices.Contains(known, key) {
		known = append(known, key)
		slices.SortFunc(known, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	}
}

// AddEnv adds the values of the variables whose names say that they are keys.
// The name is only a hint, so a value as short as a word (CACHE_KEY=production)
// is left alone.
func AddEnv() {
	const longerThanAWord = 16
	for _, pair := range os.Environ() {
		if name, value, _ := strings.Cut(pair, "="); Named(name) && len(value) >= longerThanAWord {
			Add(value)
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

var choosing = regexp.MustCompile(`(?i)(model|prompt|deployment)[-_]?key$`)
