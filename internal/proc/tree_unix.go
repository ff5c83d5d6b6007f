//go:build unix

package proc

import (
	"os"
	"os/exec"
	"syscall"
)

// isolate gives the process a session of its own, which marks its descendants
// and leaves it no terminal to prompt on.
func isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
}

// A process is one row of the system's process table.
type process struct{ pid, parent, session int }

// killTree kills root and its descendants, also those that moved to a group or
// session of their own. Each is frozen as it is found, so that none can fork
// or be orphaned between the look and the kill.
func killTree(root *os.Process) {
	tree := map[int]bool{root.Pid: true}
	_ = syscall.Kill(-root.Pid, syscall.SIGSTOP) // here and below, the process may be gone already
	for grew := true; grew; {
		grew = false
		for _, p := range processes() {
			if !tree[p.pid] && (tree[p.parent] || tree[p.session]) {
				_ = syscall.Kill(p.pid, syscall.SIGSTOP)
				tree[p.pid], grew = true, true
			}
		}
	}
	_ = syscall.Kill(-root.Pid, syscall.SIGKILL)
	delete(tree, root.Pid)
	for pid := range tree {
		_ = syscall.Kill(pid, syscall.SIGKILL)
	}
}

// killLeftovers kills what root, which has exited, left in its session.
func killLeftovers(root *os.Process) { killTree(root) }
