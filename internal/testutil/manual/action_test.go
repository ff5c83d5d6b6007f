//go:build unix

package manual

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/evals/evals/internal/testutil/testenv"
)

func TestAction(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	dependOnSource(t)
	dir := testenv.Repo(t, testenv.Files{"sub dir/a $(b) *;/evals/e.md": "## greets\ntask: Hi.\nexpect:\n  - contains: Hi\n"})
	ci := newGitHub(t, dir, "jobs: {}")
	use := func(args string) *job {
		const workflow = `jobs: {replay: {steps: [
			{uses: actions/checkout}, {uses: evals/evals@main, with: {args: %q, working-directory: sub dir}}]}}`
		ci.jobs = newGitHub(t, dir, fmt.Sprintf(workflow, args)).jobs
		return ci.push()
	}
	assert.Contains(t, use("discover --format json\n\"a $(b) *;\"").log, "greets")
	assert.Contains(t, use("version").log, "v1.2.3")
	assert.True(t, use("check nowhere").failed)
	assert.True(t, use(`check "`).failed)
	assert.True(t, use("run").failed, "nothing is recorded, so every case skips")
	assert.True(t, use(" ").failed, "as when every variable in the arguments is empty")
	assert.False(t, use("").failed)
}
