// Package testenv gives this project's own tests their folders, and keeps them
// away from a developer's keys, endpoints and settings.
package testenv

import (
	"os"
	"strings"
	"testing"
)

var prefixes = []string{"EVALS_", "OPENAI_", "ANTHROPIC_", "CLAUDE_", "CODEX_", "GEMINI_", "GOOGLE_"}

// Main is a TestMain that first clears every variable that could choose a
// model, an endpoint or a mode. EVALS_TEST_ variables, which switch on opt-in
// tests, are kept.
func Main(m *testing.M) {
	for _, pair := range os.Environ() {
		name, _, _ := strings.Cut(pair, "=")
		for _, prefix := range prefixes {
			if strings.HasPrefix(name, prefix) && !strings.HasPrefix(name, "EVALS_TEST_") {
				os.Unsetenv(name)
			}
		}
	}
	os.Exit(m.Run())
}
