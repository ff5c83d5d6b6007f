package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

const staleMessage = "could not evaluate: the recording is stale: "

func TestOneEditIsReportedOnce(t *testing.T) {
	const cases = 12
	s := newShop(t)
	eval := "---\nname: shop\nagent: writer\n---\n"
	for i := range cases {
		eval += fmt.Sprintf("## case %d\ntask: Task %d.\nexpect:\n  - contains: RG-40\n", i, i)
	}
	s.write("evals/shop.md", eval)
	s.exits(0, "run", "evals", "--live", "--record")
	s.write("agents/writer.md", rightPrice)
	t.Setenv("EVALS_RESULTS", t.TempDir())

	for _, tt := range []struct {
		args   []string
		status int
		cause  string
	}{
		{[]string{"run", "evals"}, 1, "\nstale, 12 cases: "},
		{[]string{"report", "evals"}, 0, "\n    stale, 12 cases: "},
		{[]string{"report", "evals", "--format", "markdown"}, 0, "### Stale recordings\n\n- 12 cases: `"},
	} {
		output := s.exits(tt.status, tt.args...)
		assert.Equal(t, 1, strings.Count(output, tt.cause), output)
		assert.Equal(t, 1, strings.Count(output, staleMessage), output)
		assert.Contains(t, output, "12 errors")
		assert.Equal(t, cases, strings.Count(s.exits(tt.status, append(tt.args, "-v")...), staleMessage), tt.args)
	}
}

func TestStaleCausesOfAReportThatHasThemOnlyInWords(t *testing.T) {
	s := newShop(t)
	stale := func(id, change string) string {
		return fmt.Sprintf(`{"id": %q, "outcome": "error", "cause": "stale", "summary": %q}`, id, staleMessage+change)
	}
	s.write("report.json", fmt.Sprintf(`{"version": 1, "dir": "evals", "cases": [%s, %s, %s]}`,
		stale("a", "SKILL.md changed"), stale("b", "the task changed"), stale("c", "SKILL.md changed")))
	output := s.exits(0, "report", "report.json")
	assert.Contains(t, output, "    stale, 2 cases: SKILL.md changed\n    stale, 1 case: the task changed\n")
	assert.Equal(t, 2, strings.Count(output, staleMessage))
}
