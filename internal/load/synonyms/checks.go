package synonyms

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/load/layout"
	"github.com/evals/evals/internal/load/needle"
	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/text/suggest"
)

// A typedCheck is a machine check in another tool's words. One type name means
// different things to different tools, so the operand's key decides: a pattern
// is a regular expression, and a value is text unless the type says otherwise.
//
// These formats quote every value, so fewer shapes count as slips in a negated check:
// "[sorry]", "/sorry/", "a | b" and "**Note**" are looked for as written.
type typedCheck struct {
	kind    string
	line    int
	negate  bool
	object  node.Value // {type, pattern, ...}
	operand node.Value // or the one operand, alone

	used      []node.Value // the object's values that were read
	forbidden []string     // what it looks for under a negation
}

var (
	operandKeys = []string{"pattern", "regex", "value", "values", "phrase", "needle", "substring", "path", "glob", "command", "tool", "config"}

	errNoOperand = errors.New("it has nothing to look for")
)

// A checkBuilder makes the matcher for a type. Only those that need to look at
// negate do so, and they clear it.
type checkBuilder func(*typedCheck) (assert.Matcher, error)

// checkTypes is keyed by a type's words, without "not" and a leading "output".
var checkTypes = map[string]checkBuilder{
	"contains": textCheck, "contain": textCheck, "icontains": textCheck, "includes": textCheck, "contains_phrase": textCheck,
	"contains_text": textCheck, "contains_all": textCheck, "contains_any": textCheck,
	"matches": textCheck, "match": textCheck, "regex": textCheck, "contains_pattern": textCheck, "regex_match": textCheck,
	"matches_regex": textCheck, "assertion_pattern": textCheck,

	"file_contains": fileTextCheck, "file_matches": fileTextCheck, "file_matches_glob": fileGlobCheck,
	"file_contains_any": fileTextCheck, "file_contains_all": fileTextCheck,
	"min_length": lengthCheck, "max_length": lengthCheck,
	"exact_match": simpleCheck(needle.Whole, assert.Equals, "value"),
	"file_exists": fileCheck, "file_anywhere": fileCheck, "max_file_count": fileCountCheck,
	"dir_exists":          simpleCheck(needle.Name, assert.FileExists, "path", "value"),
	"equals":              simpleCheck(needle.Whole, assert.Equals, "value"),
	"command_succeeds":    commandCheck,
	"trajectory_contains": simpleCheck(needle.Text, transcriptContains, "value", "phrase"),
	"tool_called":         toolCheck,
	"exit_success":        bareCheck(assert.Length(1, -1)),
	"is_json":             bareCheck(assert.ValidJSON()),
	"valid_json":          bareCheck(assert.ValidJSON()),
}

// checkWords reduces a type to its key in checkTypes.
func checkWords(kind string) (key string, negated bool) {
	words := keyWords(kind)
	if len(words) > 1 && slices.Contains([]string{"output", "response", "content", "reply", "text", "must"}, words[0]) {
		words = words[1:]
	}
	if i := slices.Index(words, "not"); i >= 0 {
		words, negated = slices.Delete(words, i, i+1), true
	} else if len(words) == 2 && words[1] == "absent" && (words[0] == "file" || words[0] == "dir") {
		words[1], negated = "exists", true
	}
	return strings.Join(words, "_"), negated
}

func (t *typedCheck) builder() checkBuilder {
	key, _ := checkWords(t.kind)
	return checkTypes[key]
}

func isCheckType(kind string) bool { return (&typedCheck{kind: kind}).builder() != nil }

// reportMistypedCheck fails the case if kind is a typo of a check's type, and says if it was.
func (c *caseDecoder) reportMistypedCheck(line int, kind string) bool {
	key, _ := checkWords(kind)
	for _, known := range slices.Sorted(maps.Keys(checkTypes)) {
		if checkTypes[key] == nil && isTypo(suggest.Fold(key), suggest.Fold(known)) {
			c.fail(line, "unknown check %s; did you mean %q?", plain.Word(kind), known)
			return true
		}
	}
	return false
}

