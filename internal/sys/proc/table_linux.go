package proc

import (
	"bytes"
	"fmt"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

// processes reads /proc without package os, whose every open is logged as an
// input of the test for go test's cache.
func processes() []process {
	dir, err := syscall.Open("/proc", syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	defer syscall.Close(dir)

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
	defer syscall.Close(fd)
	n, err := syscall.Read(fd, buf)
	if err != nil {
		return process{}, false
	}
	// The line is "pid (name) state parent group session ...", and name may hold anything.
	afterName := buf[bytes.LastIndexByte(buf[:n], ')')+1 : n]
	p := process{pid: pid, mark: markOf(pid)}
	var state string
	var group int
	_, err = fmt.Sscan(string(afterName), &state, &p.parent, &group, &p.session)
	return p, err == nil
}

// setMark keeps the mark in the limit on file locks, which Linux has not
// enforced since 2.4. A limit is inherited through fork, exec, setsid and a
// cleared environment. If it cannot be set, descendants are still found by
// parent and session.
func setMark(pid int, mark uint64) {
	_ = unix.Prlimit(pid, unix.RLIMIT_LOCKS, &unix.Rlimit{Cur: mark, Max: unix.RLIM_INFINITY}, nil)
}

func markOf(pid int) uint64 {
	var limit unix.Rlimit
	_ = unix.Prlimit(pid, unix.RLIMIT_LOCKS, nil, &limit) // zero is no tree's mark
	return limit.Cur
}
