package adk

import (
	"slices"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/judge"
)

// rubricType marks the rubrics of a case or a turn that [judgedRubrics] grades.
const rubricType = "FINAL_RESPONSE_QUALITY"

// A rubric is a sentence that must be true of a reply.
type rubric struct {
	line       int
	text, kind string
}

func (d *decoder) rubrics(owner node.Value) (all []rubric) {
	for _, v := range d.list(owner.Get("rubrics"), "rubrics") {
		d.allow(v, "a rubric", "rubric_id rubric_content type")
		content := v.Get("rubriccontent")
		d.allow(content, "rubric_content", "text_property")
		text := content.Get("textproperty").Word()
		if text == "" {
			d.errorf(v.Line, "a rubric needs text in rubric_content.text_property")
		}
		all = append(all, rubric{v.Line, text, v.Get("type").Word()})
	}
	return all
}

// ownRubrics reads those of a case or a turn, where ADK passes over other types.
func (d *decoder) ownRubrics(owner node.Value) []rubric {
	all := d.rubrics(owner)
	for _, r := range all {
		if r.kind != rubricType {
			d.errorf(r.line, "nothing would grade this rubric: only the type %s is supported", rubricType)
		}
	}
	return all
}

func sizeOf(rubrics []rubric) (n int) {
	const overhead = 64
	for _, r := range rubrics {
		n += len(r.text) + overhead
	}
	return n
}

// byRubrics scores the share of all verdicts, on all turns, that are passes.
func (d *decoder) byRubrics(c criterion, talk conversation) assert.Scorer {
	var members []assert.Matcher
	for i, t := range talk.turns {
		var texts []string
		for _, r := range slices.Concat(c.rubrics, talk.rubrics, t.rubrics) {
			texts = append(texts, r.text)
		}
		if texts == nil {
			d.errorf(t.line, "%s has no rubrics for this turn; add some to the config or the case", c.metric)
		}
		share := assert.Score(judge.Criteria(texts...))
		if talk.plan != "" {
			return assert.MeanOfTurns(share)
		}
		members = append(members, assert.Weight(float64(len(texts)), assert.OnTurn(i+1, share)))
	}
	return assert.Mean(members...)
}
