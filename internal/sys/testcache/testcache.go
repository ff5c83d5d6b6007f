// Package testcache keeps go test from caching a result that rests on something
// which it does not watch. Outside a cacheable run it does nothing.
//
// go test decides from a log of the variables and files that the test looked at.
// It ignores files outside the module, and never sees a child or the network.
package testcache

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/evals/evals/internal/sys/gosource"
	"github.com/evals/evals/internal/sys/repo"
	"github.com/evals/evals/internal/sys/tempdir"
	"github.com/evals/evals/internal/sys/testflag"
)

var state struct {
	sync.Mutex
	disabled bool
	audited  int64  // how much of the log has been read
	cwd      string // at that point
}

// Disable keeps this test binary's result out of the cache.
func Disable() { withLog(spoil) }

// Audit calls [Disable] if the test has so far read a file outside the module,
// looked for one elsewhere in the repository at root, or looked up a program.
func Audit(root string) {
	withLog(func(log *os.File) {
		data, err := io.ReadAll(io.NewSectionReader(log, state.audited, 1<<62))
		module, _ := repo.Above(gosource.Here, "go.mod")
		resolved, _ := filepath.EvalSymlinks(module)
		if state.cwd == "" {
			state.cwd = gosource.Here
		}
		for line := range strings.Lines(string(data)) {
			line, whole := strings.CutSuffix(line, "\n")
			if !whole {
				break
			}
			state.audited += int64(len(line)) + 1
			op, path, _ := strings.Cut(line, " ")
			if !filepath.IsAbs(path) {
				path = filepath.Join(state.cwd, path)
			}
			switch {
			case op == "chdir":
				state.cwd = path
			case op != "open" && op != "stat", path == log.Name(), repo.Contains(module, path), repo.Contains(resolved, path):
			case op == "stat" && (repo.Contains(path, module) || repo.Contains(path, resolved)): // on the way down to it
			case matters(op, path, root):
				spoil(log)
				return
			}
		}
		if err != nil {
			spoil(log)
		}
	})
}

// system holds what the standard library reads by itself.
var system = []string{"/dev", "/etc", "/proc", "/sys", "/usr/share", "/usr/lib"}

// matters reports whether a path outside the module may bear on the result.
func matters(op, path, root string) bool {
	// These only find the repository, and list its files.
	if slices.Contains([]string{".git", "git", "git.exe"}, filepath.Base(path)) {
		return false
	}
	if repo.Contains(root, path) {
		return true
	}
	if tempdir.IsLock(path) { // each run tries those of the others
		return false
	}
	info, err := os.Stat(path) // a case's own folder is gone by now
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	if op == "stat" {
		return info.Mode()&0o111 != 0 || filepath.Ext(path) == ".exe"
	}
	return !slices.ContainsFunc(system, func(dir string) bool { return repo.Contains(dir, path) })
}

// spoil damages the log's first line. go test stores no result without it.
func spoil(log *os.File) {
	_, err := log.WriteAt([]byte("!"), 0)
	state.disabled = err == nil
}

// filler is longer than the log's buffer, so looking it up flushes what came before.
var filler = strings.Repeat("_", 8<<10)

func withLog(use func(*os.File)) {
	log := testflag.Value("testlogfile")
	if log == "" {
		return
	}
	state.Lock()
	defer state.Unlock()
	if state.disabled {
		return
	}
	_ = os.Getenv(filler)
	if log, err := os.OpenFile(log, os.O_RDWR, 0); err == nil {
		defer log.Close()
		use(log)
	}
}
