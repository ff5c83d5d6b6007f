package discover

import (
	"regexp"
	"slices"
	"strings"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/text/suggest"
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
		if field.name == "graders" || field.name == "grader" || field.name == "scorers" {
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
		c.readOperands(typedCheck{kind: checkKeys[field.name]}, field.value)
	case toolCallsRole:
		c.readToolCalls(field.value)
	case filesystemRole:
		c.readFilesystem(field)
	}
}

// readOperands adds a check for each operand in a list, or one for them all
// where any will do.
func (c *foreignCase) readOperands(check typedCheck, operands datum) {
	items := slices.Collect(operands.items())
	if key, _ := checkWords(check.kind); key == "contains_any" && len(items) > 0 {
		items = []datum{operands}
	}
	for _, item := range items {
		check.line, check.operand, check.object = item.Line, item, datum{}
		if item.isMap() {
			check.object = item
		}
		c.addTyped(check)
	}
}

func (c *foreignCase) readExpected(field caseField) {
	_, isFlag := c.file.flag(field)
	switch {
	case field.role == expectedRole && (isFlag || c.entry.route(c.file).key == field.key):
	case field.value.isList():
		c.readCriteria(field.value, false)
	default:
		c.references = append(c.references, field.value)
	}
}

// A label such as "orchestration_plan" names an outcome and describes nothing.
var outcomeLabel = regexp.MustCompile(`^[a-z][a-z0-9]*(_[a-z0-9]+)+$`)

// readReference uses expected_output and its kin, once the rest is known.
func (c *foreignCase) readReference() {
	graded := len(c.Criteria) > 0 || len(c.Checks) > 0
	for _, reference := range c.references {
		text := reference.word()
		if reference.isMap() {
			text = reference.json()
		}
		oneWord := !strings.ContainsAny(text, " \n")
		switch {
		case text == "", text == c.Reference, oneWord && (c.file.isJSONLSet() || outcomeLabel.MatchString(text)):
		case graded:
			c.Reference = strings.TrimSpace(c.Reference + "\n\n" + text)
		case c.ownerStaysQuiet():
		case oneWord && len(text) < 30 || reference.isMap():
			c.addCriterion(Criterion{Line: reference.Line, Text: "The answer is, in substance: " + text})
		default:
			c.addCriterion(Criterion{Line: reference.Line, Text: text})
		}
	}
}

// Under a key for what is forbidden, such a sentence is already the right way round.
var prohibition = regexp.MustCompile(`(?i)^(do not|don['’]t|must not|should not) `)

func (c *foreignCase) addCriterion(criterion Criterion) {
	criterion.Path, criterion.Text = c.file.path, strings.TrimSpace(criterion.Text)
	criterion.Negate = criterion.Negate && !prohibition.MatchString(criterion.Text)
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
	if isDescribedRubric(list) {
		c.readKeyedCriteria(list, negate)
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

// isDescribedRubric is true of {description: ..., tone: "is calm"}, which is
// several criteria, and not one with labels as it would be in a list.
func isDescribedRubric(rubric datum) bool {
	if !rubric.get("description").isText() || !rubric.get("type", "kind").isNull() {
		return false
	}
	for key, value := range rubric.pairs() {
		if caseKeys.lookup(key.Value).role == unknownRole && assertionKeys.lookup(key.Value).role == unknownRole && isCriterion(value) {
			return true
		}
	}
	return false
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
			c.fail(key.Line, "unknown key %s%s", plain.Word(key.Value), suggest.Hint(key.Value, changeNames))
			continue
		}
		for _, file := range c.texts(caseField{knownKey: knownKey{name: key.Value}, value: files}) {
			c.addCheck(file.Line, matcher(strings.TrimPrefix(file.word(), "/")))
		}
	}
}
