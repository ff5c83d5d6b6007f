package native

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
	"mvdan.cc/sh/v3/syntax"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/text/lazyregexp"
)

func buildRun(r *Decoder, key string, value *yaml.Node) assert.Matcher {
	script := r.script(key, value)
	if script.Values == nil {
		return assert.CommandSucceeds(script.Text)
	}
	return assert.CommandSucceedsWith(script.Text, script.Values...)
}

// script gives a script its cells through the environment, so that the shell never parses one.
func (r *Decoder) script(key string, value *yaml.Node) spec.Script {
	t := r.template(key, value, r.nonEmpty(key, value))
	if len(t.names) == 0 {
		return spec.Script{Line: value.Line, Text: t.texts[0]}
	}
	script, ok := r.scope.scripts[value.Value]
	if !ok {
		var err error
		if script, err = withVariables(t); err != nil {
			r.caseErrorf(value.Line, "%s: %v", key, err)
		}
		r.scope.scripts[value.Value] = script
	}
	env := make([]string, len(t.names))
	r.fill(key, value, t, func(i int, c cell) string {
		env[i] = variableFor(i) + "=" + c.text
		return ""
	})
	return spec.Script{Line: value.Line, Text: script, Values: env}
}

func variableFor(hole int) string { return fmt.Sprintf("EVALS_VALUE_%d", hole+1) }

// withVariables writes a variable in each hole of a script, quoted so that it is
// one word, or part of one, whatever quotes are around it.
func withVariables(t template) (string, error) {
	const mark = "evals_hole"
	offsets, offset := make([]uint, len(t.names)), 0
	for i := range offsets {
		offsets[i] = uint(offset + len(t.texts[i]))
		offset += len(t.texts[i]) + len(mark)
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(t.join(func(int) string { return mark })), "")
	if err != nil {
		return "", fmt.Errorf("the script cannot be read: %w", err)
	}
	forms := make([]string, len(t.names)) // empty in a comment
	var around []syntax.Node
	syntax.Walk(file, func(n syntax.Node) bool {
		switch n.(type) {
		case nil:
			around = around[:len(around)-1]
			return true
		case *syntax.Lit, *syntax.SglQuoted:
			first, _ := slices.BinarySearch(offsets, n.Pos().Offset())
			for i := first; i < len(offsets) && offsets[i] < n.End().Offset() && err == nil; i++ {
				_, single := n.(*syntax.SglQuoted)
				if forms[i] = formIn(n, around); forms[i] == "" || !single && endsInEscape(t.texts[i]) {
					err = errors.New("{{" + t.names[i] + `}} stands where it would be run as code, or not filled in; give it to a command as an argument, as in sh -c 'test "$1" -gt 0' sh {{` + t.names[i] + "}}")
				}
			}
		}
		around = append(around, n)
		return true
	})
	return t.join(func(i int) string { return strings.Replace(forms[i], "@", "${"+variableFor(i)+"}", 1) }), err
}

// formIn returns how to write a variable, as @, in a leaf of a script's tree.
// It is empty where the value would not stay data.
func formIn(leaf syntax.Node, around []syntax.Node) string {
	form := `"@"`
	if quoted, ok := leaf.(*syntax.SglQuoted); ok {
		if form = `'"@"'`; quoted.Dollar {
			form = `'"@"$'`
		}
	}
	inner, own := leaf, true // own is cleared above the statement that holds the leaf
	for _, outer := range slices.Backward(around) {
		switch n := outer.(type) {
		case *syntax.Stmt:
			own = false
		case *syntax.DblQuoted:
			if own {
				form = "@"
			}
		case *syntax.Redirect:
			if isDocument := n.Op == syntax.Hdoc || n.Op == syntax.DashHdoc; own && isDocument {
				if end := n.Word.Lit(); inner != n.Hdoc || end == "" || strings.Contains(end, `\`) {
					return ""
				}
				form = "@"
			}
		default:
			if evaluates(outer, inner) {
				return ""
			}
		}
		inner = outer
	}
	return form
}

var (
	interpreter = lazyregexp.New(`^((ba|da|z|k)?sh|python[\d.]*|node|perl|ruby)$`)
	codeFlag    = lazyregexp.New(`^-[a-z]*[ce]$`)
)

// evaluates reports whether outer takes its part inner as a name, a sum or a program.
func evaluates(outer, inner syntax.Node) bool {
	switch n := outer.(type) {
	case *syntax.ParamExp, *syntax.ArithmExp, *syntax.ArithmCmd, *syntax.LetClause, *syntax.CStyleLoop, *syntax.ExtGlob:
		return true
	case *syntax.FuncDecl:
		return inner == n.Name
	case *syntax.WordIter:
		return inner == n.Name
	case *syntax.Assign:
		return n.Naked || inner == n.Name || inner == n.Index
	case *syntax.ArrayElem:
		return inner == n.Index
	case *syntax.BinaryTest:
		return slices.Contains([]syntax.BinTestOperator{syntax.TsEql, syntax.TsNeq, syntax.TsLeq, syntax.TsGeq, syntax.TsLss, syntax.TsGtr}, n.Op)
	case *syntax.UnaryTest:
		return n.Op == syntax.TsVarSet
	case *syntax.CallExpr:
		at := slices.IndexFunc(n.Args, func(arg *syntax.Word) bool { return inner == arg })
		isInterpreter := func(arg *syntax.Word) bool { return interpreter.MatchString(path.Base(arg.Lit())) }
		return at == 0 || at > 0 && (n.Args[0].Lit() == "eval" || n.Args[0].Lit() == "trap" ||
			codeFlag.MatchString(n.Args[at-1].Lit()) && slices.ContainsFunc(n.Args[:at], isInterpreter))
	}
	return false
}
