package assertion_test

import (
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/load/promptfoo/assertion"
	"github.com/evals/evals/internal/load/promptfoo/code"
	"github.com/evals/evals/internal/load/promptfoo/opener"
	"github.com/evals/evals/internal/load/source"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/testutil/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const config = "promptfooconfig.yaml"

func readerIn(t testing.TB, dir string) *assertion.Reader {
	t.Helper()
	dir, err := filepath.Abs(dir)
	require.NoError(t, err)
	return assertion.NewReader(opener.New(&source.File{Catalog: source.Tree{Catalog: &spec.Catalog{Root: dir, Dir: dir}}, Path: config}))
}

func parse(t testing.TB, text string) node.Value {
	t.Helper()
	root, errs := node.ParseYAML(text)
	require.Empty(t, errs)
	return node.Value{Node: root}
}

// fill reads a test, whose transform stands for its provider's.
func fill(r *assertion.Reader, test node.Value) (c spec.Case) {
	field := func(key string) assertion.Written {
		return assertion.Written{Path: config, Value: code.Field(test, key)}
	}
	filled := assertion.Test{Threshold: field("threshold"), Options: field("options"), Transform: field("transform")}
	filled.Scope.Vars, filled.Context.Vars = field("vars").Value, field("vars").Value
	for item := range field("assert").Items() {
		filled.Asserts = append(filled.Asserts, assertion.Written{Path: config, Value: item})
	}
	r.Fill(&c, filled)
	return c
}

func read(t *testing.T, test string) spec.Case {
	t.Helper()
	return fill(readerIn(t, "testdata"), parse(t, test))
}

// grade returns whether all of c's checks pass, and what the last one found.
func grade(ctx context.Context, t *testing.T, c spec.Case, out assert.Output) (pass bool, found string, err error) {
	t.Helper()
	require.Empty(t, c.Problems)
	require.NotEmpty(t, c.Checks)
	if slices.ContainsFunc(c.Checks, func(check spec.Check) bool { return check.NeedsShell }) {
		for _, program := range []string{"node", "python3"} {
			if _, err := exec.LookPath(program); err != nil {
				t.Skip(err)
			}
		}
	}
	pass = true
	for _, check := range c.Checks {
		got := assert.Grade(ctx, assert.Check{Matcher: check.Matcher, Output: out})[0]
		pass, found, err = pass && got.Pass, got.Found, errors.Join(err, got.Err)
	}
	return pass, found, err
}
