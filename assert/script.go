package assert

import (
	"errors"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// partFailed goes to the script's standard error when a failure may have been
// hidden from its exit status, or have passed for a plain "no".
const partFailed = "evals-check-part-failed"

// The shell's own options are not enough: set -e passes over "!" and "&&", and
// pipefail takes a writer stopped by a closed pipe (status 141) for a failure.
const (
	prelude = `exec 9>&2; set -e; ` +
		`evals_failed() { echo ` + partFailed + ` >&9; return "$1"; }; ` +
		`evals_wrote() { [ "$1" != 141 ] || exit 0; [ "$1" -le "$2" ] || evals_failed "$1"; exit "$1"; }; `

	// In these templates, the statement takes the place of the colon.
	negated = `if :; then false; else evals_status=$?; [ $evals_status = 1 ] || evals_failed $evals_status; fi`
	joined  = `{ :; (exit $?); }`
)

// writer is the template for a pipe's writer whose statuses up to most are answers.
func writer(most string) string {
	return `(trap 'evals_wrote $? ` + most + `' EXIT; trap 'exit 0' PIPE; :)`
}

// strict rewrites a script so that it fails where any line or part of a pipe does.
func strict(script string) (string, error) {
	file, err := parseScript(script)
	if err != nil {
		return "", err
	}
	if len(file.Stmts) == 0 {
		return "", errors.New("it has only comments")
	}
	tested, excused := asked(file)
	var options string
	// Inner statements go first, since wrapping moves a command out of its own.
	for _, s := range slices.Backward(statements(file)) {
		switch list, _ := s.Cmd.(*syntax.BinaryCmd); {
		case isPipe(s):
			options = "set -o pipefail; "
			wrapWriter(list.X, excused[s])
		case list != nil && list.Op == syntax.AndStmt && !calls(list.Y, "exit", "return", "break", "continue"):
			wrap(s, joined)
		}
		if s.Negated && !tested[s] {
			s.Negated = false
			wrap(s, negated)
		}
	}
	var out strings.Builder
	err = syntax.NewPrinter().Print(&out, file)
	return prelude + options + out.String(), err
}

// asked returns the statements whose failure the script expects: in a
// condition, and before "||".
func asked(file *syntax.File) (tested, excused map[*syntax.Stmt]bool) {
	tested, excused = map[*syntax.Stmt]bool{}, map[*syntax.Stmt]bool{}
	mark := func(set map[*syntax.Stmt]bool, value bool, tops ...*syntax.Stmt) {
		for _, top := range tops {
			for _, s := range statements(top) {
				set[s] = value
			}
		}
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.IfClause:
			mark(tested, true, n.Cond...)
		case *syntax.WhileClause:
			mark(tested, true, n.Cond...)
		case *syntax.BinaryCmd:
			if n.Op == syntax.OrStmt {
				mark(excused, true, n.X)
			}
		case *syntax.Stmt:
			if n.Negated { // a failure in it never reaches the "||"
				mark(excused, false, n)
			}
		}
		return true
	})
	return tested, excused
}

// wrapWriter wraps the last command of what stands before a "|".
func wrapWriter(s *syntax.Stmt, excused bool) {
	if isPipe(s) {
		s = s.Cmd.(*syntax.BinaryCmd).Y
	}
	switch {
	case excused:
		wrap(s, writer("255"))
	case calls(s, "grep", "egrep", "fgrep", "rg"): // 1 is "found nothing"
		wrap(s, writer("1"))
	default:
		wrap(s, writer("0"))
	}
}

// wrap puts the command of s, with its redirections, inside a template.
func wrap(s *syntax.Stmt, template string) {
	outer, _ := parseScript(template) // the templates are sound
	for _, hole := range statements(outer) {
		if commandOf(hole) == ":" {
			hole.Cmd, hole.Redirs = s.Cmd, s.Redirs
		}
	}
	s.Cmd, s.Redirs = outer.Stmts[0].Cmd, nil
}

func parseScript(script string) (*syntax.File, error) {
	return syntax.NewParser().Parse(strings.NewReader(script), "")
}

// statements returns all in node, each before those inside it.
func statements(node syntax.Node) (all []*syntax.Stmt) {
	syntax.Walk(node, func(n syntax.Node) bool {
		if s, ok := n.(*syntax.Stmt); ok {
			all = append(all, s)
		}
		return true
	})
	return all
}

func isPipe(s *syntax.Stmt) bool {
	list, ok := s.Cmd.(*syntax.BinaryCmd)
	return ok && (list.Op == syntax.Pipe || list.Op == syntax.PipeAll)
}

// calls reports whether one of the commands is anywhere in s.
func calls(s *syntax.Stmt, commands ...string) bool {
	return slices.ContainsFunc(statements(s), func(s *syntax.Stmt) bool { return slices.Contains(commands, commandOf(s)) })
}

func commandOf(s *syntax.Stmt) string {
	if call, ok := s.Cmd.(*syntax.CallExpr); ok && len(call.Args) > 0 {
		return call.Args[0].Lit()
	}
	return ""
}
