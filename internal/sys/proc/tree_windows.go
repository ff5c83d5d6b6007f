package proc

import (
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

func isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

// A tree is a process and its descendants, which taskkill finds by itself.
type tree struct{}

func newTree() tree { return tree{} }

func (tree) claim(*os.Process) {}

func (tree) kill(root *os.Process) {
	// Either may find the process gone already.
	_ = exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(root.Pid)).Run()
	_ = root.Kill()
}

// killLeftovers does nothing: Windows reuses the id of an exited process at
// once, so its children cannot be told from a stranger's.
func (tree) killLeftovers(*os.Process) {}
