package synonyms

import (
	"slices"
	"strings"

	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/text/lazyregexp"
	"github.com/evals/evals/internal/text/plain"
)

// This file reads "expected", "expected_output" and their kin.

var (
	// A label such as "orchestration_plan" names an outcome and describes nothing.
	outcomeLabel = lazyregexp.New(`^[a-z][a-z0-9]*(_[a-z0-9]+)+$`)
	// Under these keys a sentence sums up the criteria beside it.
	summaryKeys = strings.Fields("expected_output expected_result expected_outcome ground_truth reference_answer")
)

// readReference makes a criterion of each expected answer, once the rest is
// known. One that only describes what the criteria grade guides the judge.
func (c *caseDecoder) readReference() {
	judged, checked := len(c.Criteria) > 0, len(c.Checks) > 0
	for _, field := range c.references {
		value, text := field.value, field.value.Word()
		if value.IsMap() {
			text = value.JSON()
		}
		oneWord := !strings.ContainsAny(text, " \n")
		isLabel := field.name == "expected_output" && oneWord && (outcomeLabel.MatchString(text) && (judged || !checked) || judged && c.file.isJSONLSet())
		onlyQuiet := !judged && !checked && c.ownerMustNotTrigger()
		switch {
		case text == "", text == c.Reference, onlyQuiet && isCriterion(value):
		case isLabel, onlyQuiet:
			c.warn(value.Line, "the label %s is not graded; to check it, write a criterion or a check", plain.Quote(text, 80))
		case judged && isCriterion(value) && slices.Contains(summaryKeys, field.name):
			c.Reference = strings.TrimSpace(c.Reference + "\n\n" + text)
		case oneWord && len(text) < 30 || value.IsMap():
			c.addCriterion(spec.Criterion{Line: value.Line, Text: "The answer is, in substance: " + text})
		default:
			c.addCriterion(spec.Criterion{Line: value.Line, Text: text})
		}
	}
}
