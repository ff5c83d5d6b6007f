package promote

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"gopkg.in/yaml.v3"

	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/text/plain"
)

// frontmatter starts a new file.
func frontmatter(name string, subject result.Subject) (string, error) {
	front, err := yaml.Marshal(struct {
		Name  string `yaml:"name"`
		Agent string `yaml:"agent,omitempty"`
		Flow  string `yaml:"flow,omitempty"`
	}{name, subject.Agent, subject.Flow})
	return "---\n" + string(front) + "---\n", err
}

// taskForms returns ways to write a task, the most readable first. The last one
// can hold any text.
func taskForms(task string) []string {
	var forms []string
	if survivesEditors(task) {
		if !strings.Contains(task, "\n") {
			forms = append(forms, "task: "+task)
		}
		forms = append(forms, "task: "+block(task, "  "))
	}
	return append(forms, "task-json: "+jsonString(task))
}

// survivesEditors reports whether text has nothing invisible, such as the spaces
// that an editor trims from the end of a line.
func survivesEditors(text string) bool {
	for line := range strings.SplitSeq(text, "\n") {
		if strings.TrimRightFunc(line, unicode.IsSpace) != line || strings.ContainsFunc(line, func(r rune) bool { return r != '\t' && !unicode.IsGraphic(r) }) {
			return false
		}
	}
	return true
}

func block(text, margin string) string {
	lines := []string{"|"}
	for line := range strings.SplitSeq(text, "\n") {
		lines = append(lines, strings.TrimRight(margin+line, " "))
	}
	return strings.Join(lines, "\n")
}

// jsonString quotes s with every invisible character escaped, which is more than
// encoding/json does.
func jsonString(s string) string {
	var b strings.Builder
	for _, r := range s {
		switch i := strings.IndexRune("\"\\\n\r\t", r); {
		case i >= 0:
			b.WriteString(`\` + `"\nrt`[i:i+1])
		case r <= 0xffff && !unicode.IsPrint(r):
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			b.WriteRune(r)
		}
	}
	return `"` + b.String() + `"`
}

// checkLines returns the items of the expect list.
func checkLines(should, expect []string) ([]string, error) {
	var lines []string
	for _, check := range expect {
		check = strings.TrimPrefix(strings.TrimSpace(check), "- ")
		if !strings.Contains(check, ":") || strings.ContainsAny(check, "\r\n") {
			return nil, fmt.Errorf(`--expect %s: want a check on one line, such as "contains: text"`, plain.Quote(check, 80))
		}
		lines = append(lines, "  - "+check)
	}
	for _, sentence := range should {
		switch sentence = oneLine(sentence); {
		case sentence == "":
			return nil, errors.New("--should is empty: say in a sentence what the reply should do")
		case strings.ContainsAny(sentence[:1], `"'|>{[`): // these would be read as syntax
			sentence = block(sentence, "      ")
		}
		lines = append(lines, "  - judge: "+sentence)
	}
	if len(lines) == 0 {
		return nil, errors.New(`a case needs something to check: give --should "a sentence for the judge" or --expect "contains: text"`)
	}
	return lines, nil
}

// oneLine puts one space for each run of white space or control characters.
func oneLine(s string) string {
	return strings.Join(strings.FieldsFunc(s, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
}

// heading makes a case's name of the first words of its task.
func heading(task string) string {
	const mostWords, mostBytes = 8, 60
	words := strings.FieldsFunc(task, func(r rune) bool { return !unicode.In(r, unicode.L, unicode.N, unicode.M) && r != '-' && r != '\'' })
	if name := strings.TrimSpace(plain.Cut(strings.Join(words[:min(len(words), mostWords)], " "), mostBytes)); name != "" {
		return strings.ToLower(name)
	}
	return "promoted task"
}
