package chat

import (
	"cmp"
	"os"
	"strings"
)

const defaultBaseURL = "https://api.openai.com/v1"

// A setting is a value and the name by which a user would change it.
type setting struct {
	value, name string
}

func env(name string) setting { return setting{strings.TrimSpace(os.Getenv(name)), name} }

// A config says where calls go, and which model serves those that name none.
type config struct {
	baseURL, key, model setting
}

// ForAgent returns a client for OPENAI_BASE_URL, OPENAI_API_KEY and
// EVALS_MODEL, which it reads at its first call through an open gate. A baseURL
// or key given here takes the place of both endpoint variables.
func ForAgent(baseURL, key string) *Client {
	return newClient(func() config { return agentConfig().at(baseURL, key, "agent.Endpoint") })
}

// ForJudge is [ForAgent] with the EVALS_JUDGE_ variables coming first.
func ForJudge(baseURL, key string) *Client {
	return newClient(func() config { return judgeConfig().at(baseURL, key, "judge.Endpoint") })
}

func agentConfig() config {
	return config{env("OPENAI_BASE_URL"), env("OPENAI_API_KEY"), env("EVALS_MODEL")}
}

func judgeConfig() config {
	agent := agentConfig()
	judge := config{env("EVALS_JUDGE_BASE_URL"), env("EVALS_JUDGE_API_KEY"), env("EVALS_JUDGE_MODEL")}
	judge.model = setting{cmp.Or(judge.model.value, agent.model.value), "EVALS_JUDGE_MODEL or EVALS_MODEL"}
	if judge.baseURL.value == "" {
		judge.baseURL = agent.baseURL
	}
	// The agent's key goes nowhere but to the agent's endpoint.
	if judge.key.value == "" && judge.address() == agent.address() {
		judge.key = agent.key
	}
	return judge
}

func (c config) at(baseURL, key, option string) config {
	if baseURL != "" || key != "" {
		c.baseURL = setting{strings.TrimSpace(baseURL), "the base URL given to " + option}
		c.key = setting{strings.TrimSpace(key), "the key given to " + option}
	}
	return c
}

func (c config) address() string {
	return strings.TrimRight(cmp.Or(c.baseURL.value, defaultBaseURL), "/")
}
