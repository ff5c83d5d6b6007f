package check

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/evals/evals/discover"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/text/lazyregexp"
	"github.com/evals/evals/internal/text/plain"
)

const (
	shortestNeedle = 4
	shownBytes     = 80
)

var (
	// A placeholder is the whole prompt, or is marked as one: "TODO list app" is a real task.
	placeholder = lazyregexp.New(`(?i)^(?:` +
		`\W*(?:todo|tbd|fixme|placeholder|(?:replace|change|fill)[ _-]?(?:me|this|in))(?:\W*$|\s*[:(\]]|\s+[-–—]\s)|` +
		`lorem ipsum\b|(?:x{3,}|\.{3,}|…|<[\w ,.'-]+>|\[[a-z][\w ,.'-]+\]|\{\{[\w .-]+\}\})$|` +
		`(?:your|(?:insert|write|put|add) (?:a|the|your)) (?:prompt|task|query|question) here\W*$)`)

	// A matcher's String is its spelling in a file.
	needleCheck = lazyregexp.New(`(?:^|\(|, )(?:not-)?contains(?:-cased)? ("(?:[^"\\]|\\.)*")`)
)

// IsPlaceholder reports whether prompt only stands in for one that is yet to be written.
func IsPlaceholder(prompt string) bool { return placeholder.MatchString(prompt) }

// An identity is what two cases should not share.
type identity struct {
	suite *discover.Suite
	owner *discover.Target // in place of suite, where a skill's files are one set
	text  string
}

func caseWarnings(cat *discover.Catalog) (found []discover.Problem) {
	ids := map[identity]caseRef{}
	for _, suite := range cat.Suites {
		prompts := make(map[string]caseRef, len(suite.Cases))
		for _, s := range writtenCases(suite) {
			warn := func(line int, format string, args ...any) {
				found = append(found, spec.Warnf(suite.Path, line, format, args...))
			}
			if id, noun := identityOf(s); id.text != "" && firstOf(ids, id, s) != s {
				warn(s.Line, "the %s %s is also used %s; give each case its own", noun, plain.Quote(id.text, shownBytes), ids[id].from(s))
			}
			if key := duplicateKey(s.Case); key != "" && firstOf(prompts, key, s) != s {
				warn(s.Line, "the same prompt is %s; merge the two cases, or vary one", prompts[key].from(s))
			}
			if prompt := strings.TrimSpace(s.Prompt); s.Kind != discover.EdgeCase && IsPlaceholder(prompt) {
				warn(s.Line, "the prompt %s looks like a placeholder; write what a user would ask", plain.Quote(prompt, shownBytes))
			}
			for _, check := range s.Checks {
				for _, needle := range slices.DeleteFunc(shortNeedles(check), s.isFilledIn) {
					warn(check.Line, "the text %s is under %d characters, and may match by chance; use more of it, or a pattern", plain.Quote(needle, shownBytes), shortestNeedle)
				}
			}
		}
	}
	return found
}

// writtenCases gives one case for all the rows of a dataset, whose cells are data.
func writtenCases(suite *discover.Suite) (written []caseRef) {
	for i := range suite.Cases {
		switch c := &suite.Cases[i]; {
		case c.Row == nil || c.Row.Of == "":
			written = append(written, caseRef{suite, c})
		case i == 0 || suite.Cases[i-1].Line != c.Line:
			whole := *c
			whole.Name, whole.Row, whole.Prompt = c.Row.Of, nil, ""
			written = append(written, caseRef{suite, &whole})
		}
	}
	return written
}

// isFilledIn reports whether text may have come from a cell or a variable.
func (s caseRef) isFilledIn(text string) bool {
	for _, value := range s.Vars {
		if value = strings.TrimSpace(value); value != "" && strings.Contains(text, value) {
			return true
		}
	}
	return false
}

// firstOf returns the first case seen with key, which may be s.
func firstOf[K comparable](seen map[K]caseRef, key K, s caseRef) caseRef {
	if first, ok := seen[key]; ok {
		return first
	}
	seen[key] = s
	return s
}

func identityOf(s caseRef) (id identity, noun string) {
	switch ending := strings.ToLower(path.Ext(s.suite.Path)); {
	case ending == ".jsonl" && s.suite.Target != nil:
		return identity{owner: s.suite.Target, text: s.ID}, "id"
	case ending == ".md" && s.ID == "":
		return identity{suite: s.suite, text: s.Name}, "name"
	}
	return identity{suite: s.suite, text: s.ID}, "id"
}

// duplicateKey is equal for cases that put the same thing to the agent for the same
// reason. It is empty for a case that puts nothing, and for one with an error,
// which may have lost the fixture that sets it apart.
func duplicateKey(c *discover.Case) string {
	if c.Skip != "" || c.Meta != nil || strings.TrimSpace(c.Prompt) == "" || spec.HasError(c.Problems) {
		return ""
	}
	key := contextKey(c)
	if c.Trigger != nil {
		key += fmt.Sprintf("\n%q %t", c.Trigger.Skill, c.Trigger.Should)
	}
	if len(c.FollowUps) > 0 {
		key += fmt.Sprintf("\n%q", c.FollowUps)
	}
	if c.User != nil {
		key += fmt.Sprintf("\n%#v", *c.User)
	}
	if len(c.Vars) > 0 {
		key += fmt.Sprintf("\n%q", c.Vars)
	}
	return key
}

func shortNeedles(check discover.Check) (needles []string) {
	if check.Matcher == nil {
		return nil
	}
	spelling := check.Matcher.String()
	switch name, _, _ := strings.Cut(strings.TrimPrefix(spelling, "not-"), " "); name {
	case "contains", "contains-cased", "any", "all":
	default:
		return nil
	}
	for _, m := range needleCheck.FindAllStringSubmatch(spelling, -1) {
		if needle, err := strconv.Unquote(m[1]); err == nil && needle != "" && textLength(needle) < shortestNeedle {
			needles = append(needles, needle)
		}
	}
	return needles
}

// textLength counts characters, and twice those that are a syllable or a word each.
func textLength(text string) (n int) {
	for _, r := range text {
		if n++; isSyllabic(r) {
			n++
		}
	}
	return n
}

func isSyllabic(r rune) bool {
	return unicode.In(r, unicode.Han, unicode.Hangul, unicode.Hiragana, unicode.Katakana)
}
