package agents

import (
	"fmt"
	"slices"
	"strings"

	"github.com/evals/evals/internal/text/lazyregexp"
	"github.com/evals/evals/internal/text/textfile"
)

// Listed returns those of task's skills that no coding agent would keep from its
// model, and the one to follow.
//
// Claude Code hides a skill with disable-model-invocation, and one with paths until it
// touches such a file. Codex hides one whose agents/openai.yaml forbids implicit
// invocation, unless the prompt says $name. Gemini CLI hides none.
func Listed(task Task) []Skill {
	hidden := func(s Skill) bool {
		if s.Name == task.Follow && !task.TriggerOnly {
			return false
		}
		return s.UserOnly || s.Paths != "" || s.ExplicitOnly && !Mentions(task.Prompt, s.Name)
	}
	if !slices.ContainsFunc(task.Skills, hidden) {
		return task.Skills
	}
	return slices.DeleteFunc(slices.Clone(task.Skills), hidden)
}

var mention = lazyregexp.New(`\$[\w:-]*\w`)

// Mentions reports whether prompt asks for a skill as Codex's users do: $name.
func Mentions(prompt, name string) bool {
	return slices.Contains(mention.FindAllString(prompt, -1), "$"+name)
}

// Summary returns what a model is told of a skill before it loads it.
func Summary(s Skill) string {
	if s.WhenToUse == "" {
		return s.Description
	}
	return s.Description + " - " + s.WhenToUse
}

// listing describes how s is listed. It is empty for a skill that says nothing of that.
func listing(s Skill) string {
	if s.WhenToUse == "" && s.Paths == "" && !s.UserOnly && !s.ExplicitOnly {
		return ""
	}
	return fmt.Sprintf("%q %q %t %t", s.WhenToUse, s.Paths, s.UserOnly, s.ExplicitOnly)
}

// WithoutFields returns a SKILL.md less some fields of its frontmatter. The rest
// stays as written, since agents differ in what YAML they accept.
func WithoutFields(text string, keys ...string) string {
	front, body, _, err := textfile.Frontmatter(text)
	if err != nil || front == "" {
		return text
	}
	var kept strings.Builder
	dropping := false
	for line := range strings.Lines(strings.TrimSuffix(text, body)) {
		if continues := strings.ContainsAny(line[:1], " \t\n#-]}") && !strings.HasPrefix(line, "---"); !continues {
			key, _, _ := strings.Cut(line, ":")
			dropping = slices.Contains(keys, strings.Trim(key, `"' `))
		}
		if !dropping {
			kept.WriteString(line)
		}
	}
	return kept.String() + body
}
