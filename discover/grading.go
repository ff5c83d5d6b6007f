package discover

import (
	"regexp"
	"strings"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/plain"
	"github.com/evals/evals/internal/suggest"
)

// readGrading reads a field that says what must be true after the case.
func (c *foreignCase) readGrading(field caseField) {
	switch field.role {
	case repoStateRole:
		before := len(c.Criteria)
		if c.readCriteria(field.value, false); len(c.Criteria) > before && c.Workspace == Empty {
			c.Workspace = Repo
		}
	case criteriaRole, forbiddenRole:
		if field.name == "graders" {
			c.readGraders(field.value)
		} else {
			c.readCriteria(field.value, field.role == forbiddenRole)
		}
	case expectedRole, referenceRole:
		c.readExpected(field)
	case phrasedRole:
		for _, item := range c.texts(field) {
			if field.name == "expected_output_format" && strings.EqualFold(item.word(), "json") {
				c.addCheck(item.Line, assert.ValidJSON())
			} else if item.word() != "" {
				c.addCriterion(Criterion{Line: item.Line, Text: phrasedKeys[field.name] + item.word()})
			}
		}
	case checksRole:
		for _, item := range c.texts(field) {
			c.addTyped(typedCheck{kind: checkKeys[field.name], line: item.Line, operand: item})
		}
	case toolCallsRole:
		c.readToolCalls(field.value)
	case filesystemRole:
		c.readFilesystem(field)
	}
}

func (c *foreignCase) readExpected(field caseField) {
	_, isFlag := c.file.flag(field)
	switch {
	case field.role == expectedRole && (isFlag || c.entry.route(c.file).key == field.key):
	case field.value.isList():
		c.readCriteria(field.value, false)
	case c.reference.isNull() || field.name == "expected_output":
		c.reference = field.value
	}
}

// A label such as "orchestration_plan" names an outcome and describes nothing.
var outcomeLabel = regexp.MustCompile(`^[a-z][a-z0-9]*(_[a-z0-9]+)+$`)

// readReference uses expected_output and its kin, once the rest is known.
func (c *foreignCase) readReference() {
	text := c.reference.word()
	if c.reference.isMap() {
		text = c.reference.json()
	}
	oneWord := !strings.ContainsAny(text, " \n")
	switch {
	case text == "", oneWord && (c.file.isJSONLSet() || outcomeLabel.MatchString(text)):
	case len(c.Criteria) > 0 || len(c.Checks) > 0:
		c.Reference = text
	case c.ownerStaysQuiet():
	case oneWord && len(text) < 30 || c.reference.isMap():
		c.addCriterion(Criterion{Line: c.reference.Line, Text: "The answer is, in substance: " + text})
	default:
		c.addCriterion(Criterion{Line: c.reference.Line, Text: text})
	}
}

func (c *foreignCase) addCriterion(criterion Criterion) {
	criterion.Path, criterion.Text = c.file.path, strings.TrimSpace(criterion.Text)
	key := Criterion{Text: criterion.Text, Negate: criterion.Negate}
	switch {
	case criterion.Text == "":
		c.fail(criterion.Line, "a criterion is empty; write a sentence, or remove it")
	case !c.said[key] && !c.restatesTrigger(criterion.Text):
		if c.said == nil {
			c.said = map[Criterion]bool{}
		}
		c.said[key] = true
		c.Criteria = append(c.Criteria, criterion)
	}
}

func (c *foreignCase) addCheck(line int, matcher assert.Matcher) bool {
	if err := assert.Validate(matcher); err != nil {
		c.fail(line, "%v", err)
		return false
	}
	c.Checks = append(c.Checks, Check{Line: line, Matcher: matcher})
	return true
}

// readCriteria reads a list of sentences and typed checks.
func (c *foreignCase) readCriteria(list datum, negate bool) {
	if list.isText() && list.word() == "" {
		return
	}
	for item := range list.items() {
		switch {
		case item.isMap():
			c.readAssertion(item, negate)
		case item.isList():
			c.readCriteria(item, negate)
		case item.Tag != "!!str" && !item.isNull():
			c.fail(item.Line, "a criterion must be a sentence or an object, not %s", plain.Line(item.Value))
		case !c.readInlineCheck(item, negate):
			c.addCriterion(Criterion{Line: item.Line, Text: item.text(), Negate: negate})
		}
	}
}

func (c *foreignCase) readGraders(list datum) {
	for item := range list.items() {
		if item.isText() && !strings.Contains(item.word(), " ") {
			c.file.warnOnce("grader", item.Line, `the grader %s is only a name, and checks nothing; make it an object with a "type"`, plain.Quote(item.word(), 40))
		} else {
			c.readCriteria(item, false)
		}
	}
}

