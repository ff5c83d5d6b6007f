package agent

import (
	"cmp"
	"context"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/agents/toolloop"
	"github.com/evals/evals/internal/model/chat"
	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/traits"
)

// OpenAI returns an agent that is a model at any OpenAI-compatible endpoint, in
// a loop with the tools load_skill, read_file, list_files, write_file and, if
// the host allows a shell, run_command. The file tools cannot leave the task's
// workspace. It has 25 turns to answer each message, unless [MaxTurns] says otherwise.
//
// The model is the [Model] option, else the task's, else EVALS_MODEL. The
// endpoint is the [Endpoint] option, else OPENAI_BASE_URL and OPENAI_API_KEY.
// The variables are read at the first call.
func OpenAI(opts ...Option) Agent {
	o := applyOptions(opts)
	return &openAIAgent{o, &toolloop.Loop{Client: chat.ForAgent(o.baseURL, o.key), MaxTurns: o.maxTurns, MaxTokens: o.maxTokens, Temperature: o.temperature}}
}

type openAIAgent struct {
	options
	loop *toolloop.Loop
}

func (a *openAIAgent) Traits() traits.Traits {
	return traits.Traits{Name: "openai", Paid: true, Model: a.model, Settings: a.settings()}
}

func (a *openAIAgent) Run(ctx context.Context, task Task) (assert.Output, error) {
	if err := unsuited("OpenAI", a.cliOnly); err != nil {
		return assert.Output{}, err
	}
	if tape.Check(ctx) != nil {
		return assert.Output{}, tape.Enter(ctx)
	}
	task.Model = cmp.Or(a.model, task.Model)
	return a.loop.Run(ctx, task)
}
