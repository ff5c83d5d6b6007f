package engine

import (
	"github.com/evals/evals/discover"
	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/text/digest"
)

// RecordingKeys returns the key of every recording that a suite can use.
func RecordingKeys(suite *discover.Suite) (keys []string) {
	eachJob(suite, func(_ result.Stage, _ *discover.Case, key string) { keys = append(keys, key) })
	return keys
}

// eachJob calls add for each stage that each of a suite's cases runs in, with
// the key of its recording there.
func eachJob(suite *discover.Suite, add func(stage result.Stage, c *discover.Case, key string)) {
	for _, audit := range auditsOf(suite) {
		add(result.Audit, audit, audit.Name)
	}
	for i, key := range caseKeys(suite.Cases) {
		c := &suite.Cases[i]
		if c.Meta != nil {
			add(metaStage(c.Meta), c, key)
			continue
		}
		if c.Trigger != nil {
			add(result.Triggers, c, "trigger "+key)
		}
		if c.Trigger == nil || len(c.Checks)+len(c.Criteria) > 0 || c.Kind == discover.Regression {
			add(result.Content, c, key)
		}
	}
}

// caseKeys names each case within its file. Cases that share a name are told
// apart by their prompts, so that their order does not matter.
func caseKeys(cases []discover.Case) []string {
	uses := make(map[string]int, len(cases))
	for i := range cases {
		uses[cases[i].Name]++
	}
	keys, names := make([]string, len(cases)), namer{}
	for i := range cases {
		if keys[i] = cases[i].Name; uses[keys[i]] > 1 {
			keys[i] = names.unique(keys[i] + " " + digest.Of(cases[i].Prompt)[:6])
		}
	}
	return keys
}
