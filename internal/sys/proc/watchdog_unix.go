//go:build unix

package proc

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// watchdogScript reads lines that each list the running trees' roots. Its input
// ends when this process does, even by SIGKILL. It then finds what is left as
// [tree.kill] does: by the marks, which start with $1, or else by parent and group.
const watchdogScript = `
while read -r line; do roots=$line; done
[ -n "$roots" ] || exit 0
descendants() {
	if [ -e /proc/self/limits ]; then
		grep -ls "^Max file locks  *$1" /proc/[0-9]*/limits | cut -d/ -f3
	else
		ps -A -o pid= -o ppid= -o pgid= | awk -v roots="$roots" '
			BEGIN { split(roots, list, " "); for (i in list) found[list[i]] }
			{ parent[$1] = $2; group[$1] = $3 }
			END {
				do {
					grew = 0
					for (p in parent) if (!(p in found) && (parent[p] in found || group[p] in found)) { found[p]; grew = 1; print p }
				} while (grew)
			}'
	fi
}
for root in $roots; do kill -s STOP -- "-$root"; done
kill -s STOP $(descendants "$1")
kill -s KILL $(descendants "$1")
for root in $roots; do kill -s KILL -- "-$root"; done
`

// The watchdog is a shell that kills the running trees if this process is killed first.
var watchdog struct {
	sync.Mutex
	input io.Writer
	roots []string
}

// watch has the watchdog look after root's tree, until done is called.
func (tree) watch(root int) (done func()) {
	id := strconv.Itoa(root)
	tellWatchdog(func(roots []string) []string { return append(roots, id) })
	return func() {
		tellWatchdog(func(roots []string) []string { return slices.DeleteFunc(roots, func(r string) bool { return r == id }) })
	}
}

func tellWatchdog(change func(roots []string) []string) {
	watchdog.Lock()
	defer watchdog.Unlock()
	if watchdog.input == nil {
		watchdog.input = startWatchdog()
	}
	watchdog.roots = change(watchdog.roots)
	_, _ = fmt.Fprintln(watchdog.input, strings.Join(watchdog.roots, " "))
}

// startWatchdog does without one where there is no shell: all but SIGKILL is still cleaned up after.
func startWatchdog() io.Writer {
	cmd := exec.Command("/bin/sh", "-c", watchdogScript, "evals-watchdog", strconv.FormatUint(markPrefix, 10))
	cmd.Dir, cmd.Env = "/", []string{"PATH=/usr/bin:/bin:" + os.Getenv("PATH")}
	isolate(cmd)
	input, err := cmd.StdinPipe()
	if err != nil || cmd.Start() != nil {
		return io.Discard
	}
	return input
}
