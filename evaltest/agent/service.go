package agent

import (
	"github.com/evals/evals/internal/agents/service"
	"github.com/evals/evals/internal/project/config"
)

// HTTP returns the service at a URL as an agent. It sends one request for each
// turn, and is gated, recorded and replayed like a model. A replay needs neither
// the service nor its variables. A mistake in s makes every run an error.
//
// An HTML page, a body with an "error", and anything but text at Reply are
// errors. A variable's value is masked unless it is the address or has under 8
// characters; an answer that holds so short a key is an error.
func HTTP(s Service) Agent { return service.New(config.Service(s)) }

// A Service says how to ask a service, and where its reply is.
//
// URL, Headers and Body are templates. ${NAME} is an environment variable, for
// an address or a key. The placeholders are filled as data, escaped for their place:
//
//	{{prompt}}        the user's message
//	{{history}}       the earlier turns, as a list of {"role", "content"}
//	{{messages}}      that list, with the instructions before and the message after
//	{{session}}       an id for the conversation
//	{{instructions}}  the task's system prompt
//	{{vars.name}}     a column of the case's row, or one of its variables
//	{{model}}         the task's model
type Service struct {
	URL string
	// Method defaults to POST where there is a Body, and else to GET.
	Method  string
	Headers map[string]string
	// Body is JSON, a form or plain text, as it looks or as a Content-Type header says.
	Body string

	// Reply is the path to the reply's text, such as $.choices[0].message.content.
	// Without one, the whole body is the reply. The pieces of a stream are joined.
	Reply string
	// ToolCalls is the path to a list of calls, each with a name and arguments.
	// End it with ? if the service leaves an empty list out.
	ToolCalls string
	// Context is the path to the documents that it retrieved, and may end with ? too.
	Context string
	// Usage is the path to an object with input_tokens, output_tokens and cost.
	Usage string
	// Session is the path to the service's own id for the conversation, or
	// "header:Name". Without one, {{session}} is a new UUID.
	Session string

	// Event names the events of a stream that hold the reply, by their SSE name
	// or their "type". Done is text without which a stream is unfinished.
	Event, Done string

	// Files and Version are what the answers depend on, as with [Paid]. A change
	// to either makes the recordings stale, as does any above but to a key or the host.
	Files   []string
	Version string
}
