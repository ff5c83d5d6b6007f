package assert

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A script is watched, not steered: each statement keeps the status that a plain
// shell gives it, and a failure is reported on the side. With set -e or pipefail,
// a condition could turn round, and a script that fails could pass.
const (
	partFailed  = "evals-check-part-failed" // then its status, and where it starts and ends
	reachedLast = "evals-check-reached-last"

	// Reports go to the descriptor @log, and closing that excuses a failure.
	// evals_ended takes a status, a place, the highest status that is an answer,
	// and input files, since one that cannot be opened also gives status 1.
	prelude = `exec @log>&2; ` +
		`evals_failed() { { echo "` + partFailed + ` $1 $2" >&@log; } 2>/dev/null; }; ` +
		`evals_last() { echo ` + reachedLast + ` >&@log; return "$1"; }; ` +
		`evals_line() { if [ "$1" != 0 ] && evals_failed "$1" "$2"; then exit "$1"; fi; return "$1"; }; ` +
		`evals_readable() { shift 3; for evals_file; do [ -r "$evals_file" ] || return; done; }; ` +
		`evals_ended() { [ "$1" = 0 ] || [ "$1" = 141 ] || { [ "$1" -le "$3" ] && evals_readable "$@"; } || evals_failed "$1" "$2" || :; return "$1"; }; `

	// In a template, the statement takes the place of the hole. "&& :" keeps a
	// status from the script's own set -e.
	hole    = "evals_hole"
	excused = `{ ` + hole + `; } @log>&-`

	// Python answers a closed pipe with an exception, not with status 141.
	python = `{ evals_err=$({ ` + hole + `; } 2>&1 >&@out) && :; evals_status=$?; case $evals_err in ` +
		`*"BrokenPipeError: [Errno 32] Broken pipe") exit $evals_status;; ?*) printf '%s\n' "$evals_err" >&2;; esac; ` +
		`evals_ended $evals_status @args; } @out>&1`
)

// A role says what a statement's status means.
type role int

const (
	line     role = iota // it must be 0, since nothing else looks at it
	question             // 0 is yes and 1 is no
	writer               // only its output is read, through a pipe or a substitution
)

// A watcher rewrites one script.
type watcher struct {
	script      string
	roles       map[*syntax.Stmt]role
	excused     map[*syntax.Stmt]bool
	piped       map[*syntax.Stmt]bool
	unchecked   map[*syntax.Stmt]bool // lines whose status the script looks after
	opaque      []string              // commands in which the script's own set -e must hold
	descriptors *strings.Replacer
}

// watched rewrites a script so that it reports the failures that its exit status
// would hide. It also returns the last statement, if there are others.
func watched(script string) (rewritten, last string, _ error) {
	file, err := parseScript(script)
	if err != nil {
		return "", "", err
	}
	if len(file.Stmts) == 0 {
		return "", "", errors.New("it has only comments")
	}
	w := watcher{
		script: script, roles: map[*syntax.Stmt]role{}, excused: map[*syntax.Stmt]bool{},
		piped: map[*syntax.Stmt]bool{}, unchecked: map[*syntax.Stmt]bool{},
		opaque: []string{".", "source", "eval"}, descriptors: freeDescriptors(script),
	}
	w.endsAs(question, file.Stmts)
	syntax.Walk(file, w.assign)
	all := statements(file)
	w.findUnchecked(all)

	at := len(file.Stmts) - 1
	if at > 0 {
		last = w.source(file.Stmts[at])
	}
	for at > 0 && w.readsPipeStatus(file.Stmts[at]) {
		at--
	}
	plans := make([][]wrapping, len(all))
	for i, s := range all {
		plans[i] = w.plan(s)
	}
	// Inner statements go first, since wrapping moves a command out of its own.
	for i, s := range slices.Backward(all) {
		for _, wrapping := range plans[i] {
			w.wrap(s, wrapping)
		}
	}
	var out strings.Builder
	out.WriteString(w.descriptors.Replace(prelude))
	for i, s := range file.Stmts {
		if i == at {
			out.WriteString("evals_last $? && :\n")
		}
		if err := syntax.NewPrinter().Print(&out, &syntax.File{Stmts: []*syntax.Stmt{s}}); err != nil {
			return "", "", err
		}
	}
	return out.String(), last, nil
}

