package manual

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// implied are the packages that a block may use without importing them.
var implied = []string{
	"bytes", "cmp", "context", "encoding/json", "errors", "fmt", "io", "log", "maps", "net/http", "os", "os/exec",
	"path", "path/filepath", "regexp", "slices", "strconv", "strings", "sync", "testing", "time",
	"github.com/sashabaranov/go-openai", "github.com/stretchr/testify/require",
	module + "/assert", module + "/discover", module + "/evaltest", module + "/evaltest/agent", module + "/judge",
}

// partial names the package of a page's blocks that are not whole files.
const partial = "snippets"

func TestGoSnippets(t *testing.T) {
	fset := token.NewFileSet()
	names, err := parser.ParseFile(fset, "testdata/names.go", nil, 0)
	require.NoError(t, err)
	addImports(names)

	packages := map[string][]*ast.File{}
	imports := map[string]bool{}
	for _, p := range readManual(t) {
		for _, b := range p.blocks {
			if b.language != "go" || b.mark == "fragment" {
				continue
			}
			file, err := parseBlock(fset, b)
			if !assert.NoError(t, err) {
				continue
			}
			id := p.name + "/" + file.Name.Name
			if file.Name.Name == partial && packages[id] == nil {
				packages[id] = []*ast.File{names}
			}
			packages[id] = append(packages[id], file)
			for _, spec := range file.Imports {
				imports[importPath(spec)] = true
			}
		}
	}
	require.NotEmpty(t, packages)

	built := build(t, fset, slices.AppendSeq(slices.Clone(implied), maps.Keys(imports)))
	for id, files := range packages {
		config := types.Config{Importer: built, GoVersion: "go1.25", Error: func(err error) {
			var e types.Error
			unused := errors.As(err, &e) && e.Soft && strings.Contains(e.Msg, "and not used")
			if !unused || path.Base(id) != partial {
				t.Error(err)
			}
		}}
		_, _ = config.Check(id, fset, files, nil) // Error has had each one
	}
}

// parseBlock reads b as a file, as declarations or as statements.
func parseBlock(fset *token.FileSet, b block) (file *ast.File, err error) {
	text := fmt.Sprintf("//line /%s:1\n%s", b, b.text)
	if file, err = parser.ParseFile(fset, "", text, 0); err == nil {
		return file, nil
	}
	var errs []error
	for _, layout := range []string{"package %s\n%s", "package %s\nfunc _() {\n%s}"} {
		if file, err = parser.ParseFile(fset, "", fmt.Sprintf(layout, partial, text), 0); err == nil {
			addImports(file)
			return file, nil
		}
		errs = append(errs, err)
	}
	return nil, errors.Join(errs...)
}

// addImports adds the implied packages whose names the file has not taken.
func addImports(file *ast.File) {
	decl := &ast.GenDecl{Tok: token.IMPORT}
	for _, pkg := range implied {
		taken := slices.ContainsFunc(file.Imports, func(spec *ast.ImportSpec) bool {
			return cmp.Or(spec.Name, ast.NewIdent(path.Base(importPath(spec)))).Name == path.Base(pkg)
		})
		if !taken {
			decl.Specs = append(decl.Specs, &ast.ImportSpec{Path: &ast.BasicLit{ValuePos: file.Package, Kind: token.STRING, Value: strconv.Quote(pkg)}})
		}
	}
	file.Decls = slices.Insert(file.Decls, 0, ast.Decl(decl))
}

func importPath(spec *ast.ImportSpec) string { return strings.Trim(spec.Path.Value, `"`) }

// build compiles packages with one go command, and returns an importer of them.
func build(t *testing.T, fset *token.FileSet, packages []string) types.Importer {
	dependOnSource(t)
	list := exec.CommandContext(t.Context(), "go", append([]string{"list", "-export", "-f", "{{.ImportPath}} {{.Export}}"}, packages...)...)
	list.Stderr = t.Output()
	out, err := list.Output()
	require.NoError(t, err)
	exports := map[string]string{}
	for line := range strings.Lines(string(out)) {
		pkg, file, _ := strings.Cut(strings.TrimSpace(line), " ")
		exports[pkg] = file
	}
	return importer.ForCompiler(fset, "gc", func(pkg string) (io.ReadCloser, error) { return os.Open(exports[pkg]) })
}

// dependOnSource lists the product's folders. The cache of go test sees that, and
// not what a child process reads, so it would keep a pass after the code changed.
func dependOnSource(t *testing.T) {
	for _, dir := range []string{"assert", "cmd", "discover", "evaltest", "internal", "judge", "schema"} {
		require.NoError(t, filepath.WalkDir(filepath.Join(root, dir), func(_ string, _ fs.DirEntry, err error) error { return err }))
	}
}
