package peers

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/testutil/scripted"
	"github.com/evals/evals/internal/testutil/testenv"
	"github.com/evals/evals/internal/text/jsonenc"
)

// writeGolden stores what the real promptfoo, at the path program, makes of s.
func writeGolden(t *testing.T, program string, s suite) {
	var golden []byte
	for _, v := range runPromptfoo(t, program, s) {
		golden = append(golden, jsonenc.Compact(v)+"\n"...)
	}
	require.NoError(t, os.WriteFile(s.golden(), golden, 0o666))
}

func runPromptfoo(t *testing.T, program string, s suite) []verdict {
	home := t.TempDir()
	report := filepath.Join(home, "report.json")
	cmd := exec.CommandContext(t.Context(), "node", program, "eval", "--config", filepath.Base(s.config),
		"--output", report, "--no-cache", "--no-write", "--no-table", "--max-concurrency", "1")
	cmd.Dir = testenv.Dir(t, s.files(t))
	cmd.Env = append(scripted.Start(t, model).Env(), "PATH="+os.Getenv("PATH"), "HOME="+home, "TMPDIR="+home,
		"PROMPTFOO_DISABLE_TELEMETRY=1", "PROMPTFOO_DISABLE_UPDATE=1", "PROMPTFOO_DISABLE_REMOTE_GENERATION=1",
		"PROMPTFOO_PYTHON=python3", "PROMPTFOO_FAILED_TEST_EXIT_CODE=0")
	log, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", log)
	data, err := os.ReadFile(report)
	require.NoError(t, err, "%s", log)

	var parsed struct {
		Results struct{ Results []promptfooResult }
	}
	require.NoError(t, json.Unmarshal(data, &parsed))
	var verdicts []verdict
	for _, r := range parsed.Results.Results {
		verdicts = append(verdicts, r.verdict())
	}
	return inOrder(verdicts)
}

type promptfooResult struct {
	Success       bool
	FailureReason int
	Response      struct{ Output, Raw json.RawMessage }
	TestCase      struct{ Description string }
}

func (r promptfooResult) verdict() verdict {
	const couldNotRun = 2
	v := verdict{Test: r.TestCase.Description, Outcome: result.Fail}
	if r.Success {
		v.Outcome = result.Pass
	} else if r.FailureReason == couldNotRun {
		v.Outcome = result.Error
		return v
	}
	// Only echo keeps its reply from before a transform.
	if json.Unmarshal(r.Response.Raw, &v.Reply) != nil && json.Unmarshal(r.Response.Output, &v.Reply) != nil {
		v.Reply = jsonenc.Compact(r.Response.Output)
	}
	return v
}
