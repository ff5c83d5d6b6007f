package synonyms

import (
	"regexp"
	"slices"
	"strings"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/load/spec"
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
		if field.name == "graders" || field.name == "grader" || field.name == "scorers" {
			c.readGraders(field.value)
		} else {
			c.readCriteria(field.value, field.role == forbiddenRole)
		}
	case expectedRole, referenceRole:
		c.readExpected(field)
	case phrasedRole:
		for _, item := range c.texts(field) {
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
		c.references = append(c.references, field.value)
	}
}

// A label such as "orchestration_plan" names an outcome and describes nothing.
var outcomeLabel = regexp.MustCompile(`^[a-z][a-z0-9]*(_[a-z0-9]+)+$`)

// readReference uses expected_output and its kin, once the rest is known.
func (c *caseDecoder) readReference() {
	graded := len(c.Criteria) > 0 || len(c.Checks) > 0
	for _, reference := range c.references {
		text := reference.Word()
		if reference.IsMap() {
			text = reference.JSON()
		}
		oneWord := !strings.ContainsAny(text, " \n")
		switch {
		case text == "", text == c.Reference, oneWord && (c.file.isJSONLSet() || outcomeLabel.MatchString(text)):
		case graded:
			c.Reference = strings.TrimSpace(c.Reference + "\n\n" + text)
		case c.ownerMustNotTrigger():
		case oneWord && len(text) < 30 || reference.IsMap():
			c.addCriterion(spec.Criterion{Line: reference.Line, Text: "The answer is, in substance: " + text})
		default:
			c.addCriterion(spec.Criterion{Line: reference.Line, Text: text})
		}
	}
}

// Under a key for what is forbidden, such a sentence is already the right way round.
var prohibition = regexp.MustCompile(`(?i)^(do not|don['’]t|must not|should not) `)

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

func (c *caseDecoder) readGraders(list node.Value) {
	for item := range list.Items() {
		if item.IsText() && !strings.Contains(item.Word(), " ") {
			c.file.warnOnce("grader", item.Line, `the grader %s is only a name, and checks nothing; make it an object with a "type"`, plain.Quote(item.Word(), 40))
		} else {
			c.readCriteria(item, false)
		}
	}
}

// readToolCalls reads names, or {tool, args} objects. Their order counts for a
// skill that may act.
func (c *caseDecoder) readToolCalls(list node.Value) {
	var names []string
	for call := range list.Items() {
		name := call.Word()
		if call.IsMap() {
			name = call.Get("tool", "name").Word()
		}
		matcher := assert.ToolCalled(name)
		if args := call.Get("args", "arguments", "input"); !args.IsNull() {
			matcher = matcher.With(args.JSON())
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
