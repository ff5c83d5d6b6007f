package flow

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/evals/evals/internal/testutil/testenv"
)

// An agent file is either usable or has an error, and each problem is on one of its lines.
func FuzzAgentFile(f *testing.F) {
	f.Add("---\nname: a\ndescription: Use: always\nmodel: fast\ntools: Read, Bash(git add:*), [[notes]]\nskills: [[pdf]]\n---\nBe brief.")
	f.Add("\ufeff---\r\ngovernance:\r\n  disallowedTools: [Write]\r\n  permissionMode: plan\r\neffort: {a: b}\r\n---\r\n")
	f.Add("---\nx: &x [Read]\ntools: [*x, *x]\n---\nGo.")
	f.Add("---\ntools: &x [*x]\n---\nGo.")
	f.Add("---\ngovernance: &g {<<: *g}\n---\nGo.")
	p := project(f, files{"tools/notes/tool.md": "Notes.", "skills/pdf/SKILL.md": "---\ndescription: PDFs\n---\nRead them."})
	f.Fuzz(func(t *testing.T, text string) {
		testenv.Write(t, p.Dir, testenv.Files{"agents/a/agent.md": text})
		a := p.readAgent("a", "agents/a/agent.md")
		for _, problem := range a.problems {
			assert.Positive(t, problem.Line, problem.Message)
			assert.LessOrEqual(t, problem.Line, 1+strings.Count(text, "\n")+strings.Count(text, "\r"), problem.Message)
		}
		if _, err := p.Agent("a"); err == nil {
			assert.Empty(t, errorsIn(a.problems))
			assert.Contains(t, a.instructions, strings.TrimSpace(a.body))
			assert.NotEmpty(t, strings.TrimSpace(a.body))
		}
	})
}
