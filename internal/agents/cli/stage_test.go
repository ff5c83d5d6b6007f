//go:build unix

package cli_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evals/evals/evaltest/agent"
)

// answered runs a task on a fake that gives a plain answer.
func answered(t *testing.T, s subject, task agent.Task, opts ...agent.Option) *fake {
	t.Helper()
	f := newFake(t, s, s.play("trigger_miss"))
	_, err := f.agent(opts...).Run(live(t), task)
	require.NoError(t, err)
	return f
}

func TestEnvironment(t *testing.T) {
	forEach(t, func(t *testing.T, s subject) {
		for name, value := range map[string]string{
			"HTTPS_PROXY": "http://127.0.0.1:2", "PASSED": "yes", "UNRELATED": "no",
			s.keyVar: "own-key", s.urlVar: "http://127.0.0.1:3", "ANTHROPIC_AUTH_TOKEN": "own-token", "OPENAI_API_KEY": "own-other-key",
		} {
			t.Setenv(name, value)
		}
		f := answered(t, s, agent.Task{}, agent.PassEnv("PASSED", "HOME", s.keyVar))
		env := f.env(1)
		assert.Subset(t, env, map[string]string{"HTTPS_PROXY": "http://127.0.0.1:2", "PASSED": "yes", s.keyVar: dummyKey, s.urlVar: "http://127.0.0.1:1"})
		assert.NotContains(t, env, "UNRELATED")
		assert.NotContains(t, f.saw(1)["env"], "=own-", "Endpoint replaces every other key")
		for _, name := range []string{"HOME", "USERPROFILE", "TMPDIR"} {
			assert.Contains(t, env[name], "evals-"+s.name)
			assert.NoDirExists(t, env[name])
		}
		for name, text := range f.saw(1) {
			assert.True(t, name == "env" || !strings.Contains(text, dummyKey), "the key is in %s", name)
		}

		f = answered(t, s, agent.Task{}, agent.Endpoint("", ""))
		assert.Subset(t, f.env(1), map[string]string{s.keyVar: "own-key", s.urlVar: "http://127.0.0.1:3"})
		f = answered(t, s, agent.Task{}, agent.Endpoint("http://127.0.0.1:1", ""))
		assert.Equal(t, "none", f.env(1)[s.keyVar])
	})
}

func TestPromptGoesOnStdin(t *testing.T) {
	for prompt, want := range map[string]string{"": "(no message)", "\t\n": "(no message)", "--help": "--help", "/clear": " /clear", "a\n'b'": "a\n'b'"} {
		assert.Equal(t, want, answered(t, claude, agent.Task{Prompt: prompt}).saw(1)["stdin"])
	}
}

func TestSkillsAndInstructionsGoInTheScratchHome(t *testing.T) {
	places := map[string]struct{ skills, instructions string }{
		"claude": {"home/.claude/skills", "home/.claude/instructions.md"},
		"codex":  {"home/.agents/skills", "home/.codex/config.toml"},
		"gemini": {"home/.gemini/skills", "home/.gemini/GEMINI.md"},
	}
	forEach(t, func(t *testing.T, s subject) {
		task := greetTask(t, "app")
		task.Instructions, task.Follow = "Be <brief>.", "greet"
		saw := answered(t, s, task).saw(1)
		assert.Equal(t, "salve\n", saw[places[s.name].skills+"/greet/words.txt"])
		assert.Regexp(t, `Be <brief>\.(\n|\\n){2}Do this task by the skill \\?"greet`, saw[places[s.name].instructions])

		byHand := agent.Skill{Name: "byhand", Description: `Use: "now"`, Body: "Body."}
		saw = answered(t, s, agent.Task{Skills: []agent.Skill{byHand}}).saw(1)
		assert.Equal(t, skillText(`"byhand"`, `"Use: \"now\""`)+"Body.", saw[places[s.name].skills+"/byhand/SKILL.md"])
	})
}

