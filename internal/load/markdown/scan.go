package markdown

import (
	"encoding/json"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"github.com/evals/evals/internal/load/native"
	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/text/lazyregexp"
	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/text/suggest"
)

var caseKeys = []string{"task", "task-json", "expect"}

// templateKeys make {{name}} a placeholder. Unlike a case's other keys they are common in prose.
var templateKeys = []string{"dataset", "vars"}

// A scanner reads the body of a markdown eval, in one pass.
type scanner struct {
	*native.Decoder
	suite                  *spec.Suite
	settings               native.Fields  // the frontmatter
	defaults               *spec.Case     // what it gives a case with no placeholders, once read
	shared                 []spec.Problem // for every case
	needsTask, needsChecks bool

	lines     []string
	firstLine int // the number of lines[0]
	next      int // the index of the line to read

	headings int
	current  *native.Form // nil before the first heading
	caseState
}

// caseState is how far the scanner has come in a case.
type caseState struct {
	task      *yaml.Node
	checks    []*yaml.Node // keys and values
	vars      *yaml.Node
	user      *yaml.Node
	taskLine  int
	hasExpect bool
	inList    bool // only checks and blank lines since "expect:"
}

// advance returns the next line and its number.
func (m *scanner) advance() (textLine, int) {
	m.next++
	return parseLine(m.lines[m.next-1]), m.firstLine + m.next - 1
}

func (m *scanner) scan() {
	for m.next < len(m.lines) && m.headings <= node.MaxItems {
		line, number := m.advance()
		if name, ok := caseHeading(line); ok {
			m.openCase(name, number)
			continue
		}
		switch fence := opensFence(line.text); {
		case line.blank():
		case fence != "":
			m.strayText(line, number)
			m.skipFence(fence, number)
		case strings.HasPrefix(line.text, "<!--"):
			m.skipComment(number)
		case m.current == nil:
			m.preamble(line, number)
		default:
			m.caseLine(line, number)
		}
	}
	m.closeCase()
}

func (m *scanner) openCase(name string, number int) {
	m.closeCase()
	m.current, m.caseState = &native.Form{Name: name, Line: number}, caseState{checks: m.checks[:0]}
	m.headings++
	if name == "" {
		m.Errorf(number, `the case has no name; write one after "##"`)
	}
}

func (m *scanner) closeCase() {
	form := m.current
	if form == nil {
		m.suite.Problems = m.Take()
		return
	}
	form.Vars, form.Read = []*yaml.Node{m.settings["vars"], m.vars}, m.readCase
	if form.Dataset != nil {
		form.Nodes = slices.Concat([]*yaml.Node{m.task, m.settings["tags"], m.settings["tools"]}, m.checks, []*yaml.Node{m.user}, native.WorldNodes(m.settings))
	}
	m.AddCases(m.suite, form)
}

func (m *scanner) readCase() spec.Case {
	c := spec.Case{Line: m.current.Line}
	if m.current.IsTemplate() {
		m.RunSettings(&c, m.settings)
	} else {
		c = native.CaseFrom(m.plainDefaults(), c.Line)
	}
	if m.task != nil {
		c.Prompt = m.Filled("the task", m.task)
	}
	m.User(&c, m.user)
	c.Checks = make([]spec.Check, 0, len(m.checks)/2)
	for check := range slices.Chunk(m.checks, 2) {
		m.Expect(&c, check[0], check[1], nil)
	}
	if len(c.Checks) == 0 {
		c.Checks = nil
	}
	m.Complete(&c, m.taskLine > 0 || !m.needsTask, len(c.Checks)+len(c.Criteria) > 0 || !m.needsChecks)
	return c
}

// plainDefaults reads the frontmatter's settings with braces as text.
func (m *scanner) plainDefaults() *spec.Case {
	if m.defaults == nil {
		own := m.Take()
		m.defaults = &spec.Case{}
		m.RunSettings(m.defaults, m.settings)
		m.shared, m.Problems = append(m.shared, m.Take()...), own
	}
	return m.defaults
}

