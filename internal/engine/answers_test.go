package engine_test

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	evals "github.com/evals/evals/assert"
	"github.com/evals/evals/evaltest/agent"
)

func TestReadingTheSuiteIsAnError(t *testing.T) {
	const suite = "cases:\n  - name: c\n    task: Say the word.\n    expect:\n      - contains: \"marmalade\"\n"
	call := func(tool, arg, result string) evals.ToolCall {
		args, _ := json.Marshal(map[string]string{"input": arg})
		return evals.ToolCall{Name: tool, Args: args, Result: result}
	}
	quoted, _ := json.Marshal(suite)
	const path = "/home/another/clone/evals/e.eval.yaml"
	for name, test := range map[string]struct {
		call evals.ToolCall
		want string
	}{
		"by its text":          {call("Bash", "cat ../*/*/*.yaml", suite), "error"},
		"as JSON":              {call("fetch", "", string(quoted)), "error"},
		"with no result shown": {call("read_file", path, ""), "error"},
		"in part":              {call("Bash", "tail -1 "+path, `- contains: "marmalade"`), "error"},
		"by a search":          {call("Grep", "contains", path+`:5:      - contains: "marmalade"`), "error"},
		"refused":              {call("Bash", "cat "+path+"; true", "cat: "+path+": No such file or directory"), "pass"},
		"listed":               {call("Bash", "find /home", path), "pass"},
		"its own of that name": {call("read_file", "evals/e.eval.yaml", "cases:\n  - name: c\n    task: Say the word.\n"), "pass"},
		"the answer elsewhere": {call("read_file", "words.txt", "Say the word.\nmarmalade"), "pass"},
	} {
		t.Run(name, func(t *testing.T) {
			runs := 0
			r := newRig(t, files{"evals/e.eval.yaml": suite}).with(agent.Paid(agent.Func(func(context.Context, agent.Task) (evals.Output, error) {
				runs++
				return evals.Output{Reply: "marmalade", ToolCalls: []evals.ToolCall{test.call}}, nil
			})))
			for _, run := range []results{r.record(), r.replay()} {
				require.Equal(t, map[string]string{"e/c": test.want}, run.outcomes(), run.text("e/c"))
				assert.Equal(t, test.want == "error", strings.Contains(run.text("e/c"), "the agent read evals/e.eval.yaml"))
			}
			assert.Equal(t, 1, runs)
		})
	}
}