func TestToolsFollowTheTask(t *testing.T) {
	const reads = `"activate_skill","read_file","read_many_files","list_directory","glob","grep_search"`
	for name, test := range map[string]struct {
		task                  agent.Task
		claude, codex, gemini string
	}{
		"trigger":   {agent.Task{TriggerOnly: true, Shell: true}, "Skill", `/workspace" = "read"`, `"activate_skill"`},
		"read only": {agent.Task{ReadOnly: true, Shell: true}, "Skill,Read,Glob,Grep", `/workspace" = "read"`, reads},
		"default":   {agent.Task{}, "Skill,Read,Glob,Grep,Write,Edit,NotebookEdit", `/workspace" = "write"`, reads + `,"write_file","replace"`},
		"shell": {agent.Task{Shell: true}, "Skill,Read,Glob,Grep,Write,Edit,NotebookEdit,Bash", `sandbox_mode = "workspace-write"`,
			reads + `,"write_file","replace","run_shell_command"`},
	} {
		t.Run(name, func(t *testing.T) {
			assert.Contains(t, answered(t, claude, test.task).saw(1)["args"], "--tools\n"+test.claude+"\n")
			config := answered(t, codex, test.task).saw(1)["home/.codex/config.toml"]
			assert.Contains(t, config, test.codex)
			assert.NotEqual(t, strings.Contains(config, "sandbox_mode"), strings.Contains(config, "default_permissions"), "a mode overrides a profile")
			assert.Contains(t, answered(t, gemini, test.task).saw(1)["home/.gemini/policies/evals.toml"], "toolName = ["+test.gemini+"]")
		})
	}
}

func TestModelAndArguments(t *testing.T) {
	task := agent.Task{Model: "of-the-run", Effort: "low"}
	assert.Contains(t, answered(t, claude, task, agent.MaxTurns(4), agent.Args("--extra")).saw(1)["args"],
		"--max-turns=4\n--model=of-the-run\n--effort=low\n--extra\n")
	assert.Contains(t, answered(t, codex, task, agent.Model("own")).saw(1)["home/.codex/config.toml"], "model = \"own\"\nmodel_reasoning_effort = \"low\"\n")
	saw := answered(t, gemini, agent.Task{}, agent.MaxTurns(4)).saw(1)
	assert.NotContains(t, saw["args"], "--model")
	assert.Contains(t, saw["home/.gemini/settings.json"], `"maxSessionTurns": 4}`)
}

func TestCodexIsToldToIgnoreTheProjectsSkills(t *testing.T) {
	w := newWorkspace(t, "app")
	write(t, w.root, map[string]string{".codex/skills/group/stray/SKILL.md": ""})
	config := answered(t, codex, agent.Task{Workspace: w}).saw(1)["home/.codex/config.toml"]
	assert.Contains(t, config, "/workspace/.codex/skills/group/stray/SKILL.md\"\nenabled = false\n")
}

func TestGeminiDoesNotSeeTheProjectsSetUp(t *testing.T) {
	task := greetTask(t, ".")
	root := task.Workspace.(workspace).root
	write(t, root, map[string]string{".gemini/settings.json": "own", ".gemini/kept": "own", ".agents/skills/stray/SKILL.md": "own"})
	want := contents(t, root)
	want[".gemini/settings.json"] = "new\n"
	task.FollowUps = []string{"More."}

	f := newFake(t, gemini, "mkdir .gemini; echo new > .gemini/settings.json; "+gemini.play("follow_up_1"), gemini.play("follow_up_2"))
	_, err := f.agent().Run(live(t), task)
	require.NoError(t, err)
	for run := 1; run <= 2; run++ {
		assert.Equal(t, []string{greet.Path + "/SKILL.md", greet.Path + "/words.txt"},
			slices.Sorted(maps.Keys(contents(t, filepath.Join(f.dir, strconv.Itoa(run), "dir")))))
	}
	assert.Equal(t, want, contents(t, root), "all is back, and the agent's own file wins")
	beside, err := os.ReadDir(filepath.Dir(root))
	require.NoError(t, err)
	assert.Len(t, beside, 1)
}

func TestGeminiMovesNothingThroughALink(t *testing.T) {
	outside, w := newWorkspace(t, "."), newWorkspace(t, "app")
	require.NoError(t, os.Symlink(filepath.Join(outside.root, ".agents"), filepath.Join(w.dir, ".agents")))
	f := newFake(t, gemini, "test ! -e .agents && test -e "+filepath.Join(outside.root, greet.Path)+" && "+gemini.play("trigger_miss"))
	_, err := f.agent().Run(live(t), agent.Task{Workspace: w})
	require.NoError(t, err)
	assert.FileExists(t, filepath.Join(w.dir, greet.Path, "SKILL.md"))
}