// readAssertion reads an object in a list of criteria: a typed check if it has
// an operand, else a sentence, else more of either under keys of its own.
func (c *foreignCase) readAssertion(item datum, negate bool) {
	check := typedCheck{kind: item.get("type", "kind").word(), line: item.Line, negate: negate, object: item}
	sentence := item.get("text", "check", "criterion", "assertion", "expectation", "rubric", "statement", "description", "criteria", "name")
	if (check.kind != "" || sentence.isText()) && c.reportSlips(item, assertionKeys) || c.addTypedObject(check) {
		return
	}
	operand := item.get(operandKeys...)
	described := sentence.isText() && (sentence != item.get("name") || operand.isNull())
	switch {
	case isJudgeType(check.kind) && item.get("value", "prompt").isText():
		sentence, described = item.get("value", "prompt"), true
	case check.kind != "" && !operand.isNull() && nearestCheckType(check.kind) != "":
		c.fail(item.Line, "unknown check %s; did you mean %q?", plain.Quote(check.kind, 60), nearestCheckType(check.kind))
		return
	}
	switch {
	case described:
		text := sentence.text()
		if value := item.get("value", "values"); !value.isNull() && value != sentence && !value.isBool() {
			text += " (" + strings.TrimSpace(check.kind+" "+value.json()) + ")"
		}
		c.addCriterion(Criterion{Line: sentence.Line, Text: text, Negate: negate, Weight: c.weight(item)})
	case check.builder() != nil:
		c.fail(item.Line, "the check %s has nothing to look for; give it a value, a pattern or a path", plain.Quote(check.kind, 60))
	case check.kind != "":
		c.cannotRun(item.Line, "it has a check of the unknown type "+plain.Quote(check.kind, 60))
	default:
		c.readKeyedCriteria(item, negate)
	}
}

// readKeyedCriteria reads {contains: x}, {must_not: [...]} and {accuracy: "..."}.
func (c *foreignCase) readKeyedCriteria(item datum, negate bool) {
	if len(item.Content) == 0 {
		c.addCriterion(Criterion{Line: item.Line})
	}
	for key, value := range item.pairs() {
		known, check := caseKeys.lookup(key.Value), typedCheck{kind: key.Value, line: key.Line, negate: negate}
		switch {
		case known.role >= criteriaRole && known.role <= filesystemRole && !negate:
			c.readGrading(caseField{knownKey: known, key: key, value: value})
		case known.role == remarkRole || known.role == idRole || known.role == nameRole || suggest.Fold(key.Value) == "weight":
		case check.builder() != nil && value.isMap():
			check.object = value
			c.addTyped(check)
		case check.builder() != nil:
			for check.operand = range value.items() {
				c.addTyped(check)
			}
		case nearestCheckType(key.Value) != "":
			c.fail(key.Line, "unknown check %s; did you mean %q?", plain.Quote(key.Value, 60), nearestCheckType(key.Value))
		case value.isMap() || value.isList():
			c.readCriteria(value, negate)
		default: // in YAML, a sentence with a colon is a map too
			c.addCriterion(Criterion{Line: key.Line, Text: key.Value + ": " + value.text(), Negate: negate})
		}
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

// readToolCalls reads names, or {tool, args} objects. Their order counts for a
// skill that may act.
func (c *foreignCase) readToolCalls(list datum) {
	var names []string
	for call := range list.items() {
		name := call.word()
		if call.isMap() {
			name = call.get("tool", "name").word()
		}
		matcher := assert.ToolCalled(name)
		if args := call.get("args", "arguments", "input"); !args.isNull() {
			matcher = matcher.With(args.json())
		}
		if c.addCheck(call.Line, matcher) {
			names = append(names, name)
		}
	}
	if owner := c.file.suite.Target; len(names) > 1 && owner != nil && strings.EqualFold(owner.Tier, "action-allowed") {
		c.addCheck(list.Line, assert.ToolOrder(names...))
	}
}

var (
	changeNames    = []string{"created", "modified", "removed", "unchanged"}
	changeMatchers = map[string]func(string) assert.Matcher{
		"created": assert.FileCreated, "modified": assert.FileModified, "removed": assert.FileRemoved, "unchanged": assert.FileUnchanged,
	}
)

func (c *foreignCase) readFilesystem(field caseField) {
	if !field.value.isMap() {
		c.fail(field.value.Line, "%q takes an object with the lists %s", field.name, strings.Join(changeNames, ", "))
	}
	for key, files := range field.value.pairs() {
		matcher := changeMatchers[suggest.Fold(key.Value)]
		if matcher == nil {
			c.fail(key.Line, "unknown key %s%s", plain.Quote(key.Value, 60), suggest.Hint(key.Value, changeNames))
			continue
		}
		for _, file := range c.texts(caseField{knownKey: knownKey{name: key.Value}, value: files}) {
			c.addCheck(file.Line, matcher(strings.TrimPrefix(file.word(), "/")))
		}
	}
}
