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
		c.refuseRest(item, config)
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
	// A type is only a label if a sentence says all that there is to check.
	labelled := check.kind == "" || isJudgeType(check.kind) || operand.IsNull() && (!onlyNamed || isCriterion(sentence))
	switch {
	case described && labelled:
		c.readSentence(item, sentence, onlyNamed, negate)
	case check.builder() != nil:
		c.fail(item.Line, "the check %s has nothing to look for; give it a value, a pattern or a path", plain.Word(check.kind))
	case check.kind != "":
		c.reportUnknownCheck(item.Line, check.kind)
	default:
		c.readKeyedCriteria(item, negate)
	}
}

// readSentence reads a criterion with the keys beside it.
func (c *caseDecoder) readSentence(item, sentence node.Value, onlyNamed, negate bool) {
	read := c.readNested(item, sentence, negate)
	if len(read) == 0 || !onlyNamed { // else the name is their heading
		text, kind := sentence.Text(), item.Get("type", "kind").Word()
		value, expected := item.Get("value", "values"), item.Get("expected")
		switch {
		case !value.IsNull() && value != sentence && !value.IsBool():
			text, read = text+" ("+strings.TrimSpace(kind+" "+value.JSON())+")", append(read, value)
		case onlyNamed && !expected.IsNull(), !expected.IsNull() && !expected.IsBool():
			text, read = text+": "+expected.JSON(), append(read, expected)
		}
		c.addCriterion(spec.Criterion{Line: sentence.Line, Text: text, Negate: negate, Weight: c.weight(item)})
	}
	for key, value := range item.Pairs() {
		if wanted, ok := sentenceOptions[suggest.Fold(key.Value)]; ok && (wanted == "" || strings.EqualFold(value.Word(), wanted)) {
			read = append(read, value)
		}
	}
	c.refuseRest(item, append(read, sentence)...)
}

// sentenceOptions change nothing about a criterion if they have this value, or
// any value. A criterion must be met in full, which is past any threshold.
var sentenceOptions = map[string]string{
	"expected": "true", "value": "true", "negate": "false",
	"threshold": "", "passthreshold": "", "model": "", "judgemodel": "",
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
// object's sentence, and returns their values.
func (c *caseDecoder) readNested(item, sentence node.Value, negate bool) (read []node.Value) {
	for key, value := range item.Pairs() {
		field := caseField{knownKey: caseKeys.lookup(key.Value), key: key, value: value}
		another := (field.role == criteriaRole || field.role == forbiddenRole) && value.IsText() && isCriterion(value)
		if value != sentence && !value.IsNull() && !value.IsBool() && (another || listsChecks(field) || isCheckType(key.Value)) {
			c.readKeyed(key, value, negate)
			read = append(read, value)
		}
	}
	return read
}

// readKeyedCriteria reads {contains: x}, {must_not: [...]} and {accuracy: "..."}.
func (c *caseDecoder) readKeyedCriteria(item node.Value, negate bool) {
	if _, weighs := item.Get("weight", "maxscore").Number(); len(item.Content) == 0 || len(item.Content) == 2 && weighs {
		c.addCriterion(spec.Criterion{Line: item.Line})
		return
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
		return isComment(known) || !isCriterion(value)
	}
	return false
}

// These hold a program, which a judge would only read.
var codeKeys = strings.Fields("script command cmd run exec shell python javascript js code function")

func (c *caseDecoder) readKeyed(key, value node.Value, negate bool) {
	known := caseKeys.lookup(key.Value)
	switch {
	case isCheckType(key.Value):
		c.readOperands(typedCheck{kind: key.Value, negate: negate}, value)
	case known.role >= criteriaRole && known.role <= filesystemRole && !negate:
		c.readGrading(caseField{knownKey: known, key: key, value: value})
	case c.reportMistypedCheck(key.Line, key.Value):
	case slices.Contains(codeKeys, key.Value):
		c.reportUnknownCheck(key.Line, key.Value)
	case value.IsMap() || value.IsList():
		c.readCriteria(value, negate)
	default: // in YAML, a sentence with a colon is a map too
		c.addCriterion(spec.Criterion{Line: key.Line, Text: key.Value + ": " + value.Text(), Negate: negate})
	}
}

func (c *caseDecoder) weight(item node.Value) float64 {
	value := item.Get("weight", "maxscore", "points")
	weight, ok := value.Number()
	switch {
	case ok && weight < 0:
		c.fail(value.Line, `a weight below 0 makes a penalty of a criterion; list it under "must_not"`)
	case !ok && !value.IsNull():
		c.warn(value.Line, "a weight that is not a number counts as 1")
	default:
		return weight
	}
	return 0
}