// freeDescriptors names two that the script does not use. sh has none above 9.
func freeDescriptors(script string) *strings.Replacer {
	var free []string
	for _, n := range strings.Fields("9 8 7 6 5 4 3") {
		if !strings.Contains(script, n+">") && !strings.Contains(script, n+"<") {
			free = append(free, n)
		}
	}
	free = append(free, "19", "18")
	return strings.NewReplacer("@log", free[0], "@out", free[1])
}

// endsAs gives a role to the last of a list. The others are lines.
func (w *watcher) endsAs(r role, list []*syntax.Stmt) {
	if len(list) > 0 {
		w.roles[list[len(list)-1]] = r
	}
}

// assign hands roles down from a node to the statements directly in it.
func (w *watcher) assign(node syntax.Node) bool {
	switch n := node.(type) {
	case *syntax.CmdSubst:
		w.endsAs(writer, n.Stmts)
	case *syntax.ProcSubst:
		w.endsAs(writer, n.Stmts)
	case *syntax.FuncDecl:
		w.roles[n.Body] = question
		if n.Name != nil {
			w.opaque = append(w.opaque, n.Name.Value)
		}
	case *syntax.Stmt:
		w.assignIn(n)
	}
	return true
}

func (w *watcher) assignIn(s *syntax.Stmt) {
	r := w.roles[s]
	if s.Negated {
		r = question
	}
	round := line // a loop's status tells only of its last round
	if r == writer {
		round = writer
	}
	switch c := s.Cmd.(type) {
	case *syntax.Block:
		w.endsAs(r, c.Stmts)
	case *syntax.Subshell:
		w.endsAs(r, c.Stmts)
	case *syntax.TimeClause:
		w.roles[c.Stmt] = r
	case *syntax.IfClause:
		for ; c != nil; c = c.Else {
			w.endsAs(question, c.Cond)
			w.endsAs(r, c.Then)
		}
	case *syntax.CaseClause:
		for _, item := range c.Items {
			w.endsAs(r, item.Stmts)
		}
	case *syntax.WhileClause:
		w.endsAs(question, c.Cond)
		w.endsAs(round, c.Do)
	case *syntax.ForClause:
		w.endsAs(round, c.Do)
	case *syntax.BinaryCmd:
		w.roles[c.X], w.roles[c.Y] = question, max(r, question)
		switch c.Op {
		case syntax.Pipe, syntax.PipeAll:
			w.roles[c.X], w.piped[c.X], w.piped[c.Y] = writer, c.Op == syntax.Pipe, w.piped[s]
		case syntax.OrStmt:
			w.excused[c.X] = isOneOf(c.Y, "true", ":", "echo", "printf") || isAssignment(c.Y)
		}
	}
}

// findUnchecked finds the lines after "set +e", and the pipes before a look at
// $PIPESTATUS, which any command between them would reset.
func (w *watcher) findUnchecked(all []*syntax.Stmt) {
	errexit := regexp.MustCompile(` ([-+])(?:[a-z]*e|o errexit)`)
	lax := false
	for i, s := range all {
		if isOneOf(s, "set") {
			if option := errexit.FindStringSubmatch(w.source(s)); option != nil {
				lax = option[1] == "+"
			}
		}
		next := slices.IndexFunc(all[i:], func(t *syntax.Stmt) bool { return !s.End().After(t.Pos()) })
		w.unchecked[s] = lax || next > 0 && w.readsPipeStatus(all[i+next])
	}
}

func (w *watcher) readsPipeStatus(s *syntax.Stmt) bool {
	return strings.Contains(w.source(s), "PIPESTATUS")
}

func (w *watcher) source(s *syntax.Stmt) string { return w.script[s.Pos().Offset():s.End().Offset()] }

// A wrapping is a template to put around a statement.
type wrapping struct {
	template string
	args     string // for @args
	negation bool   // whether a "!" goes inside too
}