// preamble takes a line before the first case, where only prose belongs.
func (m *scanner) preamble(line textLine, number int) {
	switch {
	case line.isLowerCase() && !line.bullet && slices.Contains(evalOnlyKeys, line.key):
		if len(m.shared) == 0 { // else the frontmatter is already reported as broken
			m.shared = append(m.shared, m.Source.Errorf(number, `%s belongs in the frontmatter, between two "---" lines at the very top`, line.key))
		}
	case m.looksLikeKey(line) && (line.bullet || line.isLowerCase()), line.key == "dataset" && datasetFile.MatchString(line.value):
		m.Errorf(number, `%s is outside any case; put a "## name" heading above it`, plain.Word(line.key))
	}
}

// looksLikeKey reports whether line looks like a task, an expect or a check, however spelt.
func (m *scanner) looksLikeKey(line textLine) bool {
	return line.key != "" && (native.Resembles(line.key, caseKeys) || m.isCheckName(line.key))
}

func (m *scanner) isCheckName(key string) bool {
	_, known := m.Checks.Find(key)
	return known || key != "" && native.Resembles(key, m.Checks.Names)
}

func (m *scanner) caseLine(line textLine, number int) {
	switch suggest.Fold(line.key) {
	case "task", "taskjson":
		m.readTask(line, number)
	case "dataset", "vars":
		m.templateKey(line, number)
	case "user":
		m.readUser(line, number)
	case "expect":
		m.hasExpect, m.inList = true, true
		if line.value != "" && !strings.HasPrefix(line.value, "#") {
			m.Errorf(number, `nothing follows "expect:" on its line; list the checks below it, as in "- contains: text"`)
		}
	default:
		if line.bullet && m.isCheck(line) {
			m.check(line, number)
		} else {
			m.prose(line, number)
		}
	}
}

// templateKey reads a dataset or vars line. "Dataset: our tickets of May" is prose.
func (m *scanner) templateKey(line textLine, number int) {
	isVars, value := suggest.Fold(line.key) == "vars", scalar(line.value, number)
	place, meant := &m.current.Dataset, datasetFile.MatchString(value.Value)
	if isVars {
		place, meant = &m.vars, line.value == "" || line.value[0] == '{'
	}
	switch {
	case line.bullet && m.isCheck(line):
		m.check(line, number)
		return
	case !meant && (line.bullet || !line.isLowerCase()):
		m.prose(line, number)
		return
	case *place != nil:
		m.Errorf(number, "the case already has %s, on line %d", line.key, (*place).Line)
	case isVars && line.value == "":
		value = m.variables(line, number)
	case isVars:
		value = m.InlineYAML(line.key, line.value, number)
	}
	*place, m.inList = value, false
}

var datasetFile = lazyregexp.New(`(?i)^\S+\.(csv|tsv|jsonl)$`)

// variables reads the "name: value" lines that are indented under parent.
func (m *scanner) variables(parent textLine, number int) *yaml.Node {
	vars := &yaml.Node{Kind: yaml.MappingNode, Line: number}
	for m.next < len(m.lines) {
		if next := parseLine(m.lines[m.next]); !next.blank() && next.indent <= parent.indent {
			break
		}
		switch line, number := m.advance(); {
		case line.blank():
		case line.key == "":
			m.Errorf(number, `each line under %s is written as "name: value"`, parent.key)
		default:
			vars.Content = append(vars.Content, node.Literal(line.key, number), m.textValue(line, number, textLine.blank))
		}
	}
	return vars
}

func (m *scanner) readTask(line textLine, number int) {
	text := m.textValue(line, number, m.endsTask).Value
	if suggest.Fold(line.key) != "task" {
		if text = ""; json.Unmarshal([]byte(line.value), &text) != nil {
			m.Errorf(number, `%s takes a JSON string on one line, such as "one\ntwo"`, line.key)
		}
	}
	switch {
	case m.taskLine > 0:
		m.Errorf(number, `the case already has a task, on line %d; start another case with "## name"`, m.taskLine)
		return
	case strings.TrimSpace(text) == "":
		m.Errorf(number, "the task is empty; write it after the colon, or indented below it")
	}
	m.task, m.taskLine, m.inList = node.Literal(text, number), number, false
}

