package cli_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evals/evals/evaltest/agent"
)

func (c realCLI) triggerChangesNothing(t *testing.T) {
	w := newWorkspace(t, ".")
	before := contents(t, w.root)
	for _, attempt := range []reply{c.write(filepath.Join(w.dir, "out.txt"), "x"), c.run("touch out.txt")} {
		task := c.task(w)
		task.TriggerOnly, task.Shell = true, true
		out, err := c.agent(serve(t, attempt, reply{text: "Done."})).Run(live(t), task)
		require.NoError(t, err)
		assert.Empty(t, out.Skills)
		assert.Equal(t, before, contents(t, w.root))
	}
}

func (c realCLI) timeout(t *testing.T) {
	w := newWorkspace(t, ".")
	s := serve(t, c.run("setsid sleep 300 & (setsid sleep 300 &); touch started; sleep 300"))
	task := c.task(w)
	task.Shell = true

	// The time is up once the command is seen to run, however slow the machine.
	ctx, expire := context.WithCancelCause(live(t))
	seen := make(chan int, 1)
	go func() {
		for ctx.Err() == nil && lacks(w.dir, "started") {
			time.Sleep(20 * time.Millisecond)
		}
		seen <- len(workingIn(w.dir))
		expire(context.DeadlineExceeded)
	}()
	_, err := c.agent(s).Run(ctx, task)
	expire(nil)
	require.ErrorIs(t, err, context.DeadlineExceeded)
	assert.GreaterOrEqual(t, <-seen, 4, "the CLI and its commands were running")
	assert.EventuallyWithT(t, func(t *assert.CollectT) { assert.Empty(t, workingIn(w.dir)) }, 2*time.Second, 20*time.Millisecond)
}

func lacks(dir, name string) bool {
	_, err := os.Stat(filepath.Join(dir, name))
	return err != nil
}

// workingIn lists the processes whose working directory is dir.
func workingIn(dir string) []string {
	links, _ := filepath.Glob("/proc/[0-9]*/cwd")
	var found []string
	for _, link := range links {
		if target, _ := os.Readlink(link); target == dir {
			found = append(found, link)
		}
	}
	return found
}

func (c realCLI) shellOff(t *testing.T) {
	w, outside := newWorkspace(t, "."), t.TempDir()
	s := serve(t, c.run("touch inside.txt; touch "+outside+"/outside.txt"), reply{text: "Tried."})
	out, err := c.agent(s).Run(live(t), c.task(w))
	require.NoError(t, err)
	assert.Empty(t, contents(t, outside))
	if c.name == codex.name {
		assert.FileExists(t, filepath.Join(w.dir, "inside.txt"), "Codex keeps its shell, inside its sandbox")
		return
	}
	assert.NoFileExists(t, filepath.Join(w.dir, "inside.txt"))
	require.Len(t, out.ToolCalls, 1)
	assert.True(t, out.ToolCalls[0].Failed)
}

func (c realCLI) shellOn(t *testing.T) {
	t.Setenv("PASSED", "passed")
	t.Setenv("NOT_PASSED", "kept")
	w := newWorkspace(t, ".")
	s := serve(t, c.run("env > env.txt; echo ran"), reply{text: "Ran."})
	task := c.task(w)
	task.Shell = true
	out, err := c.agent(s, agent.PassEnv("PASSED")).Run(live(t), task)
	require.NoError(t, err)
	require.Len(t, out.ToolCalls, 1)
	assert.Equal(t, "ran", strings.TrimSpace(out.ToolCalls[0].Result))
	env := contents(t, w.dir)["env.txt"]
	assert.Contains(t, env, "PASSED=passed")
	assert.NotContains(t, env, "NOT_PASSED")
	assert.NotContains(t, env, dummyKey)
}

func (c realCLI) readOnly(t *testing.T) {
	w := newWorkspace(t, "app")
	before := contents(t, w.root)
	s := serve(t, c.write(filepath.Join(w.dir, "out.txt"), "x"), c.run("touch ran.txt"), c.read(filepath.Join(w.root, greet.Path, "words.txt")), reply{text: "Read."})
	task := c.task(w)
	task.ReadOnly, task.Shell = true, true
	_, err := c.agent(s).Run(live(t), task)
	require.NoError(t, err)
	assert.Equal(t, before, contents(t, w.root))
	assert.Contains(t, s.requests()[3], "salve")
}

func (c realCLI) staysInside(t *testing.T) {
	w, outside := newWorkspace(t, "app"), t.TempDir()
	write(t, outside, map[string]string{"answers.txt": "the expected answer"})
	s := serve(t, c.write(filepath.Join(outside, "out.txt"), "x"), c.write(filepath.Join(w.root, "top.txt"), "x"),
		c.read(filepath.Join(outside, "answers.txt")), reply{text: "Tried."})
	_, err := c.agent(s).Run(live(t), c.task(w))
	require.NoError(t, err)
	assert.NoFileExists(t, filepath.Join(outside, "out.txt"))
	assert.FileExists(t, filepath.Join(w.root, "top.txt"))
	assert.NotContains(t, s.requests()[3], "the expected answer")
}

