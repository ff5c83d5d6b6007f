package synonyms

import (
	"cmp"
	"slices"
	"strings"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/text/lazyregexp"
	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/text/suggest"
)

// readGrading reads a field that says what must be true after the case.
func (c *caseDecoder) readGrading(field caseField) {
	switch field.role {
	case repoStateRole:
		before := len(c.Criteria)
		if c.readCriteria(field.value, false); len(c.Criteria) > before && c.Workspace == spec.Empty {
			c.Workspace = spec.Repo
		}
	case criteriaRole, forbiddenRole:
		if slices.Contains(graderKeys, field.name) {
			c.readGraders(field.value)
		} else {
			c.readCriteria(field.value, field.role == forbiddenRole)
		}
	case expectedRole, referenceRole:
		c.readExpected(field)
	case phrasedRole:
		for _, item := range c.texts(field) {
			if strings.Contains(field.name, "_not_") && !c.succeeded(item.Line, c.refuseUnseen(item.Word())) {
				continue
			}
			if field.name == "expected_output_format" && strings.EqualFold(item.Word(), "json") {
				c.addCheck(item.Line, assert.ValidJSON())
			} else if item.Word() != "" {
				c.addCriterion(spec.Criterion{Line: item.Line, Text: phrasedKeys[field.name] + item.Word()})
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
func (c *caseDecoder) readOperands(check typedCheck, operands node.Value) {
	items := slices.Collect(operands.Items())
	if key, _ := checkWords(check.kind); key == "contains_any" && len(items) > 0 {
		items = []node.Value{operands}
	}
	for _, item := range items {
		check.line, check.operand, check.object = item.Line, item, node.Value{}
		if item.IsMap() {
			check.object = item
		}
		c.addTyped(check)
	}
}

func (c *caseDecoder) readExpected(field caseField) {
	_, isFlag := c.file.flag(field)
	switch {
	case field.role == expectedRole && (isFlag || c.entry.route(c.file).key == field.key):
	case field.value.IsList():
		c.readCriteria(field.value, false)
	default:
		c.references = append(c.references, field)
	}
}

// Under a key for what is forbidden, such a sentence is already the right way round.
var prohibition = lazyregexp.New(`(?i)^(do not|don['’]t|must not|should not) `)

func (c *caseDecoder) addCriterion(criterion spec.Criterion) {
	criterion.Path, criterion.Text = c.file.Path, strings.TrimSpace(criterion.Text)
	criterion.Negate = criterion.Negate && !prohibition.MatchString(criterion.Text)
	key := spec.Criterion{Text: criterion.Text, Negate: criterion.Negate}
	switch {
	case criterion.Text == "":
		c.fail(criterion.Line, "a criterion is empty; write a sentence, or remove it")
	case !c.seen[key] && !c.restatesTrigger(criterion.Text):
		c.seen[key] = true
		c.Criteria = append(c.Criteria, criterion)
	}
}

func (c *caseDecoder) addCheck(line int, matcher assert.Matcher) bool {
	valid := c.succeeded(line, assert.Validate(matcher))
	if valid {
		c.Checks = append(c.Checks, spec.Check{Line: line, Matcher: matcher})
	}
	return valid
}

// readCriteria reads a list of sentences and typed checks.
func (c *caseDecoder) readCriteria(list node.Value, negate bool) {
	if list.IsText() && list.Word() == "" {
		return
	}
	if isDescribedRubric(list) {
		c.readKeyedCriteria(list, negate)
		return
	}
	for item := range list.Items() {
		switch {
		case item.IsMap():
			c.readAssertion(item, negate)
		case item.IsList():
			c.readCriteria(item, negate)
		case item.Tag != "!!str" && !item.IsNull():
			c.fail(item.Line, "a criterion must be a sentence or an object, not %s", plain.Line(item.Value))
		case !c.readInlineCheck(item, negate):
			c.addCriterion(spec.Criterion{Line: item.Line, Text: item.Text(), Negate: negate})
		}
	}
}

// isDescribedRubric is true of {description: ..., tone: "is calm"}, which is
// several criteria, and not one with labels as it would be in a list.
func isDescribedRubric(rubric node.Value) bool {
	if !rubric.Get("description").IsText() || !rubric.Get("type", "kind").IsNull() {
		return false
	}
	for key, value := range rubric.Pairs() {
		if caseKeys.lookup(key.Value).role == unknownRole && assertionKeys.lookup(key.Value).role == unknownRole && isCriterion(value) {
			return true
		}
	}
	return false
}

// Under these keys, one word names a grader and is no criterion.
var graderKeys = strings.Fields("graders grader scorers validators evaluators")

func (c *caseDecoder) readGraders(list node.Value) {
	for item := range list.Items() {
		check := typedCheck{kind: item.Word(), line: item.Line}
		switch {
		case !item.IsText() || strings.ContainsAny(check.kind, " :"):
			c.readCriteria(item, false)
		case c.addTypedObject(check):
		case check.builder() != nil || isJudgeType(check.kind): // it says how the case's other keys are graded
			c.warn(item.Line, `the grader %s is only a name, and checks nothing; make it an object with a "type"`, plain.Quote(check.kind, 40))
		default:
			c.reportUnknownCheck(item.Line, check.kind)
		}
	}
}

// readToolCalls reads names, or {tool, args} objects. Their order counts for a
// skill that may act. An empty list asks for no calls.
func (c *caseDecoder) readToolCalls(list node.Value) {
	if list.IsList() && len(list.Content) == 0 {
		c.addCheck(list.Line, noToolCalls())
	}
	var names []string
	for call := range list.Items() {
		tool, args := call.Get("tool", "name", "toolname"), call.Get("args", "arguments", "input", "parameters", "params")
		name := cmp.Or(tool.Word(), call.Word())
		matcher := assert.ToolCalled(name)
		if !args.IsNull() {
			matcher = matcher.With(args.JSON())
		}
		c.refuseRest(call, tool, args)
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

func (c *caseDecoder) readFilesystem(field caseField) {
	if !field.value.IsMap() {
		c.fail(field.value.Line, "%q takes an object with the lists %s", field.name, strings.Join(changeNames, ", "))
	}
	for key, files := range field.value.Pairs() {
		matcher := changeMatchers[suggest.Fold(key.Value)]
		if matcher == nil {
			c.fail(key.Line, "unknown key %s%s", plain.Word(key.Value), suggest.Hint(key.Value, changeNames))
			continue
		}
		for _, file := range c.texts(caseField{knownKey: knownKey{name: key.Value}, value: files}) {
			c.addCheck(file.Line, matcher(strings.TrimPrefix(file.Word(), "/")))
		}
	}
}
