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

// A config says where calls go and how, and what serves those that name no model or effort.
type config struct {
	owner                 string // the package whose options apply
	baseURL, key, headers setting
	ownHeaders            []Header
	model, effort         setting
	// choice names the API, and chooser is the variable that changes it for this client.
	choice  setting
	chooser string
}

// ForAgent returns a client for OPENAI_BASE_URL, OPENAI_API_KEY, EVALS_HEADERS,
// EVALS_API and EVALS_MODEL, which it reads at its first call through an open
// gate. A baseURL or key given here takes the place of the first three.
func ForAgent(baseURL, key string, headers ...Header) *Client {
	return newClient(func() config { return agentConfig().at(baseURL, key, headers) })
}

// ForJudge is [ForAgent] with the EVALS_JUDGE_ variables coming first.
func ForJudge(baseURL, key string, headers ...Header) *Client {
	return newClient(func() config { return judgeConfig().at(baseURL, key, headers) })
}

func agentConfig() config {
	return config{
		owner: "agent", baseURL: env("OPENAI_BASE_URL"), key: env("OPENAI_API_KEY"), headers: env("EVALS_HEADERS"),
		model: env("EVALS_MODEL"), effort: env("EVALS_EFFORT"), choice: env("EVALS_API"), chooser: "EVALS_API",
	}
}

func judgeConfig() config {
	agent := agentConfig()
	judge := config{
		owner: "judge", baseURL: env("EVALS_JUDGE_BASE_URL").or(agent.baseURL), key: env("EVALS_JUDGE_API_KEY"), headers: env("EVALS_JUDGE_HEADERS"),
		model:  setting{env("EVALS_JUDGE_MODEL").or(agent.model).value, "EVALS_JUDGE_MODEL or EVALS_MODEL"},
		choice: env("EVALS_JUDGE_API").or(agent.choice), chooser: "EVALS_JUDGE_API",
	}
	// The agent's key and headers go nowhere but to the agent's endpoint.
	if judge.address() == agent.address() {
		judge.key, judge.headers = judge.key.or(agent.key), judge.headers.or(agent.headers)
	}
	return judge
}

func (s setting) or(other setting) setting {
	if s.value == "" {
		return other
	}
	return s
}

func (c config) at(baseURL, key string, headers []Header) config {
	if c.ownHeaders = headers; baseURL != "" || key != "" {
		c.baseURL = setting{strings.TrimSpace(baseURL), "the base URL given to " + c.owner + ".Endpoint"}
		c.key = setting{strings.TrimSpace(key), "the key given to " + c.owner + ".Endpoint"}
		c.headers = setting{}
	}
	return c
}

func (c config) address() string {
	return strings.TrimRight(cmp.Or(c.baseURL.value, defaultBaseURL), "/")
}

// HasEndpoints reports whether the environment names the agent's endpoint, and the judge's.
func HasEndpoints() (agent, judge bool) {
	agent = strings.TrimSpace(os.Getenv("OPENAI_BASE_URL")) != ""
	return agent, agent || strings.TrimSpace(os.Getenv("EVALS_JUDGE_BASE_URL")) != ""
}
