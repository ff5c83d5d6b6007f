package discover

import (
	"path"
	"slices"
	"strings"

	"github.com/evals/evals/internal/text/textfile"
)

var (
	// evalOnlyKeys mark frontmatter as an eval's. Other markdown has a name and a model too.
	evalOnlyKeys    = []string{"agent", "flow", "trigger", "live", "inputs", "sample", "improve"}
	markdownTopKeys = slices.Concat([]string{"name", "description", "model", "effort"}, evalOnlyKeys, runKeys)
)

// A markdownReader reads markdown evals.
type markdownReader struct{ Checks *checkVocabulary }

// Recognize takes any markdown but a skill's own documents.
func (markdownReader) Recognize(at location) likelihood {
	switch {
	case formatOf(at.name) != markdownFormat:
	case at.inEvals, at.dir == ".":
		return likely
	case !at.inSkill, at.inSideFolder:
		return possible
	}
	return unrecognized
}

// Read passes over a README and other prose.
func (r markdownReader) Read(s *source) reading {
	first, _, _ := strings.Cut(path.Base(s.path), ".")
	front, body, bodyLine, unclosed := textfile.Frontmatter(s.text)
	if strings.EqualFold(first, "readme") || s.likelihood == possible && !looksLikeMarkdownEval(front, body) {
		return reading{}
	}
	header := front
	if unclosed != nil {
		header, _, _ = strings.Cut(strings.TrimSpace(body), "\n\n")
	}
	if !hasEvalKey(header) && !hasEvalLines(body) {
		return reading{}
	}
	m := markdownScanner{
		nativeReader: newNativeReader(s, r.Checks),
		suite:        &Suite{Path: s.path, Name: fileStem(s.path)},
		lines:        strings.Split(body, "\n"),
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
	return m.done(m.suite, m.shared)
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
