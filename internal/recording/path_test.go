package recording

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestFileNamesAreSafeAndDistinctEverywhere(t *testing.T) {
	seen := map[string]bool{}
	for _, eval := range []string{"evals/con.md", "evals/con.eval.yaml", "evals/表.md"} {
		for _, key := range []string{"", "Refund", "refund", `a/b\c:d*?"<>|.`, "../..", "退款", "返品", strings.Repeat("long ", 99)} {
			path := Path(filepath.FromSlash(eval), key)
			assert.Regexp(t, `^evals/\.recordings/[a-z0-9-]{1,56}-[0-9a-f]{10}\.json$`, filepath.ToSlash(path))
			assert.False(t, seen[path], path)
			seen[path] = true
		}
	}
}
