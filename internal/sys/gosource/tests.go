package gosource

import (
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Package is what the source of a package says about its tests.
type Package struct {
	dir      string
	imports  []string
	declared map[string]bool // the top-level functions of its test files
	spelled  map[string]bool
	uses     graph
	// runsAbove is set if it has a call such as Run(t, "../..").
	runsAbove bool
}

// Tests reads the package in dir, with its external tests. A file that does not
// parse is an error.
func Tests(dir string) (*Package, error) {
	paths, err := goFiles(dir)
	if err != nil {
		return nil, err
	}
	p := &Package{dir: dir, declared: map[string]bool{}, spelled: map[string]bool{}, uses: graph{}}
	for _, path := range paths {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		p.uses.addFile(file)
		p.addLiterals(file)
		for _, spec := range file.Imports {
			if path := importPath(spec); !slices.Contains(p.imports, path) {
				p.imports = append(p.imports, path)
			}
		}
		for _, decl := range file.Decls {
			if fn, ok := decl.(*ast.FuncDecl); ok && fn.Recv == nil && isTestFile(path) {
				p.declared[fn.Name.Name] = true
			}
		}
	}
	return p, nil
}

// Declares reports whether a test file has a top-level function of that name.
func (p *Package) Declares(test string) bool { return p.declared[test] }

// Spells reports whether a string literal could have named subtest, which is
// one segment of a test's name, with any "#01" that tells it from a namesake.
func (p *Package) Spells(subtest string) bool {
	if i := strings.LastIndex(subtest, "#"); i >= 0 && len(subtest)-i > 2 && strings.Trim(subtest[i+1:], "0123456789") == "" {
		return p.spelled[subtest] || p.spelled[subtest[:i]]
	}
	return p.spelled[subtest]
}

func (p *Package) addLiterals(file *ast.File) {
	for node := range ast.Preorder(file) {
		if call, ok := node.(*ast.CallExpr); ok && len(call.Args) > 1 {
			literal, ok := call.Args[1].(*ast.BasicLit)
			p.runsAbove = p.runsAbove || ok && strings.Contains(literal.Value, "..") && strings.Trim(literal.Value, "./\"`") == ""
		}
		if literal, ok := node.(*ast.BasicLit); ok && literal.Kind == token.STRING {
			text, _ := strconv.Unquote(literal.Value) // it parsed
			name := subtestName(text)
			p.spelled[name] = true
			for segment := range strings.SplitSeq(name, "/") {
				p.spelled[segment] = true
			}
		}
	}
}

// subtestName rewrites text as package testing does.
func subtestName(text string) string {
	var name strings.Builder
	for _, r := range text {
		switch {
		case unicode.IsSpace(r):
			name.WriteByte('_')
		case strconv.IsPrint(r):
			name.WriteRune(r)
		default:
			name.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return name.String()
}
