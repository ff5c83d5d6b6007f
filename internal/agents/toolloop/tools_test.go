package toolloop_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/evaltest/agent"
	"github.com/evals/evals/internal/testutil/scripted"
)

// A toolWorkspace starts in the folder app, below its root.
type toolWorkspace struct {
	root string
	err  error
}

func (w toolWorkspace) Root() (string, error) { return w.root, w.err }
func (w toolWorkspace) Dir() (string, error)  { return filepath.Join(w.root, "app"), w.err }

func newToolWorkspace(t *testing.T, files map[string]string) toolWorkspace {
	root := filepath.Join(t.TempDir(), "root")
	require.NoError(t, os.MkdirAll(filepath.Join(root, "app"), 0o755))
	for name, text := range files {
		path := filepath.Join(root, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
	}
	return toolWorkspace{root: root}
}

// toolResults makes each call, and checks what the model gets back and what is reported.
func toolResults(t *testing.T, task agent.Task, want map[scripted.Call]string) {
	for call, result := range want {
		out, requests, err := scriptedRun(t.Context(), t, task, scripted.Calls(call), scripted.Text("done"))
		require.NoError(t, err, call)
		require.Equal(t, []string{result}, requests[1].Results(), call)
		got := out.ToolCalls[0]
		got.Args = nil
		require.Equal(t, assert.ToolCall{Name: call.Name, Result: result, Failed: strings.HasPrefix(result, "error: ")}, got)
	}
}

func TestFileTools(t *testing.T) {
	const limit = 64 << 10
	workspace := newToolWorkspace(t, map[string]string{
		"top.txt": "top", ".git/config": "", "../outside.txt": "outside",
		"app/a.txt": "a\r\n", "app/empty": "", "app/bin": "\x00\x01", "app/sub/big": strings.Repeat("x", limit+5),
	})
	const listing = "a.txt\nbin\nempty\nsub/"
	toolResults(t, agent.Task{Workspace: workspace}, map[scripted.Call]string{
		scripted.Tool("read_file", "path", "a.txt"):             "a\r\n",
		scripted.Tool("read_file", "path", "empty"):             "",
		scripted.Tool("read_file", "path", "../top.txt"):        "top",
		scripted.Tool("read_file", "path", "sub/big"):           strings.Repeat("x", limit) + "\n[cut: these are the first 65536 of 65541 bytes]",
		scripted.Tool("read_file", "path", "bin"):               `error: "bin": not a text file (2 bytes)`,
		scripted.Tool("read_file", "path", "sub"):               `error: "sub": that is a folder; use list_files`,
		scripted.Tool("read_file", "path", "../../outside.txt"): `error: "../../outside.txt": that is outside the workspace`,
		scripted.Tool("read_file", "path", "/a.txt"):            `error: "/a.txt": give a path relative to the working folder`,
		scripted.Tool("read_file", "Path", "a.txt"):             `error: the argument "path" must be given, as a string`,

		scripted.Tool("list_files", "path", "."):     listing,
		{Name: "list_files"}:                         listing,
		scripted.Tool("list_files", "path", ".."):    "app/\ntop.txt",
		scripted.Tool("list_files", "path", "a.txt"): `error: "a.txt": not a folder`,

		scripted.Tool("write_file", "path", "sub/new/b.txt", "content", "b"):  "wrote 1 byte",
		scripted.Tool("write_file", "path", "../../new.txt", "content", "b"):  `error: "../../new.txt": that is outside the workspace`,
		scripted.Tool("write_file", "path", "../.GIT/config", "content", "b"): `error: "../.GIT/config": the file tools do not reach into .git`,
		scripted.Tool("write_file", "path", "a.txt"):                          `error: the argument "content" must be given, as a string`,

		{Name: "read_file", Args: `{"path":`}:         `error: the arguments are not a JSON object: "{\"path\":"`,
		scripted.Tool("run_command", "command", "ls"): `error: there is no tool "run_command"; the choices are read_file, list_files, write_file`,
	})
	require.FileExists(t, filepath.Join(workspace.root, "app/sub/new/b.txt"))
	require.NoFileExists(t, filepath.Join(workspace.root, "../new.txt"))

	toolResults(t, agent.Task{Workspace: workspace, ReadOnly: true}, map[scripted.Call]string{
		scripted.Tool("write_file", "path", "c", "content", ""): `error: there is no tool "write_file"; the choices are read_file, list_files`,
	})
}

func TestBrokenWorkspaceEndsTheRun(t *testing.T) {
	task := agent.Task{Workspace: toolWorkspace{err: os.ErrPermission}}
	_, requests, err := scriptedRun(t.Context(), t, task, scripted.Calls(scripted.Tool("list_files")))
	require.EqualError(t, err, "list_files: permission denied")
	require.Len(t, requests, 1)
}
