package gosource

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Recorders lists, in order, the tests that may reach evaltest.Context,
// evaltest.RunCases, or assert.That and a matcher that could call a model. It
// goes by names, not types, so it can list too many.
func (p *Package) Recorders() []string {
	const assert, evaltest = library + "/assert", library + "/evaltest"
	records := p.uses.reach(append(p.helpers(), evaltest+".Context", evaltest+".RunCases")...)
	asserts := p.uses.reach(assert + ".That")
	pays := p.uses.reach(library+"/judge", assert+".Func", "Match") // which a matcher of the host's declares
	var tests []string
	for name := range p.declared {
		if IsTest(name) && (records[name] || asserts[name] && pays[name]) {
			tests = append(tests, name)
		}
	}
	slices.Sort(tests)
	return tests
}

// helpers lists the packages that p imports, and that may record for it. Another
// module's cannot be read from here, so any may, but for those that are known.
func (p *Package) helpers() []string {
	m, _ := moduleOf(p.dir) // with no module, every package is another's
	return slices.DeleteFunc(slices.Clone(p.imports), func(path string) bool {
		if dir, ok := m.folderOf(path); ok {
			return !m.mayRecord(dir, map[string]bool{})
		}
		host, _, _ := strings.Cut(path, "/")
		return !strings.Contains(host, ".") || slices.ContainsFunc([]string{library, "github.com/stretchr/testify", "github.com/google/go-cmp"}, func(known string) bool {
			return strings.HasPrefix(path, known+"/")
		})
	})
}

// mayRecord reports whether the package in dir imports one of the library's that
// record, itself or through others of the module.
func (m module) mayRecord(dir string, seen map[string]bool) bool {
	if seen[dir] {
		return false
	}
	seen[dir] = true
	paths, err := goFiles(dir)
	return err != nil || slices.ContainsFunc(slices.DeleteFunc(paths, isTestFile), func(path string) bool {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ImportsOnly)
		return err != nil || slices.ContainsFunc(file.Imports, func(spec *ast.ImportSpec) bool {
			if below, ok := m.folderOf(importPath(spec)); ok {
				return m.mayRecord(below, seen)
			}
			return slices.Contains([]string{library + "/assert", library + "/evaltest", library + "/judge"}, importPath(spec))
		})
	})
}

func importPath(spec *ast.ImportSpec) string {
	path, _ := strconv.Unquote(spec.Path.Value) // it parsed
	return path
}

// IsTest reports whether go test would run a function of that name as a test,
// a benchmark or a fuzz test.
func IsTest(name string) bool {
	return token.IsIdentifier(name) && name != "TestMain" && slices.ContainsFunc([]string{"Test", "Benchmark", "Fuzz"}, func(prefix string) bool {
		rest, ok := strings.CutPrefix(name, prefix)
		first, _ := utf8.DecodeRuneInString(rest)
		return ok && !unicode.IsLower(first)
	})
}

// graph maps a name to the names whose declarations mention it. What is imported
// is mentioned both as "path" and as "path.Name".
type graph map[string]map[string]bool

// reach returns the names that lead to any of those in queue.
func (g graph) reach(queue ...string) map[string]bool {
	reached := map[string]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		for user := range g[queue[0]] {
			if !reached[user] {
				reached[user] = true
				queue = append(queue, user)
			}
		}
	}
	return reached
}

// assigned marks a name as the target of an assignment. Only a package-level
// variable mentions that form, so a local one leads nowhere.
const assigned = "="

func (g graph) addFile(file *ast.File) {
	imports := map[string][]string{} // paths, by the file's name for them
	for _, spec := range file.Imports {
		name := path.Base(importPath(spec))
		if spec.Name != nil {
			name = spec.Name.Name
		}
		imports[name] = append(imports[name], importPath(spec))
	}
	if file.Name.Name == "evaltest" {
		imports["."] = append(imports["."], library+"/evaltest")
	}
	for _, decl := range file.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			g.addFunc(decl, imports)
		case *ast.GenDecl:
			g.addDecl(decl, imports)
		}
	}
}

func (g graph) addFunc(fn *ast.FuncDecl, imports map[string][]string) {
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

func (g graph) addDecl(decl *ast.GenDecl, imports map[string][]string) {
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

func mentions(root ast.Node, imports map[string][]string) []string {
	var names []string
	qualify := func(pkg, name string) {
		for _, path := range imports[pkg] {
			names = append(names, path, path+"."+name)
		}
	}
	selected := map[*ast.Ident]bool{}
	for node := range ast.Preorder(root) {
		switch node := node.(type) {
		case *ast.SelectorExpr:
			selected[node.Sel] = true
			if pkg, ok := node.X.(*ast.Ident); ok {
				qualify(pkg.Name, node.Sel.Name)
			}
		case *ast.Ident:
			if names = append(names, node.Name); !selected[node] {
				qualify(".", node.Name)
			}
		}
	}
	return names
}