// isCheck tells a bullet that is meant as a check from one in a list of notes.
func (m *scanner) isCheck(line textLine) bool {
	if strings.Trim(line.text, "-* ") == "" { // an empty bullet, or a rule
		return false
	}
	if m.inList || m.hasExpect && line.key != "" || m.isCheckName(line.key) {
		return true
	}
	first, _, _ := strings.Cut(line.text, " ")
	return m.hasExpect && m.isCheckName(first)
}

func (m *scanner) check(line textLine, number int) {
	if !m.hasExpect && !spec.HasError(m.Problems) {
		m.Errorf(number, `the check is not in a list; put "expect:" on a line above it`)
	}
	m.hasExpect = true
	key, value := m.entry(line, number, 0)
	m.checks = append(m.checks, key, value)
}

// prose takes any other line in a case, and speaks up if it seems meant as more.
func (m *scanner) prose(line textLine, number int) {
	quoted := parseLine(strings.TrimLeft(line.text, "> "))
	switch {
	case strings.HasPrefix(line.text, ">") && quoted.bullet && m.isCheckName(quoted.key):
		m.Errorf(number, `the check is in a quotation, where it would not run; remove the ">"`)
	case m.isCheckName(line.key):
		m.Errorf(number, `%s looks like a check; start it with "- ", under "expect:"`, plain.Word(line.key))
	case m.looksLikeKey(line), line.isLowerCase() && !line.bullet:
		m.Errorf(number, "unknown key %s in a case%s", plain.Word(line.key), suggest.Hint(line.key, slices.Concat(caseKeys, templateKeys)))
		m.textValue(line, number, m.endsTask)
	case strings.HasPrefix(line.text, "#"): // a comment or a smaller heading, which leaves a list open
	default:
		m.strayText(line, number)
		m.inList = m.inList && line.indent > 0
	}
}

// strayText reports text that stands where it reads as part of a value. The
// rest of a sentence is an error, since the case would ask less than it says.
func (m *scanner) strayText(line textLine, number int) {
	report := m.Warn
	if first, _ := utf8.DecodeRuneInString(line.text); unicode.IsLower(first) && m.next > 1 && (line.indent > 0 || !parseLine(m.lines[m.next-2]).blank()) {
		report = func(number int, message string) { m.Errorf(number, "%s", message) }
	}
	switch {
	case len(m.Problems) > 0:
	case m.taskLine > 0 && !m.hasExpect && m.needsChecks:
		report(number, `this text is not part of the task; to include it, write "task: |" and indent all of the task below that`)
	case m.inList && line.indent > 0:
		report(number, `this text is not part of any check; a value with blank lines starts with "|"`)
	case m.inList && line.key == "" && opensFence(line.text) == "" && strings.Trim(line.text, "-*_ ") != "" && parseLine(m.lines[m.next-2]).bullet:
		report(number, "this text is not part of the check above; indent it to include it, or put a blank line before it")
	}
}

// skipFence passes over a code fence. One that shows a whole case is an example,
// but a check that is fenced off inside a case would be missed.
func (m *scanner) skipFence(fence string, opened int) {
	example, reported := m.current == nil, false
	for m.next < len(m.lines) {
		if closesFence(m.lines[m.next], fence) {
			m.next++
			return
		}
		line, number := m.advance()
		if _, ok := caseHeading(line); ok {
			example = true
		}
		switch {
		case reported || !line.bullet || !m.isCheckName(line.key) && (!m.inList || line.key == ""):
		case example:
			m.Warn(number, "the checks in this code fence are taken as an example, and do not run")
			reported = true
		default:
			m.Errorf(number, "the check is in a code fence, where it would not run; remove the fence, or indent it under the task")
			reported = true
		}
	}
	m.Errorf(opened, "the code fence is never closed, and hides the rest of the file")
}

func (m *scanner) skipComment(opened int) {
	for !strings.Contains(m.lines[m.next-1], "-->") {
		if m.next == len(m.lines) {
			m.Errorf(opened, "the comment is never closed, and hides the rest of the file")
			return
		}
		m.next++
	}
	last := m.lines[m.next-1]
	rest := parseLine(last[strings.LastIndex(last, "-->")+len("-->"):])
	if _, heading := caseHeading(rest); heading || m.looksLikeKey(rest) {
		m.Errorf(m.firstLine+m.next-1, "text follows the comment on its line, where it would not be read; give it a line of its own")
	}
}
