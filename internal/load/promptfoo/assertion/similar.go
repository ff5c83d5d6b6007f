package assertion

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/text/lazyregexp"
)

func (a assertion) similar() error {
	least := a.limit(0.75)
	if least <= -1 || least > 1 {
		return errors.New("the threshold must be above -1 and at most 1, or every reply gives the same verdict")
	}
	model, err := a.embeddingModel()
	if err != nil {
		return err
	}
	err = a.from(func(value node.Value) (test, error) {
		var cosines []assert.Scorer
		for item := range value.Items() {
			reference, err := sentenceOf(item)
			if err != nil {
				return nil, err
			}
			cosines = append(cosines, assert.SimilarTo(reference, model).As("similarity"))
		}
		if len(cosines) == 0 {
			return nil, errEmpty
		}
		return nearAny(cosines, least, a.rule.negated), nil
	})
	r := a.rule
	r.wanted += fmt.Sprintf(", at least %g", least)
	r.score, r.ready = r.test, assert.SimilarTo("any text", model).Ready
	return err
}

// nearAny goes by the first cosine that reaches least, or else by the highest.
// One that equals it passes both the assertion and its negation.
func nearAny(cosines []assert.Scorer, least float64, negated bool) test {
	const epsilon = 0x1p-52
	return func(ctx context.Context, s subject) (assert.Result, error) {
		best := assert.Result{Score: math.Inf(-1)}
		for i := 0; i < len(cosines) && !best.Pass; i++ {
			got, err := cosines[i].Match(ctx, s.Output)
			if err != nil || got.Moot {
				return got, err
			}
			if got.Pass = got.Score >= least-epsilon; negated {
				got.Pass = got.Score > least+epsilon
			}
			if got.Score > best.Score {
				best = got
			}
		}
		if negated {
			best.Score = 1 - best.Score
		}
		return best, nil
	}
}

var embeddingID = lazyregexp.New(`^[^:]+:embeddings?:(.+)$`)

// embeddingModel reads the model's name only: the run says where it is served.
// A test's provider is mostly its judge, and then names none.
func (a assertion) embeddingModel() (assert.SimilarOption, error) {
	own := a.at.field("provider")
	named := either(own, a.Options.field("provider"))
	meant := either(named.field("embedding"), own)
	named = either(meant, named)
	if match := embeddingID.FindStringSubmatch(either(named.field("id"), named).Word()); match != nil {
		return assert.EmbeddingModel(match[1]), nil
	}
	if !meant.IsNull() {
		return nil, fmt.Errorf("the embedding provider %s is not supported; write it as openai:embedding:<model>", shown(meant.Value))
	}
	return assert.EmbeddingModel(""), nil
}
