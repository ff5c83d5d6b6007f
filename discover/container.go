package discover

import (
	"path"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/evals/evals/internal/suggest"
)

// This file finds the cases in a file, wherever its format keeps them.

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
}

// A caseField is a key of a case, or of a wrapper in it such as "setup".
type caseField struct {
	knownKey
	key, value datum
	wrapper    string
}

// Under the other keys for cases, such as "items", there may as well be data.
const surelyCases = "evals cases evaluations scenarios test_cases eval_cases eval_queries"

func (f *foreignFile) findCases() {
	root := newEntry(f.root, container{})
	switch {
	case f.root.isList():
		f.list(f.root, container{})
	case (root.hasPrompt() && root.has(grades) || root.has(holdsCriteria)) && !root.has(listsCases):
		f.entries = []caseEntry{root}
	default:
		f.lists(f.root, container{})
		if len(f.entries) == 0 && (root.hasPrompt() || root.has(holdsCriteria)) {
			f.entries, f.strays = []caseEntry{root}, nil
		}
	}
}

// lists looks for cases under each key of a map.
func (f *foreignFile) lists(parent datum, in container) {
	for key, value := range parent.pairs() {
		known, inner := fileKeys.lookup(key.Value), in
		found, strays := len(f.entries), len(f.strays)
		switch known.role {
		case positivesRole, negativesRole:
			inner.should = pointerTo(known.role == positivesRole)
			f.list(value, inner)
		case casesRole:
			inner.listed = slices.Contains(strings.Fields(surelyCases), known.name)
			f.list(value, inner)
		case groupRole:
			f.list(value, inner)
		case unknownRole:
			if in.should != nil || in.listed && value.isMap() || holdsGradedCases(value) {
				f.namedList(key, value, inner)
			}
			if len(f.entries) == found || parent == f.root && isMistypedList(key.Value) {
				f.strays = append(f.strays[:strays], key)
			}
		}
	}
}

func isMistypedList(key string) bool {
	meant, slip := fileKeys.meant(key)
	return slip && meant.name != key+"s"
}

// namedList reads what is under a key that the author chose: a split, a
// category, or the name of one case.
func (f *foreignFile) namedList(key, value datum, in container) {
	if entry := newEntry(value, in); value.isMap() && entry.hasPrompt() {
		entry.key = key.Value
		f.entries = append(f.entries, entry)
	} else if !value.isText() {
		f.list(value, in)
	}
}

func (f *foreignFile) list(list datum, in container) {
	if list.isMap() {
		f.lists(list, in)
		return
	}
	if !list.isList() || !in.listed && in.should == nil && list != f.root && !slices.ContainsFunc(list.Content, mayBeCase) {
		return
	}
	for item := range list.items() {
		switch entry := newEntry(item, in); {
		case item.isList():
			f.list(item, in)
		case item.isMap() && isGroup(item) && !entry.hasPrompt():
			strays := f.strays
			f.lists(item, in)
			f.strays = strays
		case item.isMap(), in.should != nil, f.format == jsonLinesFormat:
			f.entries = append(f.entries, entry)
		case item.isText() && (in.listed || list == f.root) && formatOf(item.Value) == noFormat: // not a manifest of files
			f.entries = append(f.entries, entry)
		}
	}
}

func mayBeCase(n *yaml.Node) bool {
	item := datum{n}
	entry := newEntry(item, container{})
	return item.isList() || item.isMap() && (entry.hasPrompt() || entry.has(grades) || isGroup(item))
}

// isGroup is true of an item that holds a list of cases.
func isGroup(item datum) bool {
	for key, value := range item.pairs() {
		if !value.isList() || len(value.Content) == 0 {
			continue
		}
		switch first := (datum{value.Content[0]}); fileKeys.lookup(key.Value).role {
		case positivesRole, negativesRole:
			return true
		case casesRole, unknownRole:
			if first.isMap() && caseKeys.lookup(key.Value).role <= remarkRole && newEntry(first, container{}).hasPrompt() {
				return true
			}
		}
	}
	return false
}

