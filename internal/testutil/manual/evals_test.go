package manual

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/discover"
	"github.com/evals/evals/internal/project"
	"github.com/evals/evals/internal/testutil/testenv"
)

// evalFiles says where an unmarked block is written.
var evalFiles = map[string]string{
	"markdown": "evals/snippet.md",
	"yaml":     "evals/snippet.eval.yaml",
	"json":     "skills/pdf/evals/evals.json",
	"jsonl":    "skills/pdf/evals/cases.jsonl",
}

var (
	onlyChecks  = regexp.MustCompile(`^\s*(- |expect:)`)
	customCheck = regexp.MustCompile(`\bx-[a-z-]+`)
)

func TestEvalSnippets(t *testing.T) {
	for _, p := range readManual(t) {
		shown := testenv.Read(t, "testdata/project")
		for _, b := range p.blocks {
			if b.file() != "" {
				shown[b.file()] = b.text
			}
		}
		for _, b := range p.blocks {
			if evalFiles[b.language] != "" && b.mark != "fragment" {
				t.Run(b.String(), func(t *testing.T) { load(t, b, maps.Clone(shown)) })
			}
		}
	}
}

// load opens a project of files and b, which must have no error.
func load(t *testing.T, b block, files testenv.Files) {
	name, text := cmp.Or(b.file(), evalFiles[b.language]), b.text
	switch {
	case b.mark == "settings":
		name = ".evals/config.yml"
	case b.mark == "" && onlyChecks.MatchString(text):
		text = inCase(b)
	}
	files[name] = text

	matchers := map[string]func(string) (assert.Matcher, error){}
	for _, check := range customCheck.FindAllString(text, -1) {
		matchers[check] = func(value string) (assert.Matcher, error) { return assert.RougeL(value).AtLeast(0.5), nil }
	}
	p, err := project.Open(testenv.Dir(t, files), project.Options{Matchers: matchers})
	require.NoError(t, err)
	require.NoError(t, p.ConfigErr)
	for _, problem := range p.Catalog.AllProblems() {
		if problem.Severity == discover.Error {
			t.Errorf("%s:%d: %s", problem.Path, problem.Line, problem.Message)
		}
	}
	if b.mark == "" {
		hasCases := func(s *discover.Suite) bool { return path.Clean(s.Path) == name && len(s.Cases) > 0 }
		require.True(t, slices.ContainsFunc(p.Catalog.Suites, hasCases), "it gives no case; if it is no eval, mark it")
	}
}

// inCase puts a list of checks in a case.
func inCase(b block) string {
	checks := b.text
	if !strings.HasPrefix(checks, "expect:") {
		checks = "expect:\n" + checks
	}
	if b.language == "markdown" {
		return "## a case\ntask: Do it.\n" + checks
	}
	return fmt.Sprintf("cases:\n  - task: Do it.\n    %s", strings.ReplaceAll(checks, "\n", "\n    "))
}
