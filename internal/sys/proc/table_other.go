//go:build unix && !linux

package proc

import (
	"fmt"
	"os/exec"
	"strings"
)

// processes asks ps, which has no portable column for the session. The group
// stands in for it: a session's leader also leads its first group.
func processes() []process {
	out, err := exec.Command("/bin/ps", "-A", "-o", "pid=", "-o", "ppid=", "-o", "pgid=").Output()
	if err != nil {
		return nil
	}
	var table []process
	for line := range strings.Lines(string(out)) {
		var p process
		if _, err := fmt.Sscan(line, &p.pid, &p.parent, &p.session); err == nil {
			table = append(table, p)
		}
	}
	return table
}

// setMark does nothing: only Linux can set and read a limit of another process.
func setMark(int, uint64) {}
