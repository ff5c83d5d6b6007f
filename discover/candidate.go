package discover

import (
	"errors"
	"io/fs"
	"path"
	"regexp"
	"strings"

	"github.com/evals/evals/internal/repo"
	"github.com/evals/evals/internal/textfile"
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
	var suite *Suite // the markdown and YAML readers come next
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

var (
	caseLine    = regexp.MustCompile(`(?i)^\s*(task|expect)\s*:`)
	checkLine   = regexp.MustCompile(`(?i)^\s*[-*]\s*(not-)?(contains|matches|judge|file|run)\s*:`)
	subjectLine = regexp.MustCompile(`(?m)^(agent|flow)\s*:`)
)

// looksLikeMarkdownEval tells an eval outside an evals folder from a document,
// which may quote one in a code fence or have a line that starts "Task:". It
// asks for two of the signs.
func looksLikeMarkdownEval(text string) bool {
	if lower := strings.ToLower(text); !strings.Contains(lower, "task") && !strings.Contains(lower, "expect") {
		return false
	}
	front, body, _, _ := textfile.Frontmatter(text) // unclosed: all of it is the body
	signs, fence := map[string]bool{}, ""
	if subjectLine.MatchString(front) {
		signs["subject"] = true
	}
	for line := range strings.Lines(body) {
		line = strings.TrimSpace(line)
		switch marker := line[:len(line)-len(strings.TrimLeft(line, "`~"))]; {
		case fence == "" && len(marker) >= 3:
			fence = marker
		case fence != "":
			if strings.HasPrefix(marker, fence) {
				fence = ""
			}
		case checkLine.MatchString(line):
			signs["check"] = true
		case caseLine.MatchString(line) && (line[0] == 't' || strings.HasSuffix(line, ":") || signs["subject"]):
			signs[strings.ToLower(line[:1])] = true
		}
	}
	return len(signs) >= 2 && (signs["t"] || signs["e"])
}
