package synonyms

import (
	"slices"
	"strings"
	"unicode"

	"github.com/evals/evals/internal/load/layout"
	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/text/suggest"
)

// This file gives a role to keys that no table lists, where their words and
// their values agree on one.

var (
	firingWords   = strings.Fields("trigger triggers fire fires activate activates activation invoke load")
	negationWords = strings.Fields("not no non never anti")
	// These add nothing to the name of a flag or of a list of prompts.
	fillerWords = strings.Fields(`should must expect expected skill on
		prompts queries cases examples tests evals phrases samples inputs requests`)

	requireWords = strings.Fields("expected expectations criteria assertions checks rubric requirements must")
	banWords     = strings.Fields("anti forbidden prohibited prohibitions disallowed unexpected fail failure failures avoid negative")
	// Beside the cases, other criteria are as often about the run as a whole.
	commonWords = strings.Fields("global common shared default universal expectations assertions assert graders")
)

// keyWords splits should_not_fire, should-not-fire and shouldNotFire alike.
func keyWords(key string) []string {
	var spaced strings.Builder
	var previous rune
	for _, r := range key {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(r)
		previous = r
	}
	return layout.Words(spaced.String())
}

func hasAny(words, wanted []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(wanted, word) })
}

// polarity reads words that say only whether a skill loads, such as
// "should_not_activate", "non-trigger" and "activation-positive".
func polarity(text string) (should, ok bool) {
	const longest = 40
	if len(text) > longest {
		return false, false
	}
	should = true
	for _, word := range keyWords(text) {
		switch {
		case slices.Contains(firingWords, word):
			ok = true
		case slices.Contains(negationWords, word), word == "negative":
			should = false
		case word != "positive" && !slices.Contains(fillerWords, word):
			return false, false
		}
	}
	return should, ok
}

// listPolarity reads the name of a list of prompts, such as
// "should_not_trigger_prompts" or "negative_examples".
func listPolarity(key string, list node.Value) (should, ok bool) {
	if !list.IsList() || isMistypedList(key) {
		return false, false
	}
	words := keyWords(key)
	if should, ok := polarity(key); ok {
		// "trigger_cases" holds both sorts, and each case says which it is.
		return should, !should || hasAny(words, []string{"should", "must", "positive"})
	}
	words = slices.DeleteFunc(words, func(word string) bool { return slices.Contains(fillerWords, word) })
	// Graded "negative_tests" are as often about bad input as about another skill's prompts.
	if len(words) != 1 || words[0] != "positive" && words[0] != "negative" || holdsGradedCases(list) {
		return false, false
	}
	return words[0] == "positive", true
}

// caseKey returns what a key of a case means, given its value.
func caseKey(name string, value node.Value, wrapper string) knownKey {
	key := caseKeys.lookup(name)
	switch {
	case key.name == "should" && value.IsBool():
		key.role = expectedRole
	case (key.name == "route" || key.name == "skill") && isExpected(wrapper):
		key.role = routeRole
	case key.role != unknownRole:
	case isFlagWord(value):
		if should, ok := polarity(name); ok && should {
			key.role = flagRole
		} else if ok {
			key.role = negatedFlagRole
		}
	case value.IsList():
		key.role = listRole(name, value)
	}
	// Under "expected", a category or a file is part of the answer, and not the case's own.
	if isExpected(wrapper) && (key.role < flagRole || key.role > referenceRole) && !isComment(key) {
		key.role = unknownRole
	}
	// A variable, or a context with parts, is meant to reach the agent.
	if key.role == ignoredRole && !isComment(key) && (holdsVariables(wrapper) || key.name == "context" && !value.IsText()) {
		key.role = unknownRole
	}
	return key
}

// isComment is true of "note", "_todo" and the like.
func isComment(key knownKey) bool {
	return key.role == ignoredRole && (key.folded == "" || slices.Contains(strings.Fields(comments), key.name))
}

func isExpected(wrapper string) bool {
	return wrapper != "" && caseKeys.lookup(wrapper).role == expectedRole
}

func isFlagWord(value node.Value) bool {
	_, ok := flagWords[suggest.Fold(value.Word())]
	return ok
}

// listRole reads keys such as "expected_properties" and "failure_conditions".
func listRole(name string, list node.Value) role {
	words := keyWords(name)
	requires, bans := hasAny(words, requireWords), hasAny(words, banWords)
	role := forbiddenRole
	switch {
	case slices.Contains(words, "not") && hasAny(words, []string{"must", "should", "expected"}):
	case bans && slices.Contains(words, "expected"), !bans && !requires: // "expected_failures" could mean either
		return unknownRole
	case !bans:
		role = criteriaRole
	}
	if !slices.ContainsFunc(slices.Collect(list.Items()), isCriterion) {
		return unknownRole
	}
	if _, typo := caseKeys.correction(name); typo {
		return unknownRole
	}
	return role
}

// isCriterion tells a sentence or a typed check from a name or a path.
func isCriterion(item node.Value) bool {
	if item.IsMap() {
		return isCheckType(item.Get("type").Word()) || isCriterion(item.Get("text", "check", "criterion"))
	}
	return strings.Contains(item.Word(), " ") || strings.ContainsFunc(item.Word(), func(r rune) bool {
		return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Thai) // written without spaces
	})
}
