package engine_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/evals/evals/evaltest/agent"
	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/testutil/testenv"
)

// testdata/version1 is a project with scripted recordings in format version 1.
// Never record it again: every later release has to replay it as it is.
func TestVersion1RecordingsStillReplay(t *testing.T) {
	r := &rig{t: t, dir: testenv.Repo(t, testenv.Read(t, "testdata/version1"))}
	r.options.Named = map[string]agent.Agent{"app": app("http://127.0.0.1:0/v1", "Be brief.", true)}
	run := r.replay()
	assert.Equal(t, result.Totals{Passed: 4, Replayed: 4}, result.Total(run.Cases), run.outcomes())
}
