// Package gosource answers questions about a Go package by reading its files.
// It ignores build tags, so the answers are the same on every system.
package gosource

import (
	"os"
	"path/filepath"
	"strings"
)

const library = "github.com/evals/evals"

// Here is the folder of the package under test, whatever a test does to the
// working directory later.
var Here, _ = os.Getwd()

// goFiles lists the Go files in dir that some build could use.
func goFiles(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	var paths []string
	for _, entry := range entries {
		if name := entry.Name(); !entry.IsDir() && strings.HasSuffix(name, ".go") && !isHidden(name) {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	return paths, err
}

func isHidden(name string) bool { return name[0] == '.' || name[0] == '_' }

func isTestFile(path string) bool { return strings.HasSuffix(path, "_test.go") }

func hasModFile(dir string) bool {
	info, err := os.Stat(filepath.Join(dir, "go.mod"))
	return err == nil && !info.IsDir()
}
