package synonyms

import (
	"slices"
	"strings"

	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/text/suggest"
)

// This file decides about a key that nothing has read. It may hold a check, so
// it is an error unless it is plainly a note.

var (
	// A note's key ends in one of these, as "ticket_url" and "created_at" do.
	noteWords = strings.Fields(comments + ` description desc summary purpose remark remarks explanation justification justifications
		motivation methodology todo doc docs documentation background info meta metadata annotations provenance origin source sources
		id ids uuid index name title slug version revision commit hash author authors owner owners maintainer maintainers
		reviewer reviewers reviewed team contact license copyright date time timestamp at by created updated modified added generated generator
		url urls link links ticket tickets issue issues jira bug pr changelog history
		tag tags labels category categories subcategory group topic topics domain area feature component dimension capability
		kind type class level complexity difficulty priority severity risk tier split dataset suite family scenario persona
		project repo repository plugin framework platform lang language locale baseline baselines`)
	// These are notes only alone and with words: "exit_status" and "status": 200 may be checks.
	proseKeys = strings.Fields("goal status focus references")
	// These say where or when a case is worth running: "live_only", "requires_e2e".
	occasionWords = strings.Fields("live e2e offline network ci nightly slow flaky smoke experimental deprecated")
	// One of these makes any key a possible check: "expected_summary", "max_time".
	checkingWords = slices.Concat(requireWords, banWords, negationWords, strings.Fields(`expect expects want should require requires required
		assert check verify validate validation valid grading scoring allowed banned max min maximum minimum limit exact contain contains include includes
		exclude excludes match matches correct gold golden true ideal target output response reply answer result final tool tools file files`))
	// In a check these say how or where to look.
	checkOptions = strings.Fields("mode source sources context parameters route language locale artifacts questions index level time at by class")
	// These only describe a check or a criterion.
	checkLabels = strings.Fields(`type kind text check criterion assertion expectation statement message weight maxscore points
		required critical category metric`)
)

// isListed reports whether the settings call a key a note.
func (f *fileDecoder) isListed(key string) bool { return suggest.Index(f.reader.NoteKeys, key) >= 0 }

func isNote(key string) bool {
	words := keyWords(key)
	rest := slices.DeleteFunc(slices.Clone(words), func(word string) bool { return slices.Contains([]string{"is", "only", "requires", "needs"}, word) })
	if len(rest) == 1 && slices.Contains(occasionWords, rest[0]) {
		return true
	}
	return len(words) > 0 && slices.Contains(noteWords, words[len(words)-1]) && !hasAny(words, checkingWords)
}

func isProseNote(loose looseKey) bool {
	_, isNumber := loose.value.Number()
	return slices.Contains(proseKeys, suggest.Fold(loose.key.Value)) && !isNumber && !loose.value.IsBool()
}

func isEmpty(value node.Value) bool {
	return value.IsNull() || len(value.Content) == 0 && value.Word() == ""
}

// holdsChecks is true of an object with a key that says what should happen.
func holdsChecks(value node.Value) bool {
	return newEntry(value, container{}).has(func(f caseField) bool { return grades(f) && !isEmpty(f.value) })
}

// hidesChecks is true of a note such as "metadata" that has a listed key for
// checks. Its other keys, such as "type" and "expected_minutes", only describe.
func hidesChecks(note knownKey, value node.Value) bool {
	return value.IsMap() && !isComment(note) && isNote(note.name) && newEntry(value, container{}).has(func(f caseField) bool {
		return grades(f) && f.role != typeRole && (f.role != unknownRole || isExpected(f.wrapper)) && !isEmpty(f.value)
	})
}

// A looseKey is a key that nothing has read, with its value.
type looseKey struct{ key, value node.Value }

const (
	didYouMeanKey = "unknown key %s; did you mean %q?"
	ifNote        = `if it is a note, start it with "_" or list it under noteKeys in the settings`
)

// unread returns the error for a key that nothing has read, unless it is harmless.
func (f *fileDecoder) unread(loose looseKey, table keyTable) []spec.Problem {
	key := loose.key
	switch {
	case key.Value == refKey:
		return []spec.Problem{f.notFollowed(key.Line, refKey)}
	case f.isListed(key.Value):
		return nil
	}
	if meant, typo := f.correction(key.Value, table); typo {
		return []spec.Problem{f.Errorf(key.Line, didYouMeanKey, plain.Word(key.Value), meant.name)}
	}
	if isEmpty(loose.value) || (isNote(key.Value) || isProseNote(loose)) && !holdsChecks(loose.value) {
		return nil
	}
	return []spec.Problem{f.mayHoldCheck(key)}
}

func (f *fileDecoder) mayHoldCheck(key node.Value) spec.Problem {
	return f.Errorf(key.Line, "the key %s is not understood here, and may hold a check; write it as one that is, or "+ifNote, plain.Word(key.Value))
}

// correction looks each key up once, however many cases have it.
func (f *fileDecoder) correction(key string, table keyTable) (knownKey, bool) {
	meant, seen := f.corrections[key]
	if !seen {
		meant, _ = table.correction(key)
		f.corrections[key] = meant
	}
	return meant, meant.name != ""
}

// refuseRest fails the case for each key of a check, a criterion or a turn that
// was not read and does more than describe it.
func (c *caseDecoder) refuseRest(object node.Value, read ...node.Value) {
	for key, value := range object.Pairs() {
		if !isEmpty(value) && !slices.Contains(read, value) && !c.file.isListed(key.Value) && !describes(key.Value) {
			c.Problems = append(c.Problems, c.file.mayHoldCheck(key))
		}
	}
}

func describes(key string) bool {
	role, folded := caseKeys.lookup(key).role, suggest.Fold(key)
	return !slices.Contains(checkOptions, folded) &&
		(role == ignoredRole || role == idRole || role == nameRole || role == metaRole || isNote(key) || slices.Contains(checkLabels, folded))
}
