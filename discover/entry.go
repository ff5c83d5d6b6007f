package discover

import (
	"slices"
	"strings"

	"github.com/evals/evals/internal/text/suggest"
)

// A caseEntry is a case that has been found and not yet read.
type caseEntry struct {
	datum
	container
	key    string // its name, in a map of cases
	fields []caseField
}

// A container is what the list around a case says about it.
type container struct {
	should *bool // in a list of prompts that should trigger, or should not
	listed bool  // under a key that can only mean cases
	skill  datum // the name of the skill that its group is about
	// common holds the criteria and checks that its file and groups give every case.
	common       []caseField
	commonValues int
	pastLimit    datum // the key that took them past their limit
}

// A caseField is a key of a case, or of a wrapper in it such as "setup".
type caseField struct {
	knownKey
	key, value datum
	wrapper    string
}

func newEntry(d datum, in container) caseEntry {
	e := caseEntry{datum: d, container: in}
	if d.isMap() {
		e.fields = appendFields(make([]caseField, 0, len(d.Content)/2), d, "")
	} else if d.isText() {
		e.fields = []caseField{{knownKey: caseKeys.lookup("prompt"), key: d, value: d}}
	}
	return e
}

func appendFields(fields []caseField, d datum, wrapper string) []caseField {
	for key, value := range d.pairs() {
		known := caseKey(key.Value, value, wrapper)
		wraps := known.role == wrapperRole || known.role == expectedRole || known.name == "input" && !value.get("prompt", "query").isNull()
		if wraps && value.isMap() {
			fields = appendFields(fields, value, known.name)
		} else {
			fields = append(fields, caseField{known, key, value, wrapper})
		}
	}
	return fields
}

func (e caseEntry) has(test func(caseField) bool) bool { return slices.ContainsFunc(e.fields, test) }

func (e caseEntry) hasPrompt() bool {
	return e.has(func(f caseField) bool {
		return f.value.isText() && (f.role == promptRole || f.role == promptFileRole) || f.holdsTurns()
	})
}

func (f caseField) holdsTurns() bool {
	return f.role == promptRole && f.value.isList() && f.rank > caseKeys.lookup("given").rank && f.name != "prompts"
}

// first returns the preferred field of a role. Its key is absent if there is none.
func (e caseEntry) first(role role) (best caseField) {
	for _, field := range e.fields {
		if field.role == role && (best.key.Node == nil || best.value.isNull() || field.rank < best.rank && !field.value.isNull()) {
			best = field
		}
	}
	return best
}

func holdsCriteria(f caseField) bool {
	return (f.role == criteriaRole || f.role == repoStateRole) && f.value.isList()
}

// listsCases is true of a root key that holds cases, which makes the root no case itself.
func listsCases(f caseField) bool {
	role := fileKeys.lookup(f.key.Value).role
	return f.wrapper == "" && f.value.isList() && len(f.value.Content) > 0 && (role == positivesRole || role == negativesRole ||
		role == casesRole && (datum{Node: f.value.Content[0]}).isMap())
}

// grades is true of a key that says what should happen.
func grades(f caseField) bool {
	switch f.role {
	case flagRole, negatedFlagRole:
		return isFlagWord(f.value)
	case typeRole:
		_, isType := caseTypes[suggest.Fold(f.value.word())]
		return isType
	case unknownRole:
		return strings.HasPrefix(strings.ToLower(f.name), "expect")
	}
	return f.role == routeRole || f.role >= expectedRole && f.role <= referenceRole
}