// plan returns what goes around s, from the inside out.
func (w *watcher) plan(s *syntax.Stmt) (plan []wrapping) {
	// A wrapper would change what $! and $(<file) mean.
	if s.Background || s.Cmd == nil {
		return nil
	}
	place := fmt.Sprintf("%d-%d", s.Pos().Offset(), s.Cmd.End().Offset())
	r, simple, run := w.roles[s], isSimple(s), hole
	if simple && !isOneOf(s, w.opaque...) {
		run += " && :"
	}
	most, files := 255, inputs(s)
	if simple && (r != line || s.Negated) {
		most = highestAnswer(s, r == writer && !s.Negated)
	}
	args := place + " " + strconv.Itoa(most) + files
	switch name := commandOf(s); {
	case w.piped[s] && (strings.HasPrefix(path.Base(name), "python") || path.Ext(name) == ".py"):
		plan = append(plan, wrapping{template: python, args: args})
	case most < 255 || files != "":
		plan = append(plan, wrapping{template: "{ " + run + "; evals_ended $? @args; }", args: args})
	}
	if r == line && !w.unchecked[s] && mustSucceed(s) {
		plan = append(plan, wrapping{template: "{ " + run + "; evals_line $? @args; }", args: place, negation: true})
	}
	if w.excused[s] {
		plan = append(plan, wrapping{template: excused, negation: true})
	}
	return plan
}

// highestAnswer is the highest status of s that does not mean that it broke.
func highestAnswer(s *syntax.Stmt, writes bool) int {
	call, ok := s.Cmd.(*syntax.CallExpr)
	silenced := slices.ContainsFunc(s.Redirs, func(r *syntax.Redirect) bool { return r.N != nil && r.N.Value == "2" })
	switch {
	case isAssignment(s): // its substitutions are watched themselves
		return 255
	case isOneOf(s, "cd", "pushd", "cat"): // they ask nothing
		return 0
	case isOneOf(s, "ls") && (!writes || silenced): // 2 is "no such file"
		return 2
	case !writes, !ok, isOneOf(s, "grep", "egrep", "fgrep", "rg", "pgrep", "diff", "cmp", "test", "[", "which"),
		len(call.Args) > 1 && slices.Contains([]string{"git grep", "command -v"}, commandOf(s)+" "+call.Args[1].Lit()):
		return 1
	}
	return 0
}

// mustSucceed reports whether a line is checked as a whole, not by the lines in it.
func mustSucceed(s *syntax.Stmt) bool {
	if list, ok := s.Cmd.(*syntax.BinaryCmd); ok {
		return s.Negated || list.Op != syntax.AndStmt || !leaves(list.Y) // "a && exit 1" wants a to fail
	}
	return s.Negated || isSimple(s) && !isAssignment(s)
}

// leaves reports whether s always ends in a jump.
func leaves(s *syntax.Stmt) bool {
	if block, ok := s.Cmd.(*syntax.Block); ok && len(block.Stmts) > 0 {
		return leaves(block.Stmts[len(block.Stmts)-1])
	}
	return isOneOf(s, "exit", "return", "break", "continue")
}

// inputs lists the files that s reads with "<", where naming them again runs nothing.
func inputs(s *syntax.Stmt) string {
	var files strings.Builder
	for _, r := range s.Redirs {
		if r.Op == syntax.RdrIn && len(statements(r.Word)) == 0 {
			files.WriteByte(' ')
			_ = syntax.NewPrinter().Print(&files, r.Word) // a Builder takes anything
		}
	}
	return files.String()
}

// wrap puts the command of s, with its redirections, inside a template.
func (w *watcher) wrap(s *syntax.Stmt, with wrapping) {
	outer, _ := parseScript(strings.Replace(w.descriptors.Replace(with.template), "@args", with.args, 1)) // the templates are sound
	for _, inner := range statements(outer) {
		if commandOf(inner) == hole {
			inner.Cmd, inner.Redirs = s.Cmd, s.Redirs
			if with.negation {
				inner.Negated, s.Negated = s.Negated, false
			}
		}
	}
	s.Cmd, s.Redirs = outer.Stmts[0].Cmd, outer.Stmts[0].Redirs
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

func isSimple(s *syntax.Stmt) bool {
	switch s.Cmd.(type) {
	case *syntax.CallExpr, *syntax.TestClause, *syntax.ArithmCmd, *syntax.LetClause, *syntax.DeclClause:
		return true
	}
	return false
}

func isAssignment(s *syntax.Stmt) bool {
	call, ok := s.Cmd.(*syntax.CallExpr)
	return ok && len(call.Args) == 0
}

func isOneOf(s *syntax.Stmt, commands ...string) bool { return slices.Contains(commands, commandOf(s)) }

func commandOf(s *syntax.Stmt) string {
	if call, ok := s.Cmd.(*syntax.CallExpr); ok && len(call.Args) > 0 {
		return call.Args[0].Lit()
	}
	return ""
}
