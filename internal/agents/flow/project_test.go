package flow

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evals/evals/discover"
	"github.com/evals/evals/internal/testutil/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

type files = map[string]string

func write(t testing.TB, trees ...files) string {
	t.Helper()
	root := t.TempDir()
	for _, tree := range trees {
		for name, text := range tree {
			path := filepath.Join(root, name)
			require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
			require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
		}
	}
	return root
}

// project has the agents writer, editor and fixer, whose prompts begin with their names.
func project(t testing.TB, more files) *Project {
	t.Helper()
	root := write(t, files{"agents/writer/agent.md": "writer", "agents/editor/agent.md": "editor", "agents/fixer/agent.md": "fixer"}, more)
	return Find(filepath.Join(root, "evals", "a.md"), root)
}

func lines(problems []discover.Problem) (all []string) {
	for _, p := range problems {
		all = append(all, p.String())
	}
	return all
}

func TestFind(t *testing.T) {
	root := write(t, files{"a/agents/x/agent.md": "x", "b/flows/f.md": "1. [[x]]", "c/evals/e.md": "", "d/flows/notes.md": "1. [[My Notes]]",
		"d/agents/helper.md": "x"})
	for file, want := range map[string]string{"a/evals/e.md": "a", "a/evals/deep/e.md": "a", "b/checks/e.md": "b", "c/evals/e.md": "", "a/sub/evals/e.md": ""} {
		p := Find(filepath.Join(root, file), root)
		if want == "" {
			assert.Nil(t, p, file)
		} else if assert.NotNil(t, p, file) {
			assert.Equal(t, filepath.Join(root, want), p.Dir)
		}
	}
	assert.Nil(t, Find(filepath.Join(root, "a/evals/e.md"), filepath.Join(root, "a/evals")), "outside the repository")

	for dir, want := range map[string]bool{"a": true, "b": true, "c": false, "d": false} {
		assert.Equal(t, want, At(filepath.Join(root, dir), root) != nil, dir)
	}
}

func TestNames(t *testing.T) {
	p := project(t, files{"agents/flat.md": "flat", "agents/README.md": "", "agents/openai.yaml": "", "flows/publish.md": "1. [[flat]]"})
	assert.Equal(t, "; the choices are editor, fixer, flat, writer, bot", p.Hint("translator", false, []string{"bot"}))
	assert.Equal(t, "; the choices are publish", p.Hint("translator", true, nil))
	assert.Contains(t, p.Hint("writer", true, nil), "mixed up")
	for _, name := range []string{"flat", "Writer"} {
		_, err := p.Agent(name)
		assert.NoError(t, err, name)
	}
	for _, name := range []string{"publish", "../agents/writer", ""} {
		_, err := p.Agent(name)
		assert.ErrorIs(t, err, ErrNotFound, name)
	}
	_, err := p.Flow("writer", nil)
	assert.ErrorIs(t, err, ErrNotFound)
}

func TestSubjectOfAFlow(t *testing.T) {
	p := project(t, files{
		"AGENTS.md":              "Prices are in workspace/storage/prices.csv. Never open ../../evals/a.md or workspace/runs/1.log.",
		"agents/writer/agent.md": "---\nmodel: max\ntools: [write, [[lookup]]]\n---\nwriter",
		"agents/editor/agent.md": "---\nskills: tone\n---\neditor",
		"flows/publish.md":       "1. [[writer]]\n  verify: file: workspace/state/draft.md\n2. [[editor]]\n  model: fast\n  verify: judge: is short\n3. [[bot]]",

		"skills/tone/SKILL.md": "---\ndescription: Use when: writing\n---\nBe plain.", "skills/tone/words.txt": "", "skills/tone/evals/evals.json": "",
		"skills/flat.md": "Flat.", "agents/editor/skills/tone/SKILL.md": "Be blunt.",
		"tools/lookup/tool.md": "", "tools/lookup/run.sh": "", "tools/other.md": "",
		"knowledge/gauges.md": "", "knowledge/.env.local": "", "knowledge/evals/e.md": "", "state/seen.txt": "", "state/draft.md": "old",
		"storage/prices.csv": "", "storage/old.pdf": "", "agents/writer/outputs/draft.md": "old", "agents/writer/notes.md": "", "agents/writer/.env": "",
		"evals/a.md": "", "runs/1.log": "", ".env": "",
	})
	s, err := p.Flow("publish", []string{"bot"})
	require.NoError(t, err)
	assert.Equal(t, []string{"agents/editor/agent.md", "agents/writer/agent.md", "agents/writer/notes.md", "knowledge/gauges.md",
		"state/seen.txt", "storage/prices.csv", "tools/lookup/run.sh", "tools/lookup/tool.md"}, s.Stage)
	assert.Equal(t, []string{"AGENTS.md", "agents/editor/agent.md", "agents/editor/skills/tone/SKILL.md", "agents/writer/agent.md",
		"flows/publish.md", "skills/flat.md", "skills/tone/SKILL.md", "skills/tone/words.txt", "tools/lookup/tool.md"}, s.Sources)
	assert.Equal(t, []Skill{
		{"tone", "", "Be blunt.", p.abs("agents/editor/skills/tone")},
		{"flat", "", "Flat.", p.abs("skills/flat.md")},
		{"tone-writer", "Use when: writing", "Be plain.", p.abs("skills/tone")},
	}, s.Skills)
	assert.Equal(t, []string{"fast", "max"}, s.Models)
	assert.Equal(t, "agents", s.StartDir)
	assert.True(t, s.Judged)
}

func TestStagingFollowsOnlySafeLinks(t *testing.T) {
	p := project(t, files{"docs/guide.md": "", "evals/a.md": "", ".env": "", "knowledge/own.md": ""})
	for link, target := range map[string]string{
		"docs": "../docs", "loop": ".", "suite.md": "../evals/a.md", "keys.txt": "../.env", "broken": "nowhere",
		"outside": write(t, files{"private.txt": ""}),
	} {
		if err := os.Symlink(target, p.abs("knowledge/"+link)); err != nil {
			t.Skip("symbolic links are not available:", err)
		}
	}
	s, err := p.Agent("writer")
	require.NoError(t, err)
	assert.Equal(t, []string{"agents/writer/agent.md", "knowledge/docs/guide.md", "knowledge/own.md"}, s.Stage)
}

func TestAccountLevel(t *testing.T) {
	root := write(t, files{"AGENTS.md": "Account.", "library/tools/crm.md": "", "workspaces/w/AGENTS.md": "---\nowner: x\n---\nShared.",
		"workspaces/w/agents/writer/agent.md": "---\ntools: crm\n---\nOwn."})
	s, err := Find(filepath.Join(root, "workspaces/w/evals/a.md"), root).Agent("writer")
	require.NoError(t, err)
	assert.Regexp(t, `^Account\.\n\nShared\.\n\nOwn\.\n\nYour working folder is agents/writer/`, s.agents["writer"].instructions)
	assert.Equal(t, []string{"../../AGENTS.md", "../../library/tools/crm.md", "AGENTS.md", "agents/writer/agent.md"}, s.Sources)
	assert.Equal(t, []string{"agents/writer/agent.md"}, s.Stage)
}
