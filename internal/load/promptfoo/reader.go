// Package promptfoo reads promptfoo's configs, as its version 0.121 does.
package promptfoo

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evals/evals/internal/load/layout"
	"github.com/evals/evals/internal/load/source"
	"github.com/evals/evals/internal/load/spec"
)

// A Reader reads a config, wherever it is and whatever its name.
type Reader struct {
	// PassEnv names the variables that the user lets commands have.
	PassEnv []string
}

// Folders with these names hold what others wrote, or what is only for show.
var exampleFolders = []string{"example", "examples", "_examples", "sample", "samples", "third_party", "third-party", "vendored", "external"}

// Read passes over whatever is not a config.
func (r Reader) Read(s *source.File) source.Result {
	root, problems, ok := sniff(s)
	if !ok {
		return source.Result{}
	}
	suite := &spec.Suite{Path: s.Path, Name: suiteName(s), Problems: problems}
	if root.IsMap() {
		suite.Problems = nil
		newConfig(s, r.PassEnv, problems).read(suite, root)
	}
	if isExample(s.Path) {
		suite.Skip = "the config is an example, or another project's; to run it, name its file or its folder"
		for i := range suite.Problems {
			suite.Problems[i].Severity = spec.Warning
		}
	}
	return source.ResultOf(suite)
}

// isExample is true of a path, from the folder being loaded, that a run should not pay for unasked.
func isExample(file string) bool {
	folders := strings.Split(strings.ToLower(path.Dir(file)), "/")
	return !slices.ContainsFunc(folders, layout.IsEvalsFolder) &&
		slices.ContainsFunc(folders, func(name string) bool { return slices.Contains(exampleFolders, name) })
}

// suiteName takes the folder's name for a file that has the usual one. The
// repository's own folder has another name in each checkout.
func suiteName(s *source.File) string {
	name, folder := strings.TrimSuffix(layout.Stem(s.Path), ".eval"), s.Catalog.FolderOf(s.Path)
	if (name == "promptfooconfig" || name == "promptfoo") && folder != s.Catalog.Root {
		return filepath.Base(folder)
	}
	return name
}
