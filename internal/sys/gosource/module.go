package gosource

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/evals/evals/internal/text/lazyregexp"
)

// module is zero for a folder that is in none.
type module struct{ path, dir string }

var moduleLine = lazyregexp.New(`(?m)^\s*module\b[\s("]*([^\s"]+?)"?\s*(?://.*)?$`)

func moduleOf(dir string) (module, error) {
	for !hasModFile(dir) {
		if dir == filepath.Dir(dir) {
			return module{}, nil
		}
		dir = filepath.Dir(dir)
	}
	data, err := os.ReadFile(filepath.Join(dir, "go.mod"))
	match := moduleLine.FindSubmatch(data)
	if match == nil {
		return module{}, err
	}
	return module{string(match[1]), dir}, nil
}

// folderOf locates an imported package, if it is part of the code under test.
func (m module) folderOf(importPath string) (string, bool) {
	rest, ok := strings.CutPrefix(importPath+"/", m.path+"/")
	// The library's own recordings would go stale with every edit of it.
	if !ok || m.path == "" || m.path == library && !strings.HasPrefix(rest, "examples/") {
		return "", false
	}
	dir := m.dir
	for name := range strings.SplitSeq(strings.TrimSuffix(rest, "/"), "/") {
		if dir = filepath.Join(dir, name); name == ".." || name != "" && hasModFile(dir) {
			return "", false
		}
	}
	info, err := os.Stat(dir)
	return dir, err == nil && info.IsDir()
}
