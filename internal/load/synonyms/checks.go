package synonyms

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/load/layout"
	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/text/suggest"
)

// A typedCheck is a machine check in another tool's words. One type name means
// different things to different tools, so the operand's key decides: a pattern
// is a regular expression, and a value is text unless the type says otherwise.
type typedCheck struct {
	kind    string
	line    int
	negate  bool
	object  node.Value // {type, pattern, ...}
	operand node.Value // or the one operand, alone

	used []node.Value // the object's values that were read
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
	"exact_match": simpleCheck(assert.Equals, "value"),
	"file_exists": fileCheck, "file_anywhere": fileCheck, "max_file_count": fileCountCheck,
	"dir_exists":          simpleCheck(assert.FileExists, "path", "value"),
	"equals":              simpleCheck(assert.Equals, "value"),
	"command_succeeds":    simpleCheck(assert.CommandSucceeds, "command", "value"),
	"trajectory_contains": simpleCheck(transcriptContains, "value", "phrase"),
	"tool_called":         toolCheck,
	"exit_success":        func(*typedCheck) (assert.Matcher, error) { return assert.Length(1, -1), nil },
	"is_json":             func(*typedCheck) (assert.Matcher, error) { return assert.ValidJSON(), nil },
	"valid_json":          func(*typedCheck) (assert.Matcher, error) { return assert.ValidJSON(), nil },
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

func (t *typedCheck) build() (assert.Matcher, error) {
	_, negated := checkWords(t.kind)
	expect := t.option("expect", "expected", "shouldmatch", "shouldexist", "present")
	unwanted := expect.IsBool() && !expect.IsTrue() || suggest.Fold(expect.Word()) == "nomatch"
	// Beside "not_contains", a false only says the same again.
	t.negate = t.negate != (negated || unwanted) != t.option("negate", "negated", "not", "invert").IsTrue()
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

// These keys of a check only describe it.
var checkLabels = strings.Fields("type kind text check criterion assertion expectation statement message weight maxscore points required critical category")

func (c *caseDecoder) addTyped(check typedCheck) {
	matcher, err := check.build()
	if err != nil {
		c.fail(check.line, "the check %s cannot be used: %v", plain.Word(check.kind), err)
		return
	}
	if c.addCheck(check.line, matcher) {
		key, _ := checkWords(check.kind)
		c.Checks[len(c.Checks)-1].NeedsShell = key == "command_succeeds"
	}
	for key, value := range check.object.Pairs() {
		role := caseKeys.lookup(key.Value).role
		if !value.IsNull() && !slices.Contains(check.used, value) && role != ignoredRole && role != idRole && role != nameRole &&
			!slices.Contains(checkLabels, suggest.Fold(key.Value)) {
			c.file.warnOnce("check "+key.Value, key.Line, "the check %s ignores its key %s", plain.Word(check.kind), plain.Word(key.Value))
		}
	}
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
	default:
		return c.reportMistypedCheck(item.Line, kind)
	}
	return true
}
