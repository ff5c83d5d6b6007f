package peers

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"testing"

	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/testutil/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// A suite is a config in a folder of its own under testdata/promptfoo.
type suite struct {
	config string
	needs  string // a program
}

var suites = []suite{
	{config: "assertions/promptfooconfig.yaml"},
	{config: "chats/promptfooconfig.yaml"},
	{config: "csv/promptfooconfig.yaml"},
	{config: "judges/promptfooconfig.yaml"},
	{config: "map/promptfooconfig.json"},
	{config: "node/promptfooconfig.yaml", needs: "node"},
	{config: "node-providers/promptfooconfig.yaml", needs: "node"},
	{config: "promptless/smoke.eval.yaml"},
	{config: "prompts/promptfooconfig.yaml"},
	{config: "python/promptfooconfig.yaml", needs: "python3"},
	{config: "scores/promptfooconfig.yaml"},
	{config: "vars/promptfooconfig.yaml"},
}

func (s suite) name() string { return path.Dir(s.config) }

func (s suite) dir() string { return filepath.Join("testdata", "promptfoo", s.name()) }

func (s suite) golden() string { return s.dir() + ".golden" }

func (s suite) files(t *testing.T) testenv.Files { return testenv.Read(t, s.dir()) }

// A verdict is how a test ended for one prompt, one provider and one set of variables.
// Every provider here replies with the prompt that it was sent, so Reply, which is
// taken before any transform, shows that too. An error has none.
type verdict struct {
	Test    string         `json:"test"`
	Outcome result.Outcome `json:"outcome"`
	Reply   string         `json:"reply,omitempty"`
}

func inOrder(verdicts []verdict) []verdict {
	return slices.SortedFunc(slices.Values(verdicts), func(a, b verdict) int {
		return cmp.Or(cmp.Compare(a.Test, b.Test), cmp.Compare(a.Reply, b.Reply), cmp.Compare(a.Outcome, b.Outcome))
	})
}
