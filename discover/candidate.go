package discover

import (
	"errors"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/evals/evals/internal/sys/repo"
	"github.com/evals/evals/internal/text/suggest"
	"github.com/evals/evals/internal/text/textfile"
)

// readCandidate hands a file to the reader for its format.
func (l *loader) readCandidate(file candidate) reading {
	s := &source{catalog: l.catalog, options: l.options, path: file.path}
	var err error
	if s.text, err = textfile.Read(l.catalog.Abs(file.path)); err != nil {
		return unopened(s, file, err)
	}
	var r reading
	switch file.format {
	case noFormat:
	case unreadFormat:
		if start := s.text[:min(len(s.text), 4096)]; promptWord.MatchString(start) && gradingWord.MatchString(start) {
			r.problems = []Problem{s.warnf(1, "no cases were read from this file, since %s is not a format for evals; save it as JSON, JSONL or YAML", path.Ext(s.path))}
		}
	case markdownFormat, evalYAMLFormat:
		r.suite = l.readOwnFormat(s, file)
	default:
		r = l.readForeign(s, file)
	}
	if l.catalog.File != "" && r.suite == nil {
		r.problems = []Problem{s.errorf(1, "%s", notAnEval)}
	}
	return r
}

var (
	promptWord  = regexp.MustCompile(`(?i)\b(prompt|query|question|task|input|should_trigger)\b`)
	gradingWord = regexp.MustCompile(`(?i)\b(expect|assert|should_|rubric|ground_truth)`)
)

const notAnEval = "this is not an eval file: it holds no cases in markdown, JSON, JSONL or YAML"

func unopened(s *source, file candidate, err error) reading {
	problem := s.errorf(1, "cannot read the file: %s", causeOf(err))
	switch {
	case file.likelihood == certain, file.likelihood == likely && file.format == markdownFormat && !errors.Is(err, fs.ErrNotExist):
		return failed(s, problem)
	case file.likelihood == likely, hasUsualName(path.Base(file.path)):
		problem.Severity = Warning
		return reading{problems: []Problem{problem}}
	}
	return reading{}
}

// failed is the reading of an eval file that does not load.
func failed(s *source, problems ...Problem) reading {
	return reading{suite: &Suite{Path: s.path, Name: fileStem(s.path), Problems: problems}}
}

func (l *loader) readOwnFormat(s *source, file candidate) *Suite {
	if file.likelihood == possible && !looksLikeMarkdownEval(s.text) {
		return nil
	}
	if len(l.options.Matchers) > 0 {
		l.host.Lock()
		defer l.host.Unlock()
	}
	read := readEvalYAML
	if file.format == markdownFormat {
		read = readMarkdown
	}
	suite := read(s)
	if suite == nil || suite.Agent != "" || suite.Flow != "" || suite.Target != nil {
		return suite
	}
	if skill := l.enclosingSkill(s.path); skill != nil {
		inside := repo.Rel(l.catalog.folderOf(skill.Path), l.catalog.Abs(s.path))
		if nameHas(inside, evalWords) || nameHas(path.Dir(inside), sideFolders) {
			suite.Target = skill
		}
	}
	return suite
}

// looksLikeMarkdownEval tells an eval outside an evals folder from a document,
// which may quote one in a code fence or have a line that starts "Task:".
func looksLikeMarkdownEval(text string) bool {
	front, body, _, _ := textfile.Frontmatter(text) // unclosed: all of it is the body
	var keys []string
	for text := range strings.SplitSeq(front, "\n") {
		if line := parseMarkdownLine(text); line.indent == 0 && line.key != "" {
			keys = append(keys, suggest.Fold(line.key))
		}
	}
	subject := slices.Contains(keys, "agent") || slices.Contains(keys, "flow")
	// Commands and prompt files name an agent too, but have a description or tools.
	if subject && strings.Contains("\n"+body, "\n## ") && !slices.ContainsFunc(keys, func(key string) bool {
		return key == "description" || !slices.Contains(markdownTopKeys, key)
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
	var fence string
	var heading, task, expect, typedTask, check bool
	for text := range strings.SplitSeq(body, "\n") {
		if fence != "" {
			if closesFence(text, fence) {
				fence = ""
			}
			continue
		}
		fence, heading = opensFence(text), heading || strings.HasPrefix(text, "## ")
		switch line := parseMarkdownLine(text); suggest.Fold(line.key) {
		case "task":
			task, typedTask = true, typedTask || line.key == "task" && line.indent == 0 && !line.bullet
		case "expect":
			expect = expect || line.value == ""
		case "contains", "notcontains", "matches", judgeCheck:
			check = check || line.bullet
		}
	}
	return (task || expect) && (subject || check) || task && expect || typedTask && heading
}
