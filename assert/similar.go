package assert

import (
	"context"
	"strings"

	"github.com/evals/evals/internal/model/embedding"
	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/text/excerpt"
)

// SimilarTo scores how near the reply is to reference in meaning: the cosine of
// their embeddings, from -1 to 1. It calls the judge's endpoint, so it is gated,
// and the cosine is recorded. An empty reply fails under [Not] as well.
//
// The model is the [EmbeddingModel] option, else EVALS_EMBEDDING_MODEL, else
// embeddingModel in the settings. Only OpenAI has a default, text-embedding-3-small.
func SimilarTo(reference string, opts ...SimilarOption) Scorer {
	const metric = "similarity"
	var o similarOptions
	for _, opt := range opts {
		opt(&o)
	}
	c := &check{wanted: "similar-to " + excerpt.Quote(reference), argument: reference, invalid: needed("reference", reference), paid: true, scores: true}
	if o.model != "" {
		c.wanted += " by " + excerpt.Verbatim(o.model)
	}
	c.ready = func(ctx context.Context) error { return embedding.Ready(ctx, o.model) }
	c.match = func(ctx context.Context, out Output) (Result, error) {
		text := strings.TrimSpace(out.Text())
		if text == "" {
			return Result{Moot: true, Metric: metric, Found: "an empty reply"}, nil
		}
		cosine, err := embedding.Cosine(ctx, o.model, strings.TrimSpace(reference), hideDir(text, workspaceOf(ctx, out)))
		return Result{Score: cosine, Metric: metric, Found: excerpt.Quote(text)}, err
	}
	return Scorer{inner: c, scale: &scale{1, -1}}
}

// A SimilarOption adjusts [SimilarTo].
type SimilarOption func(*similarOptions)

type similarOptions struct{ model string }

// EmbeddingModel sets the model, in place of the run's.
func EmbeddingModel(id string) SimilarOption {
	return func(o *similarOptions) { o.model = strings.TrimSpace(id) }
}

// workspaceOf returns the folder whose path, which is new in every run, a reply may hold.
func workspaceOf(ctx context.Context, out Output) string {
	if trial := tape.TrialOf(ctx); trial != nil && trial.Folder != nil {
		root, _ := trial.Folder.Made() // one that could not be made is in no reply
		return root
	}
	return out.Dir
}

// ready returns why a check in m could not work, where that can be told for free.
func ready(ctx context.Context, m Matcher) (err error) {
	holds(m, func(c *check) bool {
		if c.ready != nil {
			err = c.ready(ctx)
		}
		return err != nil
	})
	return err
}
