package assert_test

import (
	"flag"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/testutil/testenv"
)

func oneOf[T any](t *rapid.T, values ...T) T { return rapid.SampledFrom(values).Draw(t, "choice") }

func someText(t *rapid.T) string {
	pieces := []string{"a", "B", " ", "é", "e\u0301", "’", "'", "\u200d", "—", "ｂ", "7", "\n", "\xff"}
	return strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 4).Draw(t, "text"), "")
}

func someJSON(t *rapid.T) string {
	return oneOf(t, `{}`, `{"a":7}`, `{"a":"a","b":[7]}`, `{"a":"{}"}`, `[7]`, `7`, "```json\n{}\n```", `{`)
}

// someMatcher returns a matcher of any built-in kind but run, which may be invalid.
func someMatcher(t *rapid.T, depth int) assert.Matcher {
	path := func() string {
		return oneOf(t, "a.json", "b.txt", "empty", "dir", "*", "**/*.json", "missing", "../out")
	}
	tool := func() string { return oneOf(t, "bash", "Read", "refund", "mcp__a__b") }
	count := func() int { return rapid.IntRange(-1, 3).Draw(t, "count") }
	inner := func() assert.Matcher { return someMatcher(t, depth-1) }
	kinds := []func() assert.Matcher{
		func() assert.Matcher {
			return oneOf(t, assert.Contains, assert.ContainsFold, assert.Equals)(someText(t))
		},
		func() assert.Matcher {
			return assert.Matches(oneOf(t, "", "(?i)") + someText(t) + oneOf(t, "", `\b`, `\w+$`, `(?!a)`, `[\W]`, "("))
		},
		func() assert.Matcher { return assert.Length(count(), count()) },
		assert.ValidJSON,
		func() assert.Matcher {
			return oneOf(t, assert.JSONEquals, assert.JSONSubset, assert.JSONSchema)(someJSON(t))
		},
		func() assert.Matcher { return assert.JSONPath(oneOf(t, "$.a", "$.b[0]", "$..")) },
		func() assert.Matcher {
			return oneOf(t, assert.FileExists, assert.FileCreated, assert.FileModified, assert.FileRemoved, assert.FileUnchanged)(path())
		},
		func() assert.Matcher { return assert.FileCount(path(), count(), count()) },
		func() assert.Matcher { return assert.ToolCalled(tool()).Times(count(), count()) },
		func() assert.Matcher { return assert.ToolCalled(tool()).With(someJSON(t)) },
		func() assert.Matcher { return assert.ToolOrder(tool(), tool()) },
		func() assert.Matcher { return assert.SkillLoaded(oneOf(t, "pdf", "xls")) },
		func() assert.Matcher { return oneOf(t, assert.MaxToolCalls, assert.MaxTokens)(count()) },
		func() assert.Matcher { return assert.MaxDuration(time.Duration(count())) },
	}
	if depth > 0 && rapid.Bool().Draw(t, "nested") {
		kinds = []func() assert.Matcher{
			func() assert.Matcher { return assert.Not(inner()) },
			func() assert.Matcher { return oneOf(t, assert.All, assert.Any)(inner(), inner()) },
			func() assert.Matcher { return assert.JSONPath("$.a", inner()) },
			func() assert.Matcher { return assert.FileContains(path(), inner()) },
		}
	}
	return oneOf(t, kinds...)()
}

func someOutput(t *rapid.T, dir string) assert.Output {
	return assert.Output{
		Reply:     oneOf(t, someText, someJSON)(t),
		FollowUps: oneOf(t, nil, []assert.Turn{{Reply: someJSON(t)}}),
		ToolCalls: oneOf(t, nil, []assert.ToolCall{{Name: "run_command", Args: []byte(someJSON(t))}, {Name: "Read"}}),
		Tools:     oneOf(t, nil, []string{"read_file"}),
		Skills:    oneOf(t, nil, []string{"pdf"}),
		TextOnly:  oneOf(t, false, false, true),
		Dir:       oneOf(t, dir, dir, ""),
		Changes:   oneOf(t, []assert.Change{{Path: "a.json", Kind: oneOf(t, assert.Created, assert.Modified, assert.Removed)}}, []assert.Change{}, nil),
		Usage:     assert.Usage{InputTokens: oneOf(t, 2, 0)},
		Duration:  oneOf[time.Duration](t, 2, 0),
	}
}

func TestACheckAndItsNegationNeverBothPass(t *testing.T) {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		require.NoError(t, seed.Set("1"))
	}
	dir := testenv.Dir(t, testenv.Files{"a.json": `{"a":7}`, "b.txt": "a é", "empty": "", "dir/c.json": "[7]"})
	rapid.Check(t, func(t *rapid.T) {
		m, out := someMatcher(t, 3), someOutput(t, dir)
		// Match is called directly, since Grade would make an error of a panic.
		is, err := m.Match(t.Context(), out)
		not, notErr := assert.Not(m).Match(t.Context(), out)
		twice, _ := assert.Not(assert.Not(m)).Match(t.Context(), out)

		require.False(t, is.Pass && not.Pass, "%v", m)
		require.Equal(t, err != nil, notErr != nil, "%v", m)
		require.Equal(t, is.Pass, twice.Pass, "%v", m)
		require.Equal(t, err != nil || is.Moot, !is.Pass && !not.Pass, "%v", m)
	})
}