func (c *caseDecoder) reportUnknownCheck(line int, kind string) {
	c.fail(line, "the check %s is of an unknown type, and cannot be graded; use a known type, or a sentence for the judge", plain.Word(kind))
}

func isJudgeType(kind string) bool {
	return layout.HasWord(kind, []string{"llm", "judge", "rubric", "semantic"})
}

// get returns the operand.
func (t *typedCheck) get(keys ...string) node.Value {
	if t.object.IsMap() {
		return t.option(keys...)
	}
	return t.operand
}

func (t *typedCheck) option(keys ...string) node.Value {
	value := t.object.Get(keys...)
	t.used = append(t.used, value)
	return value
}

var optionWords = map[string]bool{"true": true, "match": true, "false": false, "nomatch": false}

// flag reads an option that is true or false. Any other value is left unread.
func (t *typedCheck) flag(keys ...string) (set, ok bool) {
	if set, ok = optionWords[suggest.Fold(t.object.Get(keys...).Word())]; ok {
		t.option(keys...)
	}
	return set, ok
}

// needle returns what an operand looks for.
func (t *typedCheck) needle(kind needle.Kind, operand node.Value) (string, error) {
	if !operand.IsText() {
		return "", nil
	}
	text, err := needle.Read(operand.Node, needle.Use{Kind: kind, Negated: t.negate})
	if t.negate {
		t.forbidden = append(t.forbidden, text)
	}
	if kind == needle.Name {
		text = strings.TrimSpace(text)
	}
	return text, err
}

func (t *typedCheck) build() (assert.Matcher, error) {
	_, negated := checkWords(t.kind)
	wanted, said := t.flag("expect", "expected", "shouldmatch", "shouldexist", "present")
	inverted, _ := t.flag("negate", "negated", "not", "invert")
	// Beside "not_contains", a false only says the same again.
	t.negate = t.negate != (negated || said && !wanted) != inverted
	matcher, err := t.builder()(t)
	if err == nil && t.negate {
		matcher = assert.Not(matcher)
	}
	return matcher, err
}

// addTypedObject adds the check if it is one: some files give a sentence a type
// that is only a label.
func (c *caseDecoder) addTypedObject(check typedCheck) bool {
	if check.kind == "" && check.object.Get("pattern").IsText() {
		check.kind = "matches"
	}
	if check.builder() == nil {
		return false
	}
	trial := check
	if _, err := trial.build(); errors.Is(err, errNoOperand) {
		return false
	}
	c.addTyped(check)
	return true
}

func (c *caseDecoder) addTyped(check typedCheck) {
	matcher, err := check.build()
	if err = cmp.Or(err, c.refuseUnseen(strings.Join(check.forbidden, "\n"))); err != nil {
		c.fail(check.line, "the check %s cannot be used: %v", plain.Word(check.kind), err)
		return
	}
	if c.addCheck(check.line, matcher) {
		key, _ := checkWords(check.kind)
		c.Checks[len(c.Checks)-1].NeedsShell = key == "command_succeeds"
	}
	c.refuseRest(check.object, check.used...)
}

// readInlineCheck reads a check that is written as "response_contains:text".
func (c *caseDecoder) readInlineCheck(item node.Value, negate bool) bool {
	kind, operand, found := strings.Cut(item.Text(), ":")
	if !found || strings.Trim(kind, "abcdefghijklmnopqrstuvwxyz_") != "" || !strings.Contains(kind, "_") {
		return false
	}
	text := *item.Node
	text.Value = strings.TrimSpace(operand)
	check := typedCheck{kind: kind, line: item.Line, negate: negate, operand: node.Value{Node: &text}}
	switch {
	case kind == "exit_status" && text.Value == "completed": // asked of every case
	case kind == "activation_evidence_contains":
		c.Trigger = cmp.Or(c.Trigger, &spec.Trigger{Should: !negate})
	case check.builder() != nil:
		c.addTyped(check)
	case c.reportMistypedCheck(item.Line, kind):
	case operand != "" && operand[0] != ' ': // a sentence has a space there
		c.reportUnknownCheck(item.Line, kind)
	default:
		return false
	}
	return true
}
