package load

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/testutil/testenv"
)

func TestADenseFileIsRefused(t *testing.T) {
	testenv.Slow(t)
	const marks, items = "limit of 3000000 commas", "limit of 200000 items"
	tests := []struct {
		file, start, each, end string
		count                  int
		want                   string
	}{
		{"a.md", "## a\ntask: b\n", "\n", "", 1_000_000, "limit of 1000000 lines"},
		{"a.md", "## a\ntask: b\nexpect:\n- any: [", "a,", "a]", 3_000_000, marks},
		{"a.md", "## a\ntask: b\n", "##\ta\n", "", node.MaxItems, "limit of 200000 cases"},
		{"a.eval.yaml", "cases: [", "a,", "a]", 3_000_000, marks},
		{"a.eval.yaml", "cases:\n", "- - a\n", "", 1_500_000, marks},
		{"a.eval.yaml", "cases: [", "a,", "a]", node.MaxItems, items},
		{"evals.json", `{"evals": [`, "1,", "1]}", 3_000_000, marks},
		{"evals.json", `{"evals": [`, "1,", "1]}", node.MaxItems, items},
		{"evals.jsonl", "", "{}\n", "{}", 3_000_000, marks},
		{"evals.jsonl", "", "{}\n", "{}", node.MaxItems, items},
	}
	for _, tt := range tests {
		t.Run(tt.file+" "+tt.want, func(t *testing.T) {
			c := fileTree{"evals/" + tt.file: tt.start + strings.Repeat(tt.each, tt.count) + tt.end}.load(t, ".")
			require.Len(t, c.Suites, 1)
			assert.Zero(t, len(c.Suites[0].Cases))
			assert.Contains(t, strings.Join(problemLines(c), "\n"), tt.want)
		})
	}
}
