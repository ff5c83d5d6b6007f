package judge

import (
	"cmp"
	"context"

	"github.com/evals/evals/internal/judging"
	"github.com/evals/evals/internal/model/chat"
)

// OpenAI returns a judge that asks a model at any OpenAI-compatible endpoint.
//
// One criterion takes one call. Several take two, the second in reverse order,
// and one more for each criterion on which those two disagree. A call holds at
// most 25. A pass that quotes something which is not in the work is not accepted.
//
// The model is the [Model] option, else the request's, else EVALS_JUDGE_MODEL,
// else EVALS_MODEL. The endpoint is the [Endpoint] option, else
// EVALS_JUDGE_BASE_URL and EVALS_JUDGE_API_KEY, else OPENAI_BASE_URL and
// OPENAI_API_KEY. The variables are read at the first call.
//
// Quotes are compared by whole words, whatever their case, spacing and
// punctuation. The criteria, guidance, context and reference answer are not
// evidence. A failure whose quote is not found stands, and no negation makes a
// pass of it.
func OpenAI(opts ...Option) Judge {
	o := applyOptions("OpenAI", opts)
	o.unsuited = o.cliOnly
	return &builtIn{options: o, provider: endpoint{chat.ForJudge(o.baseURL, o.key, o.headers...)}}
}

// An endpoint provides a model through an OpenAI-compatible API.
type endpoint struct{ *chat.Client }

func (endpoint) Name() string { return "openai" }

func (endpoint) blind() string { return "" }

func (e endpoint) model(_ context.Context, asked string) (model, fallback string, err error) {
	return cmp.Or(asked, e.Model()), "", nil
}

func (e endpoint) ready(_ context.Context, model string) error {
	if cmp.Or(model, e.Model()) == "" {
		return judging.ErrNoModel
	}
	return nil
}
