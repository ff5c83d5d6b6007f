package httptape

import (
	"regexp"
	"slices"
	"strings"

	"github.com/evals/evals/internal/text/digest"
)

const (
	month   = `(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:t|tember)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)`
	weekday = `(?:(?:Mon|Tues?|Wed(?:nes)?|Thu(?:rs)?|Fri|Sat(?:ur)?|Sun)(?:day)?,? )?`
	day     = `\d\d?(?:st|nd|rd|th)?`
	zone    = `(?:Z| ?[+-]\d\d:?\d\d(?: [+-]\d{2,4})?)?(?: (?:UTC|GMT|[A-Z]{1,3}[SDE]T|MSK|HKT|SGT|[CEW]AT)\b)?`
	clock   = `\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[AaPp][Mm]\b)?` + zone + `(?: m=[+-]\d+\.\d+)?`
	date    = `(?:\d{4}[-/][01]\d[-/][0-3]\d|\d\d?/\d\d?/\d{4}|` + month + ` +` + day + `,? \d{4}|` + day + `[ -]` + month + `,?[ -]\d\d(?:\d\d)?)`
)

// What most often differs between two runs.
var (
	UUIDs      = regexp.MustCompile(`(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
	Timestamps = regexp.MustCompile(`\b(?:` +
		weekday + month + ` +\d\d? ` + clock + `(?: \d{4})?|` + // as date(1) and syslog print it
		weekday + date + `(?:(?:T|,? | at )` + clock + `|\b)|` +
		`\d{8}T\d{6}Z?|\d\d:\d\d:\d\d(?:\.\d+)?` + zone + `)`)
)

// ignoredMark stands in a stored request for what a pattern matched.
const ignoredMark = "[ignored]"

// patterns match what is left out when requests are compared.
type patterns []*regexp.Regexp

// replace puts mark in place of what any of the patterns matches in text.
func (ps patterns) replace(text, mark string) string {
	var matches [][]int
	for _, p := range ps {
		matches = append(matches, p.FindAllStringIndex(text, -1)...)
	}
	if matches == nil {
		return text
	}
	slices.SortFunc(matches, func(a, b []int) int { return a[0] - b[0] })
	var out strings.Builder
	done := 0
	for _, m := range matches {
		if m[0] == m[1] {
			continue
		}
		if m[0] >= done {
			out.WriteString(text[done:m[0]] + mark)
		}
		done = max(done, m[1])
	}
	return out.String() + text[done:]
}

// id lists a digest of each pattern.
func (ps patterns) id() string {
	ids := make([]string, len(ps))
	for i, p := range ps {
		ids[i] = digest.Of(p.String())[:8]
	}
	return strings.Join(ids, " ")
}

// without returns the patterns that id does not list.
func (ps patterns) without(id string) patterns {
	return slices.DeleteFunc(slices.Clone(ps), func(p *regexp.Regexp) bool { return strings.Contains(id, patterns{p}.id()) })
}
