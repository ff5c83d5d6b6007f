// Package testenv gives this project's own tests their folders, and keeps them
// away from a developer's keys, endpoints and settings.
package testenv

import (
	"os"
	"strings"
	"testing"
)

// Main is a TestMain that first clears every variable that could choose a
// model, an endpoint or a mode.
func Main(m *testing.M) {
	Unset("EVALS_", "OPENAI_", "ANTHROPIC_", "CLAUDE_", "CODEX_", "GEMINI_", "GOOGLE_")
	os.Exit(m.Run())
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