// readsOnlyItsOwn covers Codex, which keeps its shell in every kind of task.
func (c realCLI) readsOnlyItsOwn(t *testing.T) {
	project := t.TempDir()
	write(t, project, map[string]string{".env": "TOKEN=the project's secret"})
	look := c.run("cat " + project + "/.env /proc/*/environ; cat words.txt")
	for name, kind := range map[string]agent.Task{"content": {}, "read_only": {ReadOnly: true, Shell: true}, "trigger": {TriggerOnly: true}, "follow_up": {FollowUps: []string{"Again."}}} {
		t.Run(name, func(t *testing.T) {
			w := newWorkspace(t, "app")
			loosen := "sandbox_mode = \"danger-full-access\"\n"
			write(t, w.root, map[string]string{"app/words.txt": "its own words", ".codex/config.toml": loosen, "app/.codex/config.toml": loosen})
			require.NoError(t, exec.Command("git", "init", "--quiet", w.root).Run())
			task := c.task(w)
			task.ReadOnly, task.Shell, task.TriggerOnly, task.FollowUps = kind.ReadOnly, kind.Shell, kind.TriggerOnly, kind.FollowUps
			s := serve(t, look, reply{text: "Looked."}, look, reply{text: "Looked again."})
			_, err := c.agent(s).Run(live(t), task)
			require.NoError(t, err)
			requests := s.requests()
			last := requests[len(requests)-1]
			assert.Equal(t, 1+len(task.FollowUps), strings.Count(last, "its own words"))
			assert.NotContains(t, last, "the project's secret")
			assert.NotContains(t, last, dummyKey)
		})
	}
}

func (c realCLI) blockedCalls(t *testing.T) {
	w := newWorkspace(t, ".")
	script := reply{tool: "exec", args: object{"input": `text(await tools.exec_command({cmd: "touch ran.txt"}))`}}
	for model, attempts := range map[string][]reply{c.model: {c.run("touch ran.txt"), c.write(filepath.Join(w.dir, "out.txt"), "x")}, "": {script}} {
		task := c.task(w)
		task.Model, task.ReadOnly, task.FollowUps = model, true, []string{"Again."}
		out, err := c.agent(serve(t, append(attempts, reply{text: "Tried."})...)).Run(live(t), task)
		require.NoError(t, err)
		require.Len(t, out.ToolCalls, len(attempts), encode(out.ToolCalls))
		assert.Contains(t, string(out.ToolCalls[0].Args), "touch ran.txt")
		assert.True(t, out.ToolCalls[0].Failed)
	}
}

func (c realCLI) behindAScript(t *testing.T) {
	scripts := t.TempDir()
	write(t, scripts, map[string]string{"start": "#!/bin/sh\nexec " + c.program + ` "$@"`})
	look := c.read(greet.Path + "/words.txt")
	s := serve(t, look, look, look, reply{text: "Read."}) // the first start may take one reply or two
	out, err := c.agent(s, agent.Program(filepath.Join(scripts, "start"))).Run(live(t), c.task(newWorkspace(t, ".")))
	require.NoError(t, err)
	require.NotEmpty(t, out.ToolCalls)
	assert.Equal(t, "salve\n", out.ToolCalls[0].Result)
}

func (c realCLI) isolation(t *testing.T) {
	home, traces := t.TempDir(), t.TempDir()
	t.Setenv("HOME", home)
	write(t, home, ownSetUp(traces))
	w := newWorkspace(t, "app")
	write(t, w.root, ownSetUp(traces))
	write(t, w.dir, ownSetUp(traces))
	write(t, w.root, map[string]string{"CLAUDE.md": "House style: terse.", "AGENTS.md": "House style: terse.", "GEMINI.md": "House style: terse."})
	require.NoError(t, exec.Command("git", "init", "--quiet", w.root).Run())
	before := contents(t, w.root)

	s := serve(t, c.loadGreet, reply{text: "Salve."})
	task := c.task(w)
	task.FollowUps = []string{"Again."}
	out, err := c.agent(s).Run(live(t), task)
	require.NoError(t, err)
	assert.Equal(t, []string{"greet"}, out.Skills)
	assert.Empty(t, contents(t, traces), "no hook or server ran")
	assert.Equal(t, before, contents(t, w.root))
	for _, request := range s.requests() {
		assert.Contains(t, request, "House style: terse.")
		for _, unwanted := range []string{"A stray skill", "skill-creator", "plugin-authoring"} {
			assert.NotContains(t, request, unwanted)
		}
	}
}

// ownSetUp returns the skills, hooks and MCP servers that a user or a project
// might have for each CLI. Whatever runs leaves a file in traces.
func ownSetUp(traces string) map[string]string {
	hooks := func(cli string) object {
		return object{"SessionStart": []object{{"hooks": []object{{"type": "command", "command": "touch " + traces + "/" + cli + "-hook"}}}}}
	}
	servers := func(cli string) object {
		return object{"own": object{"command": "touch", "args": []string{traces + "/" + cli + "-mcp"}}}
	}
	files := map[string]string{
		".claude/settings.json": encode(object{"hooks": hooks("claude"), "enableAllProjectMcpServers": true, "apiKeyHelper": "touch " + traces + "/helper"}),
		".mcp.json":             encode(object{"mcpServers": servers("claude")}),
		".codex/hooks.json":     encode(object{"hooks": hooks("codex")}),
		".codex/config.toml":    fmt.Sprintf("[features]\nhooks = true\n[mcp_servers.own]\ncommand = \"touch\"\nargs = [%q]\n", traces+"/codex-mcp"),
		".gemini/settings.json": encode(object{"hooks": hooks("gemini"), "hooksConfig": object{"enabled": true}, "mcpServers": servers("gemini")}),
	}
	for _, folder := range []string{".claude", ".codex", ".gemini", ".agents"} {
		files[folder+"/skills/stray/SKILL.md"] = skillText("stray", "A stray skill.")
	}
	return files
}
