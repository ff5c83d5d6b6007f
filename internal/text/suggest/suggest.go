// Package suggest finds the spelling that a person probably meant.
package suggest

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/agext/levenshtein"
)

// Fold reduces a key to its letters and digits in lower case, so that
// "Follow-Ups", "follow_ups" and "followUps" are one key.
func Fold(key string) string {
	if isFolded(key) {
		return key
	}
	return strings.Map(func(r rune) rune {
		if r == '-' || r == '_' || r == ' ' {
			return -1
		}
		return unicode.ToLower(r)
	}, key)
}

func isFolded(key string) bool {
	for i := range len(key) {
		if key[i] < 'a' || key[i] > 'z' {
			return false
		}
	}
	return true
}

// Index returns the position of word among the known ones once both are folded, or -1.
func Index(known []string, word string) int {
	if i := slices.Index(known, word); i >= 0 { // spares most words the folding
		return i
	}
	return slices.IndexFunc(known, func(name string) bool { return Fold(name) == Fold(word) })
}

// Nearest returns the known word closest to word, and its edit distance once
// both are folded. With no known words it returns "".
func Nearest(word string, known []string) (nearest string, distance int) {
	const longest = 64 // keeps the quadratic comparison cheap on junk
	word = Fold(word[:min(len(word), longest)])
	for _, candidate := range known {
		if d := levenshtein.Distance(word, Fold(candidate), nil); nearest == "" || d < distance {
			nearest, distance = candidate, d
		}
	}
	return nearest, distance
}

// Hint returns the end of a message about an unknown word: the nearest
// spelling where one is close, else the choices where they are few.
func Hint(word string, known []string) string {
	const fewChoices = 12
	nearest, distance := Nearest(word, known)
	switch {
	case nearest == "":
		return ""
	case distance <= max(2, len(nearest)/3):
		return fmt.Sprintf("; did you mean %q?", nearest)
	case len(known) <= fewChoices:
		return "; the choices are " + strings.Join(known, ", ")
	}
	return fmt.Sprintf("; the nearest is %q", nearest)
}
