package proc

import (
	"bytes"
	"fmt"
	"strconv"
	"syscall"
)

// processes reads /proc without package os, whose every open is logged as an
// input of the test for go test's cache.
func processes() []process {
	dir, err := syscall.Open("/proc", syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	defer syscall.Close(dir) //nolint:errcheck // read only

	var names []string
	buf := make([]byte, 8<<10)
	for {
		n, err := syscall.ReadDirent(dir, buf)
		if err != nil || n <= 0 {
			break
		}
		_, _, names = syscall.ParseDirent(buf[:n], -1, names)
	}
	var table []process
	for _, name := range names {
		if pid, err := strconv.Atoi(name); err == nil {
			if p, ok := readStat(pid, buf); ok {
				table = append(table, p)
			}
		}
	}
	return table
}

func readStat(pid int, buf []byte) (process, bool) {
	fd, err := syscall.Open(fmt.Sprintf("/proc/%d/stat", pid), syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return process{}, false
	}
	defer syscall.Close(fd) //nolint:errcheck // read only
	n, err := syscall.Read(fd, buf)
	if err != nil {
		return process{}, false
	}
	// The line is "pid (name) state parent group session ...", and name may hold anything.
	afterName := buf[bytes.LastIndexByte(buf[:n], ')')+1 : n]
	p := process{pid: pid}
	var state string
	var group int
	_, err = fmt.Sscan(string(afterName), &state, &p.parent, &group, &p.session)
	return p, err == nil
}
