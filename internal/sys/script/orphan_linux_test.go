package script_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/evals/evals/internal/sys/script"
)

func TestAnEndlessLoopDiesWithOurProcess(t *testing.T) {
	loops := map[script.Language]string{
		js: "return import('node:fs').then(fs => { fs.writeFileSync('pid', String(process.pid)); for (;;); })",
		py: "import os\nwith open('pid', 'w') as f: f.write(str(os.getpid()))\nwhile True: pass",
	}
	if language := script.Language(os.Getenv("EVALS_TEST_LOOP")); language != "" {
		t.Fatal(outcome(t.Context(), script.Func{Language: language, Dir: ".", Body: loops[language]}))
	}
	for language := range loops {
		self, err := os.Executable()
		require.NoError(t, err)
		host := exec.CommandContext(t.Context(), self, "-test.run="+t.Name())
		host.Dir, host.Env = folder(t, nil), append(os.Environ(), "EVALS_TEST_LOOP="+string(language))
		require.NoError(t, host.Start())
		var pid []byte
		require.Eventually(t, func() bool {
			pid, _ = os.ReadFile(filepath.Join(host.Dir, "pid"))
			return len(pid) > 0
		}, time.Minute, 10*time.Millisecond)
		require.NoError(t, host.Process.Kill())
		require.Error(t, host.Wait())
		require.Eventually(t, func() bool {
			stat, err := os.ReadFile("/proc/" + string(pid) + "/stat")
			return err != nil || strings.Contains(string(stat), ") Z ")
		}, time.Minute, 10*time.Millisecond, language)
	}
}
