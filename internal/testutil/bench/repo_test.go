//go:build linux

package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/evals/evals/internal/testutil/scripted"
	"github.com/evals/evals/internal/testutil/testenv"
)

const repoCases = 50

// largeRepo has 20,000 files of 0.3 to 8 KB, in 1,000 folders.
func largeRepo(b *testing.B) string {
	var cases strings.Builder
	for i := range repoCases {
		fmt.Fprintf(&cases, "  - {name: case-%[1]d, workspace: repo, task: Write note %[1]d., expect: [file: note.txt]}\n", i)
	}
	files := testenv.Files{"evals/repo.eval.yaml": "cases:\n" + cases.String()}
	for i := range 20_000 {
		files[fmt.Sprintf("src/part%d/pkg%d/file%d.go", i/400, i/20, i)] = strings.Repeat(fmt.Sprintf("// A line of the file number %d.\n", i), 10+i%230)
	}
	dir := testenv.Dir(b, files)
	testenv.Git(b, dir, "init", "--quiet")
	testenv.Git(b, dir, "-c", "core.bigFileThreshold=1", "add", "src") // into one pack
	return dir
}

// cpuOf returns the processor time of the children that run starts.
func cpuOf(run func()) float64 {
	spent := func() float64 {
		var usage syscall.Rusage
		_ = syscall.Getrusage(syscall.RUSAGE_CHILDREN, &usage)
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()).Seconds()
	}
	before := spent()
	run()
	return spent() - before
}

// compareCPU is compare, with the ratio of processor times too.
func compareCPU(b *testing.B, subject, yardstick *process, tidy func()) {
	var ours, theirs float64
	for b.Loop() {
		ours += cpuOf(func() { subject.run(b) })
		theirs += cpuOf(func() { yardstick.run(b) })
		tidy()
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(subject.median(), "s")
	b.ReportMetric(subject.median()/yardstick.median(), "times")
	b.ReportMetric(ours/float64(b.N), "cpu-s")
	b.ReportMetric(ours/theirs, "cpu-times")
}

func BenchmarkRepo(b *testing.B) {
	library, dir := build(b, "library"), largeRepo(b)
	// An agent with a shell may have read any file, so its recording depends on them all.
	server := scripted.Start(b, func(req scripted.Request) scripted.Reply {
		if len(req.Results()) > 0 {
			return scripted.Text("Done.")
		}
		return scripted.Calls(scripted.Tool("run_command", "command", "echo noted > note.txt"))
	})
	env := append(server.Env(), "EVALS_SHELL=1", "EVALS_RECORD=1")

	b.Run("live", func(b *testing.B) {
		to := filepath.Join(b.TempDir(), "copy")
		live := &process{dir: dir, argv: []string{library, "-test.run=Model/repo/case-0$"}, env: env}
		// A case also removes its folder, which the second ratio allows for.
		remove, cp := &process{argv: []string{"rm", "-r", to}}, &process{dir: dir, argv: []string{"cp", "-r", "src", to}}
		compareCPU(b, live, cp, func() {
			remove.run(b)
			require.DirExists(b, filepath.Join(dir, "evals", ".recordings"))
			require.NoError(b, os.RemoveAll(filepath.Join(dir, "evals", ".recordings")))
		})
		b.ReportMetric(live.median()/(cp.median()+remove.median()), "times-with-rm")
	})
	b.Run("replay", func(b *testing.B) {
		// Recording is not timed, so its million files need not reach a disk.
		(&process{dir: dir, argv: []string{library, "-test.run=Model"}, env: append(env, "EVALS_CONCURRENCY=2", "TMPDIR=/dev/shm")}).run(b)
		replay := offline(library, "Model", dir)
		replay.env = append(replay.env, "EVALS_SHELL=1")
		compareCPU(b, replay, offline(build(b, "hash"), "Hash", dir), func() {})
	})
}
