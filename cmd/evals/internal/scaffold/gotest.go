package scaffold

import (
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"strings"

	"github.com/evals/evals/internal/sys/repo"
	"github.com/evals/evals/internal/text/textfile"
)

const module = "github.com/evals/evals"

type goTest struct {
	Package, Test string
	// OwnAgent is set where the subject is the host's own code.
	OwnAgent bool
}

// writeGoTest adds a test, if the folder is in a Go module and has none that runs evals.
func (r *Result) writeGoTest(ownAgent bool) error {
	root, inModule := repo.Above(r.dir, "go.mod")
	if !inModule || !repo.Contains(repo.Root(r.dir), root) {
		return nil
	}
	goMod, err := textfile.Read(filepath.Join(root, "go.mod"))
	if err != nil {
		return err
	}
	test := goTest{Package: "evals_test", Test: "TestEvals", OwnAgent: ownAgent}
	file := filepath.Join(r.dir, "evals_test.go")
	entries, err := os.ReadDir(r.dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if test.learnFrom(filepath.Join(r.dir, entry.Name())) {
			file = filepath.Join(r.dir, entry.Name())
		}
	}
	created, err := r.create(file, render("evals_test.go", test))
	if !strings.Contains(goMod, module) {
		r.Next = append(r.Next, "go mod edit -require "+module+"@v0.0.0 -replace "+module+"=PATH/TO/YOUR/CLONE")
	}
	if created || len(r.Next) > 0 {
		r.Next = append(r.Next, "go mod tidy")
	}
	r.Next = append(r.Next, "go test -v .")
	return err
}

// learnFrom fits the test to another Go file of its folder, and reports whether
// that one runs evals already.
func (g *goTest) learnFrom(file string) bool {
	if name := filepath.Base(file); !strings.HasSuffix(name, ".go") || strings.IndexAny(name, "._") == 0 {
		return false
	}
	text, _ := textfile.Read(file) // one that cannot be read has no package clause
	parsed, err := parser.ParseFile(token.NewFileSet(), file, text, parser.PackageClauseOnly)
	if err != nil || strings.Contains(text, "//go:build ignore") {
		return false
	}
	g.Package = strings.TrimSuffix(parsed.Name.Name, "_test") + "_test"
	if strings.Contains(text, "func TestEvals(") {
		g.Test = "TestEvalFiles"
	}
	return strings.HasSuffix(file, "_test.go") && strings.Contains(text, `"`+module+`/evaltest"`)
}
