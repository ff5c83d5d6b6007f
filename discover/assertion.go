package discover

import (
	"slices"
	"strings"

	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/text/suggest"
)

// readAssertion reads an object in a list of criteria: a typed check if it has
// an operand, else a sentence, else more of either under keys of its own.
func (c *foreignCase) readAssertion(item datum, negate bool) {
	check := typedCheck{kind: item.get("type", "kind").word(), line: item.Line, negate: negate, object: item}
	sentence := item.get("text", "check", "criterion", "assertion", "expectation", "rubric", "statement", "description", "criteria", "name")
	if (check.kind != "" || sentence.isText()) && c.reportSlips(item, assertionKeys) || c.addTypedObject(check) {
		return
	}
	if config := item.get("config"); configuresChecks(config) {
		c.readKeyedCriteria(config, negate)
		return
	}
	operand, onlyNamed := item.get(operandKeys...), sentence == item.get("name")
	described := sentence.isText() && (!onlyNamed || operand.isNull())
	switch {
	case isJudgeType(check.kind) && item.get("value", "prompt").isText():
		sentence, described, onlyNamed = item.get("value", "prompt"), true, false
	case check.kind != "" && !operand.isNull() && nearestCheckType(check.kind) != "":
		c.fail(item.Line, "unknown check %s; did you mean %q?", plain.Word(check.kind), nearestCheckType(check.kind))
		return
	}
	switch {
	case described:
		if nested := c.readNested(item, sentence, negate); nested && onlyNamed { // the name is their heading
			return
		}
		text := sentence.text()
		if value := item.get("value", "values"); !value.isNull() && value != sentence && !value.isBool() {
			text += " (" + strings.TrimSpace(check.kind+" "+value.json()) + ")"
		} else if expected := item.get("expected"); onlyNamed && !expected.isNull() {
			text += ": " + expected.json()
		}
		c.addCriterion(Criterion{Line: sentence.Line, Text: text, Negate: negate, Weight: c.weight(item)})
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
func configuresChecks(config datum) bool {
	for key, value := range config.pairs() {
		if !isCheckType(key.Value) && (key.Value != "rubric" || !isCriterion(value)) {
			return false
		}
	}
	return config.isMap() && len(config.Content) > 0
}

// readNested reads the checks and lists of criteria that stand beside an
// object's sentence, and says if there were any.
func (c *foreignCase) readNested(item, sentence datum, negate bool) (found bool) {
	for key, value := range item.pairs() {
		field := caseField{knownKey: caseKeys.lookup(key.Value), key: key, value: value}
		if value != sentence && !value.isNull() && !value.isBool() && (listsChecks(field) || isCheckType(key.Value)) {
			c.readKeyed(key, value, negate)
			found = true
		}
	}
	return found
}

// readKeyedCriteria reads {contains: x}, {must_not: [...]} and {accuracy: "..."}.
func (c *foreignCase) readKeyedCriteria(item datum, negate bool) {
	if len(item.Content) == 0 {
		c.addCriterion(Criterion{Line: item.Line})
	}
	for key, value := range item.pairs() {
		// Alone, "Summary: is short" is a sentence that YAML took for a map.
		if len(item.Content) == 2 && key.Value != "" && key.Value[0] != '_' || !isLabel(key.Value, value) {
			c.readKeyed(key, value, negate)
		}
	}
}

// isLabel is true of a key that only describes the criteria beside it.
func isLabel(key string, value datum) bool {
	known := caseKeys.lookup(key)
	switch {
	case suggest.Fold(key) == "weight", known.role == idRole:
		return true
	case known.role == remarkRole || known.role == nameRole:
		return known.folded == "" || slices.Contains(strings.Fields(comments), known.name) || !isCriterion(value)
	}
	return false
}

func (c *foreignCase) readKeyed(key, value datum, negate bool) {
	known := caseKeys.lookup(key.Value)
	switch {
	case isCheckType(key.Value):
		c.readOperands(typedCheck{kind: key.Value, negate: negate}, value)
	case known.role >= criteriaRole && known.role <= filesystemRole && !negate:
		c.readGrading(caseField{knownKey: known, key: key, value: value})
	case nearestCheckType(key.Value) != "":
		c.fail(key.Line, "unknown check %s; did you mean %q?", plain.Word(key.Value), nearestCheckType(key.Value))
	case value.isMap() || value.isList():
		c.readCriteria(value, negate)
	default: // in YAML, a sentence with a colon is a map too
		c.addCriterion(Criterion{Line: key.Line, Text: key.Value + ": " + value.text(), Negate: negate})
	}
}

func (c *foreignCase) weight(item datum) float64 {
	value := item.get("weight", "maxscore", "points")
	weight, ok := value.number()
	if !value.isNull() && (!ok || weight < 0) {
		c.file.warnOnce("weight", value.Line, "a weight that is not a positive number counts as 1")
		return 0
	}
	return weight
}
