package main

import (
	"bytes"
	"context"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/evals/evals/discover"
	"github.com/evals/evals/internal/sys/git"
	"github.com/evals/evals/internal/sys/repo"
)

// answeredInGo returns the eval files that a Go test runs with an agent of its own.
func answeredInGo(ctx context.Context, catalog *discover.Catalog) map[string]bool {
	var places []string
	files, _ := git.Files(ctx, catalog.Root, catalog.Root) // without them, the hook excuses nothing
	for _, file := range files {
		if strings.HasSuffix(file, "_test.go") {
			places = append(places, runWithOwnAgent(filepath.Join(catalog.Root, file))...)
		}
	}
	inGo := map[string]bool{}
	for _, suite := range catalog.Suites {
		inGo[suite.Path] = suite.Agent+suite.Flow == "" &&
			slices.ContainsFunc(places, func(place string) bool { return repo.Contains(place, catalog.Abs(suite.Path)) })
	}
	return inGo
}

// runWithOwnAgent returns the paths that are given to Run in those functions of a
// Go file that also give WithAgent one that the command lacks. It goes by names.
func runWithOwnAgent(file string) (places []string) {
	source, err := os.ReadFile(file)
	if err != nil || !bytes.Contains(source, []byte("WithAgent")) {
		return nil
	}
	parsed, err := parser.ParseFile(token.NewFileSet(), file, source, parser.SkipObjectResolution)
	if err != nil {
		return nil
	}
	for _, decl := range parsed.Decls {
		var paths []string
		own := false
		for node := range ast.Preorder(decl) {
			switch name, args := callOf(node); {
			case name == "WithAgent" && len(args) == 1:
				maker, _ := callOf(args[0])
				own = own || !slices.Contains([]string{"OpenAI", "Claude", "Codex", "Gemini", "Keywords"}, maker)
			case name == "Run" && len(args) > 1:
				if literal, ok := args[1].(*ast.BasicLit); ok && literal.Kind == token.STRING {
					path, _ := strconv.Unquote(literal.Value) // it has parsed
					paths = append(paths, filepath.Join(filepath.Dir(file), path))
				}
			}
		}
		if own {
			places = append(places, paths...)
		}
	}
	return places
}

// callOf returns the name and the arguments of a call such as pkg.Name(args).
func callOf(node ast.Node) (name string, args []ast.Expr) {
	if call, ok := node.(*ast.CallExpr); ok {
		if selector, ok := call.Fun.(*ast.SelectorExpr); ok {
			return selector.Sel.Name, call.Args
		}
	}
	return "", nil
}
