package proc

import (
	"os"
	"os/exec"
	"strconv"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

func isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

// A tree is a process and its descendants, which taskkill finds by itself.
type tree struct{}

func newTree() tree { return tree{} }

func (tree) claim(*os.Process) {}

// job holds the running trees. Windows kills them when its one handle is closed,
// as it is however this process ends.
var job = sync.OnceValues(func() (windows.Handle, error) {
	handle, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return 0, err
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(handle, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	return handle, err
})

// watch has root's tree end with this process, if Windows allows.
func (tree) watch(root int) (done func()) {
	if job, err := job(); err == nil {
		if process, err := windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE, false, uint32(root)); err == nil {
			_ = windows.AssignProcessToJobObject(job, process)
			_ = windows.CloseHandle(process)
		}
	}
	return func() {}
}

func (tree) kill(root *os.Process) {
	// Either may find the process gone already.
	_ = exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(root.Pid)).Run()
	_ = root.Kill()
}

// killLeftovers does nothing: Windows reuses the id of an exited process at
// once, so its children cannot be told from a stranger's.
func (tree) killLeftovers(*os.Process) {}
