package cli

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evals/evals/internal/sys/gosource"
	"github.com/evals/evals/internal/sys/repo"
	"github.com/evals/evals/internal/text/lazyregexp"
)

// inSystem matches what lies in the folders that Codex calls :minimal, as /usr/src/app does.
var inSystem = lazyregexp.New(`^/(usr|etc|opt|nix|Library)/`)

// codexSandbox returns the settings that confine Codex's shell, which cannot be
// turned off. Its sandbox modes let a command read any file, so they are only for
// a task that may run commands. A mode would override a permission profile.
func codexSandbox(s *session) string {
	if s.task.mayRunCommands() {
		return "sandbox_mode = \"workspace-write\"\nsandbox_workspace_write.exclude_slash_tmp = true\n" +
			"sandbox_workspace_write.writable_roots = " + quote([]string{s.root}) + "\n"
	}
	access := map[string]string{":minimal": "read"}
	project, _ := resolve(repo.Root(gosource.Here)) // one that is gone has nothing to hide
	if inSystem.MatchString(project) {
		access[project] = "deny"
	}
	for _, name := range slices.Concat(programFolders(project), codexOwnFiles(s), []string{s.skillsHome(), s.root}) {
		access[name] = "read"
	}
	if s.task.mayWrite() {
		access[s.root], access[s.tmp] = "write", "write"
	}
	var config strings.Builder
	config.WriteString("default_permissions = \"evals\"\npermissions.evals.network.enabled = false\n")
	for _, name := range slices.Sorted(maps.Keys(access)) {
		fmt.Fprintf(&config, "permissions.evals.filesystem.%s = %s\n", quote(name), quote(access[name]))
	}
	return config.String()
}

// programFolders returns the folders on PATH that have nothing of the user's.
func programFolders(project string) (folders []string) {
	home, _ := os.UserHomeDir() // there may be none
	if resolved, err := resolve(home); home != "" && err == nil {
		home = resolved
	}
	for _, written := range filepath.SplitList(os.Getenv("PATH")) {
		dir, err := resolve(written)
		meets := func(other string) bool { return repo.Contains(dir, other) || repo.Contains(other, dir) }
		if err == nil && filepath.IsAbs(written) && !meets(project) && !meets(home) {
			folders = append(folders, dir)
		}
	}
	return folders
}

// codexOwnFiles returns what Codex needs of itself, since it starts each command
// through its own program, inside the sandbox.
func codexOwnFiles(s *session) []string {
	program, err := resolve(s.program)
	if err != nil {
		return nil // starting it will say why
	}
	files := []string{program}
	if scope, _, ok := strings.Cut(program, filepath.FromSlash("/@openai/codex")); ok {
		files = []string{filepath.Join(scope, "@openai")} // npm has the real program in a package of its own
	}
	if behind := s.behind.Load(); behind != nil {
		files = append(files, *behind)
	}
	return files
}

// hiddenProgram matches the sandbox's complaint where Codex was started through a script.
var hiddenProgram = lazyregexp.New(`^bwrap: execvp (/.*/codex[\w.-]*): No such file`)

// readCodexSandbox ends a turn whose commands cannot start. The model would go
// on without them, and its work would be graded.
func readCodexSandbox(t *turn, output string) {
	if !strings.HasPrefix(output, "bwrap: ") {
		return
	}
	t.decided, t.failure = true, "its sandbox cannot start a command: "+output
	if match := hiddenProgram.FindStringSubmatch(output); match != nil {
		t.behind = match[1]
	}
}
