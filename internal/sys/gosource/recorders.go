package gosource

import (
	"go/ast"
	"go/token"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Recorders lists, in order, the tests that may reach evaltest.Context or
// evaltest.RunCases through the package's own code. It goes by names, not types,
// so it can list too many. It does not look into helpers in other packages.
func (p *Package) Recorders() []string {
	reached := map[string]bool{}
	for queue := []string{recording}; len(queue) > 0; queue = queue[1:] {
		for user := range p.uses[queue[0]] {
			if !reached[user] {
				reached[user] = true
				queue = append(queue, user)
			}
		}
	}
	var tests []string
	for name := range reached {
		if p.Declares(name) && isTestName(name) {
			tests = append(tests, name)
		}
	}
	slices.Sort(tests)
	return tests
}

func isTestName(name string) bool {
	rest, ok := strings.CutPrefix(name, "Test")
	first, _ := utf8.DecodeRuneInString(rest)
	return ok && name != "TestMain" && !unicode.IsLower(first)
}

// graph maps a name to the names whose declarations mention it.
type graph map[string]map[string]bool

// recording stands in a graph for evaltest's functions that record.
const recording = "evaltest.Context"

// assigned marks a name as the target of an assignment. Only a package-level
// variable mentions that form, so a local one leads nowhere.
const assigned = "="

func (g graph) addFile(file *ast.File) {
	imports := map[string]bool{} // the file's names for evaltest
	for _, spec := range file.Imports {
		if path, _ := strconv.Unquote(spec.Path.Value); path != library+"/evaltest" {
			continue
		}
		if spec.Name == nil {
			imports["evaltest"] = true
		} else {
			imports[spec.Name.Name] = true
		}
	}
	imports["."] = imports["."] || file.Name.Name == "evaltest"
	for _, decl := range file.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			g.addFunc(decl, imports)
		case *ast.GenDecl:
			g.addDecl(decl, imports)
		}
	}
}

func (g graph) addFunc(fn *ast.FuncDecl, imports map[string]bool) {
	used := mentions(fn, imports)
	g.add(fn.Name.Name, used)
	if fn.Recv != nil {
		// A suite runner calls methods by reflection, so the type stands for them.
		for _, receiver := range fn.Recv.List {
			g.add(baseName(receiver.Type), used)
		}
	}
	prefix := assigned
	if name := fn.Name.Name; name == "init" || name == "TestMain" {
		prefix = "" // these also set the variables of other packages
	}
	for node := range ast.Preorder(fn) {
		if assignment, ok := node.(*ast.AssignStmt); ok && assignment.Tok == token.ASSIGN {
			for _, target := range assignment.Lhs {
				g.add(prefix+baseName(target), used)
			}
		}
	}
}

func (g graph) addDecl(decl *ast.GenDecl, imports map[string]bool) {
	for _, spec := range decl.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			g.add(spec.Name.Name, mentions(spec, imports))
		case *ast.ValueSpec:
			for _, name := range spec.Names {
				g.add(name.Name, append(mentions(spec, imports), assigned+name.Name))
			}
		}
	}
}

func (g graph) add(user string, used []string) {
	if user == "_" {
		return
	}
	for _, name := range used {
		if g[name] == nil {
			g[name] = map[string]bool{}
		}
		g[name][user] = true
	}
}

// baseName returns the T of *T, T[K] and T.f.
func baseName(expr ast.Expr) string {
	for node := range ast.Preorder(expr) {
		if name, ok := node.(*ast.Ident); ok {
			return name.Name
		}
	}
	return "_"
}

func mentions(root ast.Node, imports map[string]bool) []string {
	var names []string
	selected := map[*ast.Ident]bool{}
	for node := range ast.Preorder(root) {
		switch node := node.(type) {
		case *ast.SelectorExpr:
			selected[node.Sel] = true
			if pkg, ok := node.X.(*ast.Ident); ok && imports[pkg.Name] && records(node.Sel.Name) {
				names = append(names, recording)
			}
		case *ast.Ident:
			names = append(names, node.Name)
			if imports["."] && !selected[node] && records(node.Name) {
				names = append(names, recording)
			}
		}
	}
	return names
}

func records(function string) bool { return function == "Context" || function == "RunCases" }
