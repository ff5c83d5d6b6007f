package synonyms

import (
	"slices"
	"strings"

	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/text/suggest"
)

// readAssertion reads an object in a list of criteria: a typed check if it has
// an operand, else a sentence, else more of either under keys of its own.
func (c *caseDecoder) readAssertion(item node.Value, negate bool) {
	check := typedCheck{kind: item.Get("type", "kind").Word(), line: item.Line, negate: negate, object: item}
	sentence := item.Get("text", "check", "criterion", "assertion", "expectation", "rubric", "statement", "description", "criteria", "name")
	if (check.kind != "" || sentence.IsText()) && c.reportTypos(item, assertionKeys) || c.addTypedObject(check) {
		return
	}
	if config := item.Get("config"); configuresChecks(config) {
		c.readKeyedCriteria(config, negate)
		return
	}
	operand, onlyNamed := item.Get(operandKeys...), sentence == item.Get("name")
	described := sentence.IsText() && (!onlyNamed || operand.IsNull())
	switch {
	case isJudgeType(check.kind) && item.Get("value", "prompt").IsText():
		sentence, described, onlyNamed = item.Get("value", "prompt"), true, false
	case check.kind != "" && !operand.IsNull() && c.reportMistypedCheck(item.Line, check.kind):
		return
	}
	switch {
	case described:
		if nested := c.readNested(item, sentence, negate); nested && onlyNamed { // the name is their heading
			return
		}
		text := sentence.Text()
		if value := item.Get("value", "values"); !value.IsNull() && value != sentence && !value.IsBool() {
			text += " (" + strings.TrimSpace(check.kind+" "+value.JSON()) + ")"
		} else if expected := item.Get("expected"); onlyNamed && !expected.IsNull() {
			text += ": " + expected.JSON()
		}
		c.addCriterion(spec.Criterion{Line: sentence.Line, Text: text, Negate: negate, Weight: c.weight(item)})
	case check.builder() != nil:
		c.fail(item.Line, "the check %s has nothing to look for; give it a value, a pattern or a path", plain.Word(check.kind))
	case check.kind != "":
		c.cannotRun(item.Line, "it has a check of the unknown type "+plain.Word(check.kind))
	default:
		c.readKeyedCriteria(item, negate)
	}
}

// configuresChecks is true of {contains: [...], regex_not_match: [...]} and of
// {rubric: "a sentence"}.
func configuresChecks(config node.Value) bool {
	for key, value := range config.Pairs() {
		if !isCheckType(key.Value) && (key.Value != "rubric" || !isCriterion(value)) {
			return false
		}
	}
	return config.IsMap() && len(config.Content) > 0
}

// readNested reads the checks and lists of criteria that stand beside an
// object's sentence, and says if there were any.
func (c *caseDecoder) readNested(item, sentence node.Value, negate bool) (found bool) {
	for key, value := range item.Pairs() {
		field := caseField{knownKey: caseKeys.lookup(key.Value), key: key, value: value}
		if value != sentence && !value.IsNull() && !value.IsBool() && (listsChecks(field) || isCheckType(key.Value)) {
			c.readKeyed(key, value, negate)
			found = true
		}
	}
	return found
}

// readKeyedCriteria reads {contains: x}, {must_not: [...]} and {accuracy: "..."}.
func (c *caseDecoder) readKeyedCriteria(item node.Value, negate bool) {
	if len(item.Content) == 0 {
		c.addCriterion(spec.Criterion{Line: item.Line})
	}
	for key, value := range item.Pairs() {
		// Alone, "Summary: is short" is a sentence that YAML took for a map.
		if len(item.Content) == 2 && key.Value != "" && key.Value[0] != '_' || !isLabel(key.Value, value) {
			c.readKeyed(key, value, negate)
		}
	}
}

// isLabel is true of a key that only describes the criteria beside it.
func isLabel(key string, value node.Value) bool {
	known := caseKeys.lookup(key)
	switch {
	case suggest.Fold(key) == "weight", known.role == idRole:
		return true
	case known.role == ignoredRole || known.role == nameRole:
		return known.folded == "" || slices.Contains(strings.Fields(comments), known.name) || !isCriterion(value)
	}
	return false
}

func (c *caseDecoder) readKeyed(key, value node.Value, negate bool) {
	known := caseKeys.lookup(key.Value)
	switch {
	case isCheckType(key.Value):
		c.readOperands(typedCheck{kind: key.Value, negate: negate}, value)
	case known.role >= criteriaRole && known.role <= filesystemRole && !negate:
		c.readGrading(caseField{knownKey: known, key: key, value: value})
	case c.reportMistypedCheck(key.Line, key.Value):
	case value.IsMap() || value.IsList():
		c.readCriteria(value, negate)
	default: // in YAML, a sentence with a colon is a map too
		c.addCriterion(spec.Criterion{Line: key.Line, Text: key.Value + ": " + value.Text(), Negate: negate})
	}
}

func (c *caseDecoder) weight(item node.Value) float64 {
	value := item.Get("weight", "maxscore", "points")
	weight, ok := value.Number()
	if !value.IsNull() && (!ok || weight < 0) {
		c.file.warnOnce("weight", value.Line, "a weight that is not a positive number counts as 1")
		return 0
	}
	return weight
}
