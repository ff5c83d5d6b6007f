// Package fold gives the forms in which texts that read the same are equal.
// Every form has its accents composed, so that "cafe" is never found in "café".
package fold

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"
)

// Accents composes the accents of s, and changes nothing else.
func Accents(s string) string { return norm.NFC.String(s) }

// Typography writes s with the [Plain] form of each character, but those in keep.
func Typography(s string, keep ...rune) string {
	if !slices.Contains(keep, '\r') {
		s = strings.ReplaceAll(s, "\r\n", "\n")
	}
	if IsASCII(s) {
		return s
	}
	var b strings.Builder
	for _, r := range s {
		if r < utf8.RuneSelf || slices.Contains(keep, r) {
			b.WriteRune(r)
		} else {
			b.WriteString(Plain(r))
		}
	}
	return Accents(b.String())
}

// Caseless is [Typography] in one letter case.
func Caseless(s string, keep ...rune) string {
	if s = Typography(s, keep...); IsASCII(s) {
		return strings.ToLower(s)
	}
	return Accents(cases.Fold().String(norm.NFD.String(s)))
}

// Plain returns r as a keyboard types it, which is "" if it is invisible.
func Plain(r rune) string {
	switch {
	case r < utf8.RuneSelf:
		return string(r)
	case strings.ContainsRune("‘’‚‛‹›′ʹʻʼ´", r):
		return "'"
	case strings.ContainsRune("“”„‟«»″", r):
		return `"`
	case unicode.Is(unicode.Pd, r), r == '−', r == '⁃':
		return "-"
	case unicode.Is(unicode.Zs, r):
		return " "
	case unicode.IsSpace(r):
		return "\n"
	case unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point):
		return ""
	case unicode.In(r, unicode.L, unicode.Nd, unicode.P):
		return norm.NFKC.String(string(r))
	}
	// Other compatible forms change the meaning: 10² is not 102.
	return width.Fold.String(string(r))
}

// Marks returns the characters of s that stand for themselves, and so must be
// kept. That is all of them if s has no word in it: whoever looks for a lone
// em dash does not mean a hyphen.
func Marks(s string) []rune {
	if strings.ContainsFunc(s, func(r rune) bool { return unicode.In(r, unicode.L, unicode.N, unicode.So) && Plain(r) != "" }) {
		return nil
	}
	return []rune(s)
}

// IsASCII reports whether s has only ASCII characters.
func IsASCII(s string) bool {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}
