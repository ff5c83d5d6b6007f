package gosource

import (
	"go/format"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evals/evals/internal/testutil/testenv"
)

func digestsOf(t *testing.T, files testenv.Files, dir string) map[string]string {
	t.Helper()
	digests, err := Digests(filepath.Join(testenv.Dir(t, files), dir))
	require.NoError(t, err)
	return digests
}

func namesOf(t *testing.T, files testenv.Files, dir string) []string {
	t.Helper()
	return slices.Sorted(maps.Keys(digestsOf(t, files, dir)))
}

func digestOf(t *testing.T, src string) string {
	t.Helper()
	return digestsOf(t, testenv.Files{"a.go": src}, ".")["a.go"]
}

func TestCommentsAndFormattingDoNotCount(t *testing.T) {
	for name, pair := range map[string][2]string{
		"comments":    {"var a = 1", "// a is one.\nvar a /* here */ = 1 //nolint:all // and here"},
		"line ends":   {"var a = `x\ny`\n", "var a = `x\r\ny`\r\n\r\n"},
		"line breaks": {"func f() { g(a, b); _ = []int{1} }", "func f() {\n\tg(\n\t\ta,\n\t\tb,\n\t)\n\t_ = []int{\n1,\n}\n}\n"},
		"imports":     {"import \"os\"\nimport x \"io\"\nvar a int", "import (\n\tx \"io\"\n\n\t\"os\"\n)\nvar a int"},
		"numbers":     {"var a, b, c = 0XFF, 1E3, 007i", "var a, b, c = 0xFF, 1e3, 7i"},
	} {
		assert.Equal(t, digestOf(t, "package a\n"+pair[0]), digestOf(t, "\ufeffpackage a\n"+pair[1]), name)
	}
}

func TestGofmtChangesNoDigest(t *testing.T) {
	const src = "//go:build a&&(b)\n\npackage a\nimport(\"os\";\"io\";\"io\")\ntype T struct{a int;b int}\n" +
		"func f(a,b int)(int,error){switch a{case 1:b++;default:};for i:=range 0B11{b+=i*00i};return a,nil;}"
	formatted, err := format.Source([]byte(src))
	require.NoError(t, err)
	assert.Equal(t, digestOf(t, src), digestOf(t, string(formatted)))
}

func TestCodeCounts(t *testing.T) {
	for name, pair := range map[string][2]string{
		"operator":          {"var a = b + c", "var a = b - c"},
		"space in a string": {`var a = "b c"`, `var a = "b  c"`},
		"case in a string":  {`var a = "b"`, `var a = "B"`},
		"comment in string": {"var a = `// b`", "var a = `// c`"},
		"end of statement":  {"func f() { return\ng() }", "func f() { return g() }"},
		"import name":       {`import a "io"; import b "os"`, `import b "io"; import a "os"`},
		"after the imports": {`import "io"; var a int`, `import "io"; var b int`},
		"imaginary zero":    {"var a = 0i", "var a = i"},
		"embedded file":     {"//go:embed x\nvar a string", "//go:embed y\nvar a string"},
	} {
		assert.NotEqual(t, digestOf(t, "package a\n"+pair[0]), digestOf(t, "package a\n"+pair[1]), name)
	}
	assert.NotEqual(t, digestOf(t, "//go:build a\n\npackage a"), digestOf(t, "//go:build !a\n\npackage a"))
	assert.NotEqual(t, digestOf(t, "//go:debug panicnil=1\npackage a"), digestOf(t, "package a"))
}

// Recordings store digests, so a change here makes all of them stale.
func TestDigestsAreStable(t *testing.T) {
	assert.Equal(t, "fc6ec4297d9bd9cf", digestOf(t, "package a\n\nimport \"io\"\n\nfunc f() error { return io.EOF }\n"))
}

func TestDigestsFollowImportsWithinTheModule(t *testing.T) {
	files := testenv.Files{
		"go.mod":           "// A comment.\r\nmodule \"example.com/m\" // another\r\n",
		"root.go":          `package m; import "example.com/m/deep"`,
		"root_test.go":     `package m; import "example.com/m/other"`,
		"deep/deep.go":     `package deep; const Prompt = "a"`,
		"deep/_skipped.go": "",
		"other/other.go":   "package other",
		"nested/go.mod":    "module example.com/m/nested",
		"nested/nested.go": "package nested",
		"app/app.go":       `package app; import ("fmt"; "example.com/m/nested"; "example.com/m/absent"; "example.com/mother")`,
		"app/app_test.go":  `package app_test; import ("example.com/m"; "example.com/m/app")`,
		"app/template.go":  "//go:build ignore\n\n{{.NotGo}}",
	}
	require.Equal(t, []string{"../deep/deep.go", "../root.go", "app.go", "app_test.go", "template.go"}, namesOf(t, files, "app"))

	want := digestsOf(t, files, "app")
	files["deep/deep.go"] = `package deep; const Prompt = "b"`
	got := digestsOf(t, files, "app")
	for name := range want {
		assert.Equal(t, name == "../deep/deep.go", want[name] != got[name], name)
	}
}

func TestTheLibraryIsNotPartOfItsExamples(t *testing.T) {
	assert.Equal(t, []string{"../b/b.go", "a.go"}, namesOf(t, testenv.Files{
		"go.mod":          "module " + library,
		"evaltest/e.go":   "package evaltest",
		"examples/a/a.go": `package a; import ("` + library + `/evaltest"; "` + library + `/examples/b")`,
		"examples/b/b.go": "package b",
	}, "examples/a"))
}

func TestEmbeddedFilesCount(t *testing.T) {
	files := testenv.Files{
		"x y.txt": "", "d/a.txt": "", "d/_b.txt": "", "d/sub/c.txt": "", "d/.recordings/r.json": "", "d/mod/go.mod": "",
	}
	for patterns, want := range map[string][]string{
		`"x y.txt" absent`: {"x y.txt"},
		"`d`":              {"d/a.txt", "d/sub/c.txt"},
		"all:d":            {"d/_b.txt", "d/a.txt", "d/sub/c.txt"},
		"d/*":              {"d/_b.txt", "d/a.txt", "d/sub/c.txt"},
		"d/*/*.json":       nil, // a recording would make itself stale
	} {
		files["a.go"] = "package a\n//go:embed " + patterns + "\nvar f embed.FS"
		assert.Equal(t, append([]string{"a.go"}, want...), namesOf(t, files, "."), patterns)
	}

	embedding := func(src string) string {
		return digestsOf(t, testenv.Files{"a.go": "package a\n//go:embed b.go\nvar b string", "b.go": src}, ".")["b.go"]
	}
	assert.Equal(t, embedding("package a\n"), embedding("package a\r\n"))
	assert.NotEqual(t, embedding("package a\n"), embedding("package a // part of the text\n"))
}

func TestDigestsAreReadOnceAndCopied(t *testing.T) {
	dir := testenv.Dir(t, testenv.Files{"a.go": "package a"})
	first, err := Digests(dir)
	require.NoError(t, err)
	want := maps.Clone(first)
	clear(first)
	testenv.Write(t, dir, testenv.Files{"a.go": "package b"})
	second, err := Digests(dir)
	require.NoError(t, err)
	assert.Equal(t, want, second)

	_, err = Digests(filepath.Join(dir, "absent"))
	assert.ErrorIs(t, err, fs.ErrNotExist)
}