// holdsGradedCases looks for a prompt beside something to check, a few levels down.
func holdsGradedCases(value datum) bool { return gradedWithin(value, 3) }

func gradedWithin(value datum, levels int) bool {
	if entry := newEntry(value, container{}); value.isMap() && (entry.hasPrompt() && entry.has(grades) || isGroup(value) && value.get("shouldtrigger").isList()) {
		return true
	}
	for _, child := range value.Content {
		if len(child.Content) > 0 && levels > 0 && gradedWithin(datum{child}, levels-1) {
			return true
		}
	}
	return false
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
		known := caseKeys.lookup(key.Value)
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
		return f.role == promptRole && (f.value.isText() || f.name == "turns" || f.name == "messages")
	})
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
		role == casesRole && (datum{f.value.Content[0]}).isMap())
}

// grades is true of a key that says what should happen.
func grades(f caseField) bool {
	switch f.role {
	case flagRole, negatedFlagRole:
		_, isFlag := flagWords[suggest.Fold(f.value.word())]
		return isFlag
	case typeRole:
		_, isType := caseTypes[suggest.Fold(f.value.word())]
		return isType
	case unknownRole:
		return strings.HasPrefix(strings.ToLower(f.name), "expect")
	}
	return f.role == routeRole || f.role >= expectedRole && f.role <= referenceRole
}

// holdsCases weighs what was found against where it was found.
func (f *foreignFile) holdsCases(file candidate) bool {
	inEvals, inTriggerFile := file.likelihood != possible, f.isTriggerFile()
	announced := nameHas(path.Base(f.path), evalWords) || !f.root.get("skillname", "skill", "shouldtrigger", "positivetriggers").isNull()
	return slices.ContainsFunc(f.entries, func(e caseEntry) bool {
		prompt := e.first(promptRole)
		switch {
		case e.hasPrompt() && (e.should != nil || e.has(grades)):
			// Table tests of ordinary code have an input and an expected value too.
			return inEvals || announced || e.isAboutSkills(inTriggerFile) || prompt.rank < caseKeys.lookup("input").rank && !e.isTableTest()
		case e.Node == f.root.Node:
			return inEvals && (e.hasPrompt() && file.likelihood == certain || e.has(holdsCriteria) && e.first(idRole).value.isText()) ||
				e.has(holdsCriteria) && f.taskFile() != ""
		case file.likelihood == certain:
			return e.listed || e.isMap() && (e.hasPrompt() || e.has(grades))
		}
		return inEvals && e.isMap() && (e.listed || prompt.name == "prompt")
	})
}

// isTableTest is true of a case whose only word on the outcome is one that any
// program's test data might use.
func (e caseEntry) isTableTest() bool {
	return e.first(promptRole).name != "prompt" && !e.has(func(f caseField) bool {
		return grades(f) && f.role != expectedRole && f.role != referenceRole && f.role != unknownRole
	})
}

// isAboutSkills is true of a case that no ordinary program would have.
func (e caseEntry) isAboutSkills(inTriggerFile bool) bool {
	return e.should != nil && inTriggerFile || e.has(func(f caseField) bool {
		return f.role == flagRole && f.name != "trigger" || f.name == "expected_skill" || f.name == "rubric" ||
			f.role == typeRole && strings.HasPrefix(f.value.word(), "trigger_") || f.role == expectedRole && inTriggerFile
	})
}

func (f *foreignFile) isTriggerFile() bool { return nameHas(path.Base(f.path), triggerWords) }

// isSchemaOrResults is true of the files that only look like evals.
func (f *foreignFile) isSchemaOrResults() bool {
	switch name := strings.ToLower(path.Base(f.path)); {
	case len(f.entries) == 0:
		return f.root.get("results", "runs").isList() || strings.Contains(f.root.get("$schema").text(), "json-schema.org")
	case f.catalog.File != "" || name == "evals.json":
		return false
	case name == "eval_metadata.json": // a benchmark's copy of one case
		return true
	}
	return !slices.ContainsFunc(f.entries, func(e caseEntry) bool {
		return !e.get("passed", "pass", "triggered").isBool() && e.get("triggerrate").isNull()
	})
}
