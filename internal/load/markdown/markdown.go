// Package markdown reads our markdown format.
//
// HTML comments and code fences are notes. A value is literal text, less a pair
// of straight quotes around it. A check's fields are YAML in braces on its line,
// or literal values indented below it.
package markdown

import (
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/evals/evals/internal/load/layout"
	"github.com/evals/evals/internal/load/native"
	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/load/source"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/text/order"
	"github.com/evals/evals/internal/text/suggest"
	"github.com/evals/evals/internal/text/textfile"
)

var (
	// evalOnlyKeys mark frontmatter as an eval's. Other markdown has a name and a model too.
	evalOnlyKeys    = []string{"agent", "flow", "trigger", "live", "inputs", "sample", "improve"}
	frontmatterKeys = slices.Concat([]string{"name", "description", "model", "effort", "guidance", "min_pass_rate", "vars"}, evalOnlyKeys, native.RunKeys)
)

// A Reader reads markdown evals.
type Reader struct{ Checks *native.Checks }

// Recognize takes any markdown but a skill's own documents.
func (Reader) Recognize(at source.Location) source.Likelihood {
	switch {
	case layout.FormatOf(at.Name) != layout.Markdown:
	case at.InEvals, at.Dir == ".":
		return source.Likely
	case !at.InSkill, at.InSideFolder:
		return source.Possible
	}
	return source.Unrecognized
}

// Read passes over a README and other prose.
func (r Reader) Read(s *source.File) source.Result {
	first, _, _ := strings.Cut(path.Base(s.Path), ".")
	front, body, bodyLine, unclosed := textfile.Frontmatter(s.Text)
	if strings.EqualFold(first, "readme") || s.Likelihood == source.Possible && !looksLikeEval(front, body) {
		return source.Result{}
	}
	header := front
	if unclosed != nil {
		header, _, _ = strings.Cut(strings.TrimSpace(body), "\n\n")
	}
	if !hasEvalKey(header) && !hasEvalLines(body) {
		return source.Result{}
	}
	if problems := pastLimits(s); problems != nil {
		return source.ResultOf(s.NewSuite(problems...))
	}
	m := scanner{
		Decoder:     native.NewDecoder(s, r.Checks),
		suite:       s.NewSuite(),
		lines:       strings.Split(body, "\n"),
		firstLine:   bodyLine,
		needsTask:   true,
		needsChecks: true,
	}
	if unclosed != nil {
		m.Errorf(1, "%v", unclosed)
	} else if front != "" {
		m.frontmatter(front)
	}
	m.shared = m.Take()
	m.suite.Cases = make([]spec.Case, 0, strings.Count(body, "\n## ")+1)
	if m.scan(); m.headings > node.MaxItems {
		return source.ResultOf(s.NewSuite(tooManyCases(s)))
	}
	if len(m.suite.Cases) == 0 {
		m.plainDefaults()
	}
	order.By(m.shared, func(p spec.Problem) int { return p.Line })
	if len(m.suite.Cases) == 0 {
		m.suite.Cases = nil
		m.suite.Problems = append(m.suite.Problems, s.Errorf(1, `the file has no cases; start each with a "## name" heading`))
	}
	return m.Done(m.suite, m.shared)
}

func pastLimits(s *source.File) []spec.Problem {
	const maxLines = 1_000_000
	if strings.Count(s.Text, "\n") > maxLines {
		return []spec.Problem{s.Errorf(1, "the file has more than the limit of %d lines; split it", maxLines)}
	}
	if strings.Count(s.Text, "\n## ") > node.MaxItems { // the scanner counts headings of other spellings
		return []spec.Problem{tooManyCases(s)}
	}
	return s.SyntaxProblems(node.TooDense(s.Text))
}

func tooManyCases(s *source.File) spec.Problem {
	return s.Errorf(1, "the file has more than the limit of %d cases; split it", node.MaxItems)
}

func (m *scanner) frontmatter(front string) {
	root, problems := m.Parse(front)
	m.Problems = append(m.Problems, problems...)
	if root == nil {
		return
	}
	f := m.Fields("the frontmatter", root, frontmatterKeys...)
	m.Subject(m.suite, f)
	if f["agent"] != nil && f["flow"] != nil {
		m.Warn(f["agent"].Line, "the file names both an agent and a flow, and only the flow runs")
	}
	m.suite.JudgeModel, m.suite.JudgeEffort = m.Optional(f, "model"), m.Optional(f, "effort")
	m.suite.JudgeGuidance, m.settings = m.Optional(f, "guidance"), f
	if n := f["trigger"]; n != nil {
		switch m.Choice("trigger", n, "deploy", "manual", "runs") {
		case "manual":
			m.suite.Manual = true
		case "runs":
			m.suite.Skip, m.needsTask = "the file grades finished runs (trigger: runs), and has no tasks to run", false
		}
	}
	if n := f["inputs"]; n != nil && m.Bool("inputs", n) {
		m.suite.Skip, m.needsChecks = "the file holds saved tasks (inputs: true), not tests", false
	}
}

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

// unfenced yields the lines that are not inside a code fence.
func unfenced(body string) iter.Seq[string] {
	return func(yield func(string) bool) {
		var fence string
		for text := range strings.SplitSeq(body, "\n") {
			if fence == "" {
				if fence = opensFence(text); !yield(text) {
					return
				}
			} else if closesFence(text, fence) {
				fence = ""
			}
		}
	}
}

// hasEvalLines reports whether a body plainly tries to be an eval. Prose may
// well say "Task:" or "- file:", so one such line is not enough.
func hasEvalLines(body string) bool {
	hints := map[string]bool{}
	for text := range unfenced(body) {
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
		return key == "description" || key == "tools" || !slices.Contains(frontmatterKeys, key)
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
	for text := range unfenced(body) {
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
