//go:build unix

package proc

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"sync/atomic"
	"syscall"
)

// isolate gives the process a session of its own, which marks its descendants
// and leaves it no terminal to prompt on.
func isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
}

// A process is one row of the system's process table.
type process struct {
	pid, parent, session int
	mark                 uint64 // that of its tree, where the system can carry one
}

// A tree is a process and its descendants.
type tree struct {
	// mark finds a daemon: a descendant with a session of its own, whose parent is gone.
	mark uint64
}

// markPrefix is the first ten digits of this process's marks. They have nineteen,
// which is far from any limit that a person would set.
var markPrefix = 5e9 + rand.Uint64N(4e9)

var trees atomic.Uint64

func newTree() tree { return tree{mark: markPrefix*1e9 + trees.Add(1)%1e9} }

// claim marks root, which has just started, and so all that it goes on to start.
func (t tree) claim(root *os.Process) { setMark(root.Pid, t.mark) }

// kill kills root and its descendants, also those that moved to a group or
// session of their own. Each is frozen as it is found, so that none can fork
// or be orphaned between the look and the kill.
func (t tree) kill(root *os.Process) {
	found := map[int]bool{root.Pid: true}
	_ = syscall.Kill(-root.Pid, syscall.SIGSTOP) // here and below, the process may be gone already
	for grew := true; grew; {
		grew = false
		for _, p := range processes() {
			if !found[p.pid] && (found[p.parent] || found[p.session] || p.mark == t.mark) {
				_ = syscall.Kill(p.pid, syscall.SIGSTOP)
				found[p.pid], grew = true, true
			}
		}
	}
	_ = syscall.Kill(-root.Pid, syscall.SIGKILL)
	delete(found, root.Pid)
	for pid := range found {
		_ = syscall.Kill(pid, syscall.SIGKILL)
	}
}

// killLeftovers kills what root, which has exited, left running.
func (t tree) killLeftovers(root *os.Process) { t.kill(root) }
