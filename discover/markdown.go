package discover

import (
	"path"
	"slices"
	"strings"

	"github.com/evals/evals/internal/text/suggest"
	"github.com/evals/evals/internal/text/textfile"
)

var (
	// evalOnlyKeys mark frontmatter as an eval's. Other markdown has a name and a model too.
	evalOnlyKeys    = []string{"agent", "flow", "trigger", "live", "inputs", "sample", "improve"}
	markdownTopKeys = slices.Concat([]string{"name", "description", "model", "effort"}, evalOnlyKeys, runKeys)
)

// readMarkdown reads a markdown eval. It returns nil for a README or other prose.
func readMarkdown(s *source) *Suite {
	base := path.Base(s.path)
	if first, _, _ := strings.Cut(base, "."); strings.EqualFold(first, "readme") {
		return nil
	}
	front, body, bodyLine, unclosed := textfile.Frontmatter(s.text)
	header := front
	if unclosed != nil {
		header, _, _ = strings.Cut(strings.TrimSpace(body), "\n\n")
	}
	lines := strings.Split(body, "\n")
	if !hasEvalKey(header) && !hasEvalLines(lines) {
		return nil
	}
	m := markdownScanner{
		nativeReader: newNativeReader(s),
		suite:        &Suite{Path: s.path, Name: strings.TrimSuffix(base, path.Ext(base))},
		lines:        lines,
		firstLine:    bodyLine,
		needsTask:    true,
		needsChecks:  true,
	}
	if unclosed != nil {
		m.errorf(1, "%v", unclosed)
	} else if front != "" {
		m.frontmatter(front)
	}
	m.shared = m.take()
	m.suite.Cases = make([]Case, 0, strings.Count(body, "\n## ")+1)
	m.scan()
	if len(m.suite.Cases) == 0 {
		m.suite.Cases = nil
		m.suite.Problems = append(m.suite.Problems, s.errorf(1, `the file has no cases; start each with a "## name" heading`))
	}
	blameEveryCase(m.suite, m.shared)
	return m.suite
}

// hasEvalKey goes by lines, so that frontmatter with broken YAML still counts.
func hasEvalKey(front string) bool {
	for text := range strings.SplitSeq(front, "\n") {
		if line := parseMarkdownLine(text); line.indent == 0 && slices.Contains(evalOnlyKeys, suggest.Fold(line.key)) {
			return true
		}
	}
	return false
}

// hasEvalLines reports whether a body plainly tries to be an eval. Prose may
// well say "Task:" or "- file:", so one such line is not enough.
func hasEvalLines(lines []string) bool {
	var fence string
	hints := map[string]bool{}
	for _, text := range lines {
		if fence != "" {
			if closesFence(text, fence) {
				fence = ""
			}
			continue
		}
		fence = opensFence(text)
		line := parseMarkdownLine(text)
		switch key := suggest.Fold(line.key); key {
		case "task", "taskjson", "expect", "contains", "notcontains", "matches", judgeCheck:
			hints[key] = true
			isCheck := !slices.ContainsFunc(markdownCaseKeys, func(k string) bool { return suggest.Fold(k) == key })
			if line.isLowerCase() && line.bullet == isCheck || hints["expect"] && len(hints) > 1 {
				return true
			}
		}
	}
	return false
}

func (m *markdownScanner) frontmatter(front string) {
	root, problems := m.parse(front)
	m.problems = append(m.problems, problems...)
	if root == nil {
		return
	}
	f := m.fields("the frontmatter", root, markdownTopKeys...)
	m.subject(m.suite, f)
	if f["agent"] != nil && f["flow"] != nil {
		m.warn(f["agent"].Line, "the file names both an agent and a flow, and only the flow runs")
	}
	m.suite.JudgeModel, m.suite.JudgeEffort = m.optional(f, "model"), m.optional(f, "effort")
	m.runSettings(&m.defaults, f)
	if n := f["trigger"]; n != nil {
		switch m.choice("trigger", n, "deploy", "manual", "runs") {
		case "manual":
			m.suite.Manual = true
		case "runs":
			m.suite.Skip, m.needsTask = "the file grades finished runs (trigger: runs), and has no tasks to run", false
		}
	}
	if n := f["inputs"]; n != nil && m.truth("inputs", n) {
		m.suite.Skip, m.needsChecks = "the file holds saved tasks (inputs: true), not tests", false
	}
}
