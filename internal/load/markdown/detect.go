package markdown

import (
	"slices"
	"strings"

	"github.com/evals/evals/internal/load/native"
	"github.com/evals/evals/internal/text/suggest"
)

// topKeys goes by lines, so that frontmatter with broken YAML still counts.
func topKeys(front string) (keys []string) {
	for text := range strings.SplitSeq(front, "\n") {
		if line := parseLine(text); line.indent == 0 && line.key != "" {
			keys = append(keys, suggest.Fold(line.key))
		}
	}
	return keys
}

func hasEvalKey(front string) bool {
	return slices.ContainsFunc(topKeys(front), func(key string) bool { return slices.Contains(evalOnlyKeys, key) })
}

// unfenced returns the lines that are not inside a code fence.
func unfenced(body string) (lines []string) {
	var fence string
	for text := range strings.SplitSeq(body, "\n") {
		if fence == "" {
			lines, fence = append(lines, text), opensFence(text)
		} else if closesFence(text, fence) {
			fence = ""
		}
	}
	return lines
}

// hasEvalLines reports whether a body plainly tries to be an eval. Prose may
// well say "Task:" or "- file:", so one such line is not enough.
func hasEvalLines(body string) bool {
	hints := map[string]bool{}
	for _, text := range unfenced(body) {
		line := parseLine(text)
		switch key := suggest.Fold(line.key); key {
		case "task", "taskjson", "expect", "contains", "notcontains", "matches", native.Judge:
			hints[key] = true
			isCheck := suggest.Index(caseKeys, key) < 0
			if line.isLowerCase() && line.bullet == isCheck || hints["expect"] && len(hints) > 1 {
				return true
			}
		}
	}
	return false
}

// looksLikeEval tells an eval outside an evals folder from a document,
// which may quote one in a code fence or have a line that starts "Task:".
func looksLikeEval(front, body string) bool {
	keys := topKeys(front)
	subject := slices.Contains(keys, "agent") || slices.Contains(keys, "flow")
	// Commands and prompt files name an agent too, but have a description or tools.
	if subject && strings.Contains("\n"+body, "\n## ") && !slices.ContainsFunc(keys, func(key string) bool {
		return key == "description" || !slices.Contains(frontmatterKeys, key)
	}) {
		return true
	}
	if lower := strings.ToLower(body); !strings.Contains(lower, "task:") && !strings.Contains(lower, "expect:") {
		return false
	}
	return hasCaseLines(body, subject)
}

// hasCaseLines reports whether a task: or expect: line stands outside a code
// fence, beside one more sign of an eval.
func hasCaseLines(body string, subject bool) bool {
	var heading, task, expect, typedTask, check bool
	for _, text := range unfenced(body) {
		heading = heading || strings.HasPrefix(text, "## ")
		switch line := parseLine(text); suggest.Fold(line.key) {
		case "task":
			task, typedTask = true, typedTask || line.key == "task" && line.indent == 0 && !line.bullet
		case "expect":
			expect = expect || line.value == ""
		case "contains", "notcontains", "matches", native.Judge:
			check = check || line.bullet
		}
	}
	return (task || expect) && (subject || check) || task && expect || typedTask && heading
}
