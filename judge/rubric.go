package judge

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/evals/evals/internal/model/transcript"
)

// A Rubric is criteria with weights, and the share of them that must hold.
// [Criteria] and the criteria in eval files are both graded by one.
type Rubric struct {
	Criteria []Criterion
	// Threshold is a share of the weights. Zero means all.
	Threshold float64
}

// A Criterion is a statement about the work.
type Criterion struct {
	Text string
	// Negate wants the statement not to hold.
	Negate bool
	// Weight counts as 1 if it is zero.
	Weight float64
}

// An Assessment is a judge's response, held against a [Rubric].
type Assessment struct {
	Response
	// Score is the share of the weights that went as wanted.
	Score float64
	Pass  bool
}

// Grade asks j about the work in req, whose Criteria it fills in. No key
// reaches the judge.
func (r Rubric) Grade(ctx context.Context, j Judge, req Request) (Assessment, error) {
	if j == nil {
		return Assessment{}, errNilJudge
	}
	req.Criteria, req.Output = nil, transcript.Masked(req.Output)
	for _, c := range r.Criteria {
		req.Criteria = append(req.Criteria, c.Text)
	}
	if err := validateCriteria(req.Criteria); err != nil {
		return Assessment{}, err
	}
	resp, err := j.Grade(ctx, req)
	if resp, err = counted(req, resp, err); err != nil {
		return Assessment{Response: resp}, err
	}
	var met, total float64
	for i, c := range r.Criteria {
		verdict, weight := resp.Verdicts[i], cmp.Or(c.Weight, 1)
		// The judge fails whatever it could not see.
		if c.Negate && !verdict.Pass && len(resp.Omitted) > 0 {
			return Assessment{Response: resp}, fmt.Errorf(
				"the judge was not shown all of the work, so its failing a criterion proves nothing: %s", strings.Join(resp.Omitted, "; "))
		}
		if total += weight; verdict.Pass != c.Negate {
			met += weight
		}
	}
	const rounding = 1e-9
	return Assessment{resp, met / total, met/total >= cmp.Or(r.Threshold, 1)-rounding}, nil
}
