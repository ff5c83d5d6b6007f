package gosource

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evals/evals/internal/testutil/testenv"
)

func testsOf(t *testing.T, files testenv.Files) *Package {
	t.Helper()
	p, err := Tests(testenv.Dir(t, files))
	require.NoError(t, err)
	return p
}

func TestTestsFindsTheFunctionsOfTestFiles(t *testing.T) {
	p := testsOf(t, testenv.Files{
		"a.go":          "package a; func TestInSource() {}",
		"a_test.go":     "package a; func TestA() {}; func (s) TestMethod() {}",
		"b_test.go":     "//go:build live\n\npackage a_test; func TestA() {}; func TestB() {}",
		"_c_test.go":    "package a; func TestHidden() {}",
		"sub/d_test.go": "package sub; func TestBelow() {}",
	})
	for test, want := range map[string]bool{
		"TestA": true, "TestB": true, "TestInSource": false, "TestMethod": false, "TestHidden": false, "TestBelow": false,
	} {
		assert.Equal(t, want, p.Declares(test), test)
	}
}

func TestAFileThatDoesNotParseIsAnError(t *testing.T) {
	_, err := Tests(testenv.Dir(t, testenv.Files{"a_test.go": "package a\nfunc TestA( {"}))
	assert.ErrorContains(t, err, "a_test.go:2:")
}

func TestSpells(t *testing.T) {
	p := testsOf(t, testenv.Files{"a_test.go": "package a // comment\nvar _ = []string{`a refund`, \"x/y\", \"bell\\a\", \"no #12\"}"})
	for subtest, want := range map[string]bool{
		"a_refund": true, "a_refund#01": true, "y": true, `bell\a`: true, "no_#12": true,
		"a_refund#1": false, "a_refund#xy": false, "refund": false, "comment": false,
	} {
		assert.Equal(t, want, p.Spells(subtest), subtest)
	}
}

func TestRecorders(t *testing.T) {
	const header = `package a; import "` + library + `/evaltest"; `
	const that = `package a; import ("` + library + `/assert"; "` + library + `/judge"); `
	for name, c := range map[string]struct{ src, want string }{
		"direct":        {header + "func TestB() { evaltest.Context(t) }; func TestA() { evaltest.RunCases[int](t) }", "TestA TestB"},
		"others":        {header + "func TestA() { evaltest.Run(t); t.Context(); Context() }", ""},
		"not tests":     {header + "func TestMain() { evaltest.Context(t) }; func Testify() { evaltest.Context(t) }", ""},
		"renamed":       {`package a; import e "` + library + `/evaltest"; func TestA() { e.Context(t) }`, "TestA"},
		"dot import":    {`package a; import . "` + library + `/evaltest"; func TestA() { Context(t) }; func TestB() { t.Context() }`, "TestA"},
		"other module":  {`package a; import "example.com/evaltest"; func TestA() { evaltest.Context(t) }`, "TestA"},
		"helpers":       {header + "func TestA() { f() }; func f() { g() }; func g() { f(); evaltest.Context(t) }; func TestB() {}", "TestA"},
		"variable":      {header + "var ctx = evaltest.Context; func TestA() { ctx(t) }", "TestA"},
		"suite":         {header + "func (*S[T]) TestX() { evaltest.Context(t) }; func TestA() { suite.Run(t, new(S[int])) }", "TestA"},
		"set in init":   {header + "func init() { run = evaltest.Context }; func TestA() { run(t) }; func TestB() {}", "TestA"},
		"set in helper": {header + "var run F; func setup() { run = evaltest.Context }; func TestA() { run(t) }; func TestB() {}", "TestA"},
		"local names":   {header + "func TestA() { ctx := evaltest.Context(t); err = f(ctx) }; func TestB() { g(ctx, err) }", "TestA"},
		"benchmark":     {header + "func BenchmarkA() { evaltest.Context(b) }; func FuzzA() { evaltest.Context(t) }", "BenchmarkA FuzzA"},
		"judged":        {that + "var polite = judge.Criteria(s); func TestA() { assert.That(t, out, polite) }; func TestB() { f(polite) }", "TestA"},
		"free":          {that + "func TestA() { assert.That(t, out, assert.Contains(s)) }", ""},
		"own matcher":   {that + "func (M) Match() {}; func TestA() { assert.That(t, out, M{}) }; func TestB() { assert.That(t, out, assert.Func(s, f)) }", "TestA TestB"},
		"local in main": {header + "func TestMain() { err := f(evaltest.Context) }; func TestA() { g(err) }", ""},
	} {
		assert.Equal(t, c.want, strings.Join(testsOf(t, testenv.Files{"a_test.go": c.src}).Recorders(), " "), name)
	}
}

func TestRecordersLookThroughEveryFileOfThePackage(t *testing.T) {
	assert.Equal(t, []string{"TestA"}, testsOf(t, testenv.Files{
		"a_test.go": "package a_test; func TestA() { a.Helper(t) }",
		"helper.go": `package a; import "` + library + `/evaltest"; func Helper() { evaltest.Context(t) }`,
	}).Recorders())
}

func TestRecordersLookIntoTheModulesHelpers(t *testing.T) {
	assert.Equal(t, []string{"TestA"}, testsOf(t, testenv.Files{
		"go.mod":          "module m",
		"a_test.go":       `package a; import ("m/outer"; "m/plain"); func TestA() { outer.Ask(t) }; func TestB() { plain.F(t) }`,
		"outer/a.go":      `package outer; import "m/inner"`,
		"inner/a.go":      `package inner; import "` + library + `/evaltest"`,
		"plain/a.go":      "package plain",
		"plain/a_test.go": `package plain; import "` + library + `/evaltest"`,
	}).Recorders())
}
