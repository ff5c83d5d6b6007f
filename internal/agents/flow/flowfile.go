package flow

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/evals/evals/discover"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/text/lazyregexp"
)

// A flowFile is one flow, parsed. The agents that it names are not yet resolved.
type flowFile struct {
	document
	name          string
	model, effort string
	steps         []*step // by group, then in file order
	// unsupported holds what is valid in production and cannot be run here.
	unsupported []discover.Problem
}

type step struct {
	agent       word
	group       int
	optional    bool
	instruction string

	model, effort string
	verify        *verify
	retries       int
	onFail        word
	delegates     []word
	timeout       time.Duration

	set map[string]int // the line of each option
}

var (
	stepLine    = lazyregexp.New(`^(\d+)([?!]?[.)]?[?!]?)[\s\p{Zs}]*\[\[([^\]]*)\]\][\s\p{Zs}]*(?:[—–:]|--?)?(.*)$`)
	nearStep    = lazyregexp.New(`^(?:\x1b\[[\d;]*m|[*_\p{C}])*\d+[\W_]*\[\[`)
	oneBracket  = lazyregexp.New(`^\d+[?!.)]*\s*\[[a-z0-9-]{2,}\]\]?(?:\s|$)`)
	validName   = lazyregexp.New(`^(?:flow:)?[a-z0-9-]+$`)
	blockSyntax = lazyregexp.New(`^(?:[-*+]\s|\d+[.)]\s|#+\s|[>|]|---)`)
)

// A scanner reads a flow's body one line at a time.
type scanner struct {
	*flowFile
	step *step
	// The line above was the instruction's, or that of the named option.
	inInstruction bool
	inOption      string
	fence         word
}

func parseFlow(name string, d document) *flowFile {
	f := &flowFile{document: d, name: name}
	f.warnOfTypos([]string{"model", "effort", "schedule", "trigger"}, nil)
	f.model, f.effort = f.scalar("model").text, f.document.effort(f.scalar("effort"))
	s := scanner{flowFile: f}
	number := f.bodyLine
	for line := range strings.Lines(f.body) {
		first, _ := utf8.DecodeRuneInString(line)
		s.scan(strings.TrimSpace(line), unicode.IsSpace(first), number)
		number++
	}
	if s.fence.text != "" {
		f.errorf(s.fence.line, "this code fence is never closed, so no step after it would run")
	}
	slices.SortStableFunc(f.steps, func(a, b *step) int { return cmp.Compare(a.group, b.group) })
	return f
}

func (s *scanner) scan(text string, indented bool, line int) {
	inInstruction, inOption := s.inInstruction, s.inOption
	s.inInstruction, s.inOption = false, ""
	switch m := stepLine.FindStringSubmatch(text); {
	case s.fenced(text, line), text == "":
	case m != nil:
		s.startStep(m, line)
	case nearStep.MatchString(text):
		s.errorf(line, `this is not quite a step; write it as "1. [[agent]] - instruction"`)
	case !indented && oneBracket.MatchString(text):
		s.warnf(line, "this line is commentary; to make it a step, put two brackets around the agent's name")
	case s.step == nil, s.option(text, indented, line), !indented, blockSyntax.MatchString(text):
	case inInstruction:
		s.step.instruction, s.inInstruction = strings.TrimSpace(s.step.instruction+" "+text), true
	case inOption == "verify":
		s.errorf(line, "this line would be left out of the verify above it; write that on one line")
	}
}

// fenced reports whether the line belongs to a code block, which is commentary.
func (s *scanner) fenced(text string, line int) bool {
	if s.fence.text != "" {
		if strings.HasPrefix(text, s.fence.text) && strings.Trim(text, "`~") == "" {
			s.fence = word{}
		}
		return true
	}
	info := strings.TrimLeft(text, "`~")
	if marks := text[:len(text)-len(info)]; len(marks) >= 3 && !strings.Contains(info, "`") {
		s.fence = word{marks, line}
	}
	return s.fence.text != ""
}

func (s *scanner) startStep(m []string, line int) {
	marks, name := m[2], strings.TrimSpace(m[3])
	group, err := strconv.Atoi(m[1])
	s.step = &step{
		agent: word{name, line}, group: group, optional: strings.Contains(marks, "?"),
		instruction: strings.TrimSpace(m[4]), set: map[string]int{},
	}
	s.inInstruction = true
	if strings.Contains(marks, "!") {
		s.refuse(line, "a human gate")
	}
	switch {
	case err != nil:
		s.errorf(line, "the step's number is too large")
	case !validName.MatchString(name):
		s.errorf(line, "%q is not a name: use lower-case letters, digits and dashes", name)
	default:
		if strings.HasPrefix(name, "flow:") {
			s.refuse(line, "a subflow")
		}
		s.steps = append(s.steps, s.step)
	}
}

func (f *flowFile) refuse(line int, what string) {
	f.unsupported = append(f.unsupported,
		spec.Errorf(f.path, line, "an eval cannot run %s; to test this flow, register your own runner as an agent named %q", what, f.name))
}

// groups returns the steps that run together, in the order that they run.
func (f *flowFile) groups() [][]*step {
	var groups [][]*step
	for i, s := range f.steps {
		if i == 0 || s.group != f.steps[i-1].group {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], s)
	}
	return groups
}
