package calibration

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/load/labels"
	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/text/digest"
	"github.com/evals/evals/internal/text/excerpt"
	"github.com/evals/evals/internal/text/jsonenc"
	"github.com/evals/evals/internal/text/secret"
	"github.com/evals/evals/judge"
)

// A question is what the judge is asked at once: a pair, or all the criteria on one output.
type question struct {
	// name follows from what is shown alone, so that no edit to a label or to another line changes it.
	name   string
	labels []*labels.Label
	judge  judge.Judge
	model  string

	once    sync.Once
	answers map[string]answer // by criterion
	err     error
	// graded is set once its case has ended with nothing to cast doubt on the answers.
	graded bool
}

// An answer is the judge's, in the terms of a label.
type answer struct {
	pass, undecided bool
	// reordered is set if it was asked in two orders, and split if that changed it.
	reordered, split bool
	reason           string
}

func (a answer) agrees(label *labels.Label) bool { return !a.undecided && a.pass == label.Pass }

func (f *File) questions(j judge.Judge, model string) (all []*question) {
	byName := map[string]*question{}
	for i := range f.labels {
		label := &f.labels[i]
		shown := []string{jsonenc.Compact(label.Work)}
		if label.Pair {
			shown = append(shown, label.Rival, label.Criterion)
		}
		name := digest.Of(shown...)
		if byName[name] == nil {
			byName[name] = &question{name: name, judge: j, model: model}
			all = append(all, byName[name])
		}
		byName[name].labels = append(byName[name].labels, label)
	}
	return all
}

func (q *question) ask(ctx context.Context) error {
	q.once.Do(func() {
		q.err = errPanicked
		if q.labels[0].Pair {
			q.answers, q.err = q.askPair(ctx)
		} else {
			q.answers, q.err = q.askCriteria(ctx)
		}
	})
	return q.err
}

var errPanicked = errors.New("the judge did not return")

func (q *question) askPair(ctx context.Context) (map[string]answer, error) {
	l := q.labels[0]
	got, err := judge.Prefer(ctx, q.judge, judge.Pair{Prompt: l.Prompt, A: l.Reply, B: l.Rival, Criterion: l.Criterion, Model: q.model})
	return map[string]answer{l.Criterion: {pass: got.Winner == "A", undecided: got.Winner == "", reordered: true, split: got.Split, reason: got.Reason}}, err
}

func (q *question) askCriteria(ctx context.Context) (map[string]answer, error) {
	var criteria []string
	for _, label := range q.labels {
		criteria = append(criteria, label.Criterion)
	}
	slices.Sort(criteria) // so that sorting the file asks nothing new
	var rubric judge.Rubric
	for _, text := range slices.Compact(criteria) {
		rubric.Criteria = append(rubric.Criteria, judge.Criterion{Text: text})
	}
	work := q.labels[0].Work
	got, err := rubric.Grade(ctx, q.judge, judge.Request{Output: work.Output(), Reference: secret.Mask(work.Reference), Guidance: work.Guidance, Model: q.model})
	if len(got.Verdicts) == 0 { // an error beside verdicts only says that one is undecided
		return nil, err
	}
	answers := map[string]answer{}
	for i, v := range got.Verdicts {
		answers[rubric.Criteria[i].Text] = answer{pass: v.Pass, undecided: v.Unknown, reordered: len(v.Votes) > 1, split: v.Split(), reason: v.Reason}
	}
	return answers, nil
}

// An agreement is the check that the judge's answer is the label's.
type agreement struct {
	question *question
	label    *labels.Label
}

func (agreement) Paid() bool { return true }

// RecordsItself leaves the recording to the judge, so that it holds no label.
func (agreement) RecordsItself() tape.Role { return tape.Judge }

func (m agreement) String() string {
	return "labelled " + verdictWord(m.label, m.label.Pass) + onCriterion(m.label.Criterion)
}

func (m agreement) Match(ctx context.Context, _ assert.Output) (assert.Result, error) {
	if err := m.question.ask(ctx); err != nil {
		return assert.Result{}, err
	}
	got := m.question.answers[m.label.Criterion]
	return assert.Result{Pass: got.agrees(m.label), Found: got.word(m.label) + ": " + got.reason}, nil
}

func (a answer) word(label *labels.Label) string {
	if a.undecided {
		return "undecided"
	}
	return verdictWord(label, a.pass)
}

func verdictWord(label *labels.Label, pass bool) string {
	switch {
	case label.Pair && pass:
		return "output_1"
	case label.Pair:
		return "output_2"
	case pass:
		return "pass"
	}
	return "fail"
}

func onCriterion(criterion string) string {
	if criterion == "" {
		return ""
	}
	return ", on " + excerpt.Quote(criterion)
}
