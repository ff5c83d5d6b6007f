package judge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/evals/evals/internal/agents"
	"github.com/evals/evals/internal/model/chat"
	"github.com/evals/evals/internal/tape"
)

// OpenAI returns a judge that asks a model at any OpenAI-compatible endpoint.
//
// One criterion takes one call. Several take two, the second in reverse order,
// and one more for each criterion on which those two disagree. A pass that
// quotes something which is not in the work is not accepted.
//
// The model is the [Model] option, else the request's, else EVALS_JUDGE_MODEL,
// else EVALS_MODEL. The endpoint is the [Endpoint] option, else
// EVALS_JUDGE_BASE_URL and EVALS_JUDGE_API_KEY, else OPENAI_BASE_URL and
// OPENAI_API_KEY. The variables are read at the first call.
func OpenAI(opts ...Option) Judge {
	j := &openAI{}
	for _, opt := range opts {
		opt(&j.options)
	}
	j.client = chat.ForJudge(j.baseURL, j.key)
	return j
}

type openAI struct {
	options
	client *chat.Client
}

// Spec tells the engine who j is.
func (j *openAI) Spec() agents.Spec {
	return agents.Spec{Name: "openai", Paid: true, Model: j.model, Settings: j.settings()}
}

func (j *openAI) inputs() (tape.Inputs, error) {
	in := tape.Inputs{}
	in.Texts(tape.JudgeSettings, j.settings())
	return in, nil
}

func (j *openAI) Grade(ctx context.Context, req Request) (Response, error) {
	if err := cmp.Or(j.validate(), validateCriteria(req.Criteria)); err != nil {
		return Response{}, err
	}
	call := tape.Call{By: "openai", Model: cmp.Or(j.model, req.Model, j.client.Model()), OwnModel: j.model != ""}
	return replayOrPay(ctx, call, j.inputs, req, func(ctx context.Context, req Request) (Response, error) {
		g := &grading{judge: j, req: req, material: materialOf(req, unlisted(ctx, req)...)}
		verdicts, err := g.decide(ctx)
		if err != nil {
			err = fmt.Errorf("judge: %w", err)
		}
		return Response{Verdicts: verdicts, Omitted: g.material.omitted, Misquoted: g.misquoted, Model: g.model, Usage: g.usage}, err
	})
}

func validateCriteria(criteria []string) error {
	if len(criteria) == 0 {
		return errors.New("there are no criteria to judge")
	}
	for i, criterion := range criteria {
		if strings.TrimSpace(criterion) == "" {
			return fmt.Errorf("criterion %d is empty", i+1)
		}
	}
	return nil
}

// A grading is the calls that grade one request.
type grading struct {
	judge    *openAI
	req      Request
	material *material

	misquoted []int
	model     string
	usage     tape.Usage
}

// A vote is the model's answer on one criterion in one call.
type vote struct {
	Evidence, Reason string
	Pass             *bool // nil if it cannot tell
}

func (v vote) passes() bool { return v.Pass != nil && *v.Pass }

func (v vote) agrees(other vote) bool {
	return v.passes() == other.passes() && (v.Pass == nil) == (other.Pass == nil)
}

func (g *grading) decide(ctx context.Context) ([]Verdict, error) {
	votes := make([][]vote, len(g.req.Criteria))
	order := make([]int, len(votes))
	for i := range order {
		order[i] = i
	}
	if err := g.poll(ctx, order, votes); err != nil {
		return nil, err
	}
	if len(order) > 1 {
		// A model's answer leans on what it was asked just before.
		slices.Reverse(order)
		if err := g.poll(ctx, order, votes); err != nil {
			return nil, err
		}
	}
	verdicts := make([]Verdict, len(votes))
	for i := range votes {
		if len(votes[i]) == 2 && !votes[i][0].agrees(votes[i][1]) {
			if err := g.poll(ctx, []int{i}, votes); err != nil {
				return nil, err
			}
		}
		verdicts[i] = g.verdict(i, votes[i])
	}
	return verdicts, nil
}

// poll asks about the criteria at the given indexes, and adds a vote for each.
func (g *grading) poll(ctx context.Context, order []int, votes [][]vote) error {
	answers, reply, err := chat.Ask(ctx, g.judge.client, chat.Request{
		Model:       cmp.Or(g.judge.model, g.req.Model),
		Effort:      cmp.Or(g.judge.effort, g.req.Effort),
		Temperature: g.judge.temperature,
		MaxTokens:   g.judge.maxTokens,
		Messages:    []chat.Message{chat.System(instructions), chat.User(question(g.material, g.req.Criteria, order))},
		Schema:      answerSchema(order),
	}, func(answers map[string]vote) error {
		for _, i := range order {
			if v := answers[criterionID(i)]; v.passes() && !g.material.holds(v.Evidence) {
				return fmt.Errorf("%s passes on evidence that is not in the material: %s", criterionID(i), quote(v.Evidence))
			}
		}
		return nil
	})
	g.model, g.usage = cmp.Or(reply.Model, g.model), g.usage.Plus(reply.Usage)
	if err != nil {
		return err
	}
	for _, i := range order {
		votes[i] = append(votes[i], answers[criterionID(i)])
	}
	return nil
}

// verdict follows the last vote, which is with the majority if there is one: it
// is the only one, agrees with the first, or settles a split.
func (g *grading) verdict(index int, votes []vote) Verdict {
	last, earlier := votes[len(votes)-1], votes[:len(votes)-1]
	verdict := Verdict{Pass: last.passes(), Unknown: last.Pass == nil, Reason: strings.TrimSpace(last.Reason)}
	if g.material.holds(last.Evidence) { // a failure stands, but not its invented quote
		verdict.Evidence = strings.TrimSpace(last.Evidence)
	} else {
		g.misquoted = append(g.misquoted, index)
	}
	if len(earlier) > 0 {
		for _, v := range votes {
			verdict.Votes = append(verdict.Votes, v.passes())
		}
	}
	switch {
	case len(earlier) > 0 && !slices.ContainsFunc(earlier, last.agrees):
		verdict.Pass, verdict.Unknown, verdict.Reason = false, true, "its three answers all differ"
	// With nothing to quote, it says that something is absent.
	case verdict.Pass && verdict.Evidence == "" && len(g.material.omitted) > 0:
		verdict.Pass, verdict.Unknown, verdict.Reason = false, true, "it quotes nothing, and was not shown all of the work"
	}
	return verdict
}
