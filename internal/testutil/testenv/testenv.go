// Package testenv gives this project's own tests their folders, and keeps them
// away from a developer's keys, endpoints and settings.
package testenv

import (
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// Main is a TestMain that first clears every variable that could choose a
// model, an endpoint or a mode, and moves HOME, where a login may be stored.
func Main(m *testing.M) { os.Exit(Isolated{m}.Run()) }

// Isolated runs tests as [Main] does, for a TestMain that a library takes over.
type Isolated struct{ M *testing.M }

// Run returns the exit status.
func (i Isolated) Run() int {
	Unset("EVALS_", "OPENAI_", "ANTHROPIC_", "CLAUDE_", "CODEX_", "GEMINI_", "GOOGLE_")
	remove, err := moveHome()
	if err != nil {
		log.Fatal(err)
	}
	defer remove()
	return i.M.Run()
}

// moveHome gives the tests an empty HOME. A test binary that they start shares it.
func moveHome() (remove func(), err error) {
	home, remove := os.Getenv("EVALS_TEST_HOME"), func() {}
	if home == "" {
		if home, err = os.MkdirTemp("", "evals-home-"); err != nil {
			return nil, err
		}
		remove = func() { _ = os.RemoveAll(home) }
		keepGoFolders()
		for _, name := range []string{"EVALS_TEST_HOME", "HOME", "USERPROFILE", "XDG_CACHE_HOME", "LocalAppData"} {
			os.Setenv(name, home)
		}
	}
	// It also names the entry in the keychain of macOS.
	return remove, os.Setenv("CLAUDE_CONFIG_DIR", filepath.Join(home, ".claude"))
}

// keepGoFolders spares the tests that build a program an empty cache.
func keepGoFolders() {
	out, _ := exec.Command("go", "env", "-json", "GOCACHE", "GOENV", "GOMODCACHE", "GOPATH").Output()
	for name, value := range gjson.ParseBytes(out).ForEach { // none, where there is no go command
		os.Setenv(name.Str, value.Str)
	}
}

// Unset clears the variables that begin with one of prefixes. EVALS_TEST_
// variables, which switch on opt-in tests, are kept.
func Unset(prefixes ...string) {
	for _, pair := range os.Environ() {
		name, _, _ := strings.Cut(pair, "=")
		for _, prefix := range prefixes {
			if strings.HasPrefix(name, prefix) && !strings.HasPrefix(name, "EVALS_TEST_") {
				os.Unsetenv(name)
			}
		}
	}
}

// WantsSlow reports whether slow tests are to run.
func WantsSlow() bool { return os.Getenv("EVALS_TEST_SLOW") != "" }

// Slow skips a test that takes seconds, unless it is asked for, as CI does.
func Slow(t *testing.T) {
	t.Helper()
	if !WantsSlow() {
		t.Skip("slow; set EVALS_TEST_SLOW=1 to run it")
	}
}
