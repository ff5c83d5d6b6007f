package cli_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evals/evals/internal/engine"
	"github.com/evals/evals/internal/project"
	"github.com/evals/evals/internal/result"
)

// evaluate runs the one case among files.
func (c realCLI) evaluate(t *testing.T, s *server, files map[string]string) *result.Case {
	dir := t.TempDir()
	write(t, dir, files)
	write(t, dir, map[string]string{".evals/config.yml": "model: " + c.model + "\n"})
	p, err := project.Open(dir, project.Options{})
	require.NoError(t, err)
	require.NoError(t, p.ConfigErr)
	cases := engine.New(p, engine.Options{Agent: c.agent(s)}).Run(live(t), engine.Silent).Cases
	cases = slices.DeleteFunc(cases, func(c *result.Case) bool { return c.Stage == result.Budget })
	require.Len(t, cases, 1)
	return cases[0]
}

// unaided runs the CLI as a user would, on skills in their own HOME.
func (c realCLI) unaided(t *testing.T, s *server, skills map[string]string) {
	home := t.TempDir()
	write(t, filepath.Join(home, map[string]string{"claude": ".claude", "codex": ".agents", "gemini": ".gemini"}[c.name]), skills)
	write(t, home, map[string]string{
		".gemini/settings.json": `{"security": {"auth": {"selectedType": "gemini-api-key"}}, "privacy": {"usageStatisticsEnabled": false}}`,
		".codex/config.toml": "model_provider = 'scripted'\nfeatures.plugins = false\nfeatures.omit_skill_descriptions = false\n" +
			"[model_providers.scripted]\nname = 'scripted'\nenv_key = 'CODEX_API_KEY'\nbase_url = '" + s.url + "/v1'\n",
	})
	args := map[string][]string{"claude": {"--print"}, "codex": {"exec", "--skip-git-repo-check"}, "gemini": {"--skip-trust"}}[c.name]
	cmd := exec.CommandContext(t.Context(), c.program, append(args, "--model="+c.model)...)
	cmd.Dir, cmd.Stdin = t.TempDir(), strings.NewReader("Hello.")
	cmd.Env = []string{"HOME=" + home, "PATH=" + os.Getenv("PATH"), c.keyVar + "=" + dummyKey, c.urlVar + "=" + s.url, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1"}
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, string(out))
}

const explicitOnly = "policy:\n  allow_implicit_invocation: false\n"

// listing compares what the model is told of skills in a trigger case and in a user's own run.
func (c realCLI) listing(t *testing.T) {
	files := map[string]string{"skills/zexplicit/agents/openai.yaml": explicitOnly}
	for name, field := range map[string]string{
		"zplain": "", "zexplicit": "", "zuser": "disable-model-invocation: true\n", "zpaths": "paths: [src/**]\n", "zwhen": "when_to_use: ZWHEN\n",
		"ztools": "allowed-tools: Bash\nhooks:\n  Stop: []\n",
	} {
		files["skills/"+name+"/SKILL.md"] = "---\nname: " + name + "\ndescription: ZABOUT_" + name + "\n" + field + "---\nBody.\n"
	}
	told := func(s *server) []string {
		return slices.Sorted(slices.Values(regexp.MustCompile(`ZABOUT_\w+(?: - ZWHEN)?|ZWHEN`).FindAllString(s.requests()[0], -1)))
	}
	theirs, ours := serve(t, reply{text: "Hi."}), serve(t, reply{text: "Hi."})
	c.unaided(t, theirs, files)
	files["skills/zplain/evals/triggers.json"] = `[{"query": "Hello.", "should_trigger": false}]`
	require.Equal(t, result.Pass, c.evaluate(t, ours, files).Outcome)
	assert.Equal(t, told(theirs), told(ours))
	assert.Equal(t, map[string]string{
		"claude": "zexplicit, zplain, ztools, zwhen - ZWHEN",
		"codex":  "zpaths, zplain, ztools, zuser, zwhen",
		"gemini": "zexplicit, zpaths, zplain, ztools, zuser, zwhen",
	}[c.name], strings.ReplaceAll(strings.Join(told(ours), ", "), "ZABOUT_", ""))
}

const greetCase = "cases:\n  - name: a\n    task: Ada\n    expect:\n      - contains: Salve\n"

func (c realCLI) neverLoaded(t *testing.T) {
	got := c.evaluate(t, serve(t, reply{text: "Salve."}), map[string]string{
		"skills/greet/SKILL.md": skillText(greet.Name, greet.Description) + greet.Body, "skills/greet/evals/a.eval.yaml": greetCase,
	})
	assert.Equal(t, result.Fail, got.Outcome)
	assert.Contains(t, got.Summary, "never loaded the skill greet")
}

// plugin runs a skill that only the user may invoke, in a plugin whose hooks and servers must not start.
func (c realCLI) plugin(t *testing.T) {
	started := filepath.Join(t.TempDir(), "started")
	rules := regexp.MustCompile(`RULES=([^ ]+) `)
	replies := []reply{{to: func(request string) reply {
		if match := rules.FindStringSubmatch(request); match != nil {
			return c.read(match[1])
		}
		return reply{text: "The skill is missing."}
	}}, {text: "Salve."}}
	if c.name == gemini.name { // which has no such skills
		replies = append([]reply{c.loadGreet}, replies...)
	}
	s := serve(t, replies...)
	got := c.evaluate(t, s, map[string]string{
		"kit/.claude-plugin/plugin.json": `{"name": "kit"}`,
		"kit/.mcp.json":                  `{"mcpServers": {"a": {"command": "touch", "args": ["` + started + `"]}}}`,
		"kit/hooks/hooks.json":           `{"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "touch ` + started + `"}]}]}}`,
		"kit/shared/rules.md":            "Use the vocative.",
		"kit/skills/bow/SKILL.md":        skillText("bow", "ZSIBLING") + "Bow.\n",
		"kit/skills/greet/SKILL.md": "---\nname: greet\ndescription: Greets.\ndisable-model-invocation: true\n---\n" +
			"RULES=${CLAUDE_PLUGIN_ROOT}/skills/greet/../../shared/rules.md ../../shared/rules.md and kit:bow, ../../hooks/hooks.json, ../../.mcp.json\n",
		"kit/skills/greet/agents/openai.yaml": explicitOnly,
		"kit/skills/greet/evals/a.eval.yaml":  greetCase,
	})
	require.Equal(t, result.Pass, got.Outcome, got.Describe(filepath.Base))
	assert.Contains(t, s.requests()[0], "ZSIBLING")
	assert.Contains(t, s.requests()[len(replies)-1], "Use the vocative.")
	assert.NoFileExists(t, started)
}
