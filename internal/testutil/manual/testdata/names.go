// The names that a Go block of the manual may use without declaring them.
package snippets

var (
	t    *testing.T
	ctx  context.Context
	out  assert.Output
	err  error
	task agent.Task
	cmd  *exec.Cmd

	prompt, question, reply, answer string

	myAgent, a agent.Agent
	bot        *Bot

	support, refunds interface{ New(*http.Client) *Bot }
	orders           interface {
		Find(context.Context, json.RawMessage) (string, error)
	}
	tests []struct{ name, message, criterion string }
)

type Bot struct {
	Reply     func(context.Context, string) (string, error)
	ReplyWith func(context.Context, string, []agent.Tool) (string, error)
	Open      func() interface {
		Send(context.Context, string) (string, error)
		Close()
	}
}
