package load

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestNoReaderPutsASecretFileInACase(t *testing.T) {
	const evals, named, linked = "pdf/evals/", "named like a secret", "a link leads from"
	for name, test := range map[string]struct {
		files fileTree
		want  string
	}{
		"a prompt file":        {fileTree{evals + "evals.json": `[{"prompt_file": "../../.env"}]`}, named},
		"a linked prompt file": {fileTree{evals + "evals.json": `[{"prompt_file": "p.txt"}]`, evals + "p.txt": "-> ../../.env"}, linked},
		"a linked task":        {fileTree{evals + "a/eval.json": `{"expectations": ["It is done"]}`, evals + "a/task.md": "-> ../../../.env"}, linked},
		"a linked dataset": {fileTree{
			evals + "a.eval.yaml": "cases: [{name: a, task: '{{x}}', dataset: d.csv, expect: [valid-json]}]", evals + "d.csv": "-> ../../.env",
		}, linked},
	} {
		t.Run(name, func(t *testing.T) {
			files := fileTree{"pdf/SKILL.md": plainSkill, ".env": "x\nhunter2\n"}
			maps.Copy(files, test.files)
			c := files.load(t, ".")
			assert.Contains(t, strings.Join(problemLines(c), "\n"), test.want)
			for _, suite := range c.Suites {
				assert.NotContains(t, fmt.Sprint(suite.Cases), "hunter2")
			}
		})
	}
}

func TestASkillAboutSecretsMayUseItsOwnFiles(t *testing.T) {
	c := fileTree{
		"secrets/SKILL.md":         plainSkill,
		"secrets/evals/evals.json": `[{"prompt_file": "p.txt", "expectations": ["It is done"]}]`,
		"secrets/evals/p.txt":      "Rotate the key",
	}.load(t, ".")
	require.Empty(t, problemLines(c))
	assert.Equal(t, "Rotate the key", c.Suites[0].Cases[0].Prompt)
}
