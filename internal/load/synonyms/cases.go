package synonyms

import (
	"cmp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/evals/evals/internal/load/layout"
	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/text/suggest"
)

// This file finds the cases in a file, wherever its format keeps them.

// Under the other keys for cases, such as "items", there may as well be data.
const surelyCases = "evals cases evaluations scenarios test_cases eval_cases eval_queries"

func (f *fileDecoder) findCases() {
	root := newEntry(f.root, container{})
	switch {
	case f.root.IsList():
		f.list(f.root, container{})
	case (root.hasPrompt() && root.has(grades) || root.has(holdsCriteria)) && !root.has(listsCases):
		f.entries = []caseEntry{root}
	default:
		f.lists(f.root, container{})
		if len(f.entries) == 0 && (root.hasPrompt() || root.has(holdsCriteria)) {
			f.entries, f.unknownKeys, f.routerKeys = []caseEntry{root}, nil, nil
		}
	}
}

// lists looks for cases under each key of a map.
func (f *fileDecoder) lists(parent node.Value, in container) {
	if name := parent.Get("skillname", "skill", "expectedskill", "name"); parent != f.root && name.IsText() && (name != parent.Get("name") || f.isSkill(name)) {
		in.skill = name
	}
	in.addCommon(parent)
	for key, value := range parent.Pairs() {
		known, inner, found := fileKeys.lookup(key.Value), in, len(f.entries)
		inner.split = cmp.Or(splitNamed(key), splitNamed(parent.Get("split")), in.split)
		switch known.role {
		case positivesRole, negativesRole:
			inner.should = pointerTo(known.role == positivesRole)
			if value.IsText() && isCriterion(value) {
				f.entries = append(f.entries, newEntry(value, inner))
			}
			f.list(value, inner)
		case casesRole:
			inner.listed = slices.Contains(strings.Fields(surelyCases), known.name)
			f.list(value, inner)
		case groupRole:
			f.list(value, inner)
		case ownerRole:
			if slices.ContainsFunc(value.Content, func(n *yaml.Node) bool { return node.Value{Node: n}.IsMap() && isGroup(node.Value{Node: n}) }) {
				f.list(value, inner)
			}
		case routerRole:
			f.routerKeys = append(f.routerKeys, looseKey{key, value})
		case ignoredRole:
			if hidesChecks(known, value) {
				f.unknownKeys = append(f.unknownKeys, looseKey{key, value})
			}
		case unknownRole:
			if value != in.skill {
				f.otherList(parent, key, value, inner)
			}
		}
		if len(f.entries) == found && known.role >= casesRole && known.role <= groupRole && asksForMore(known, value) {
			f.unknownKeys = append(f.unknownKeys, looseKey{key, value})
		}
	}
}

// addCommon takes in the criteria and checks that a map gives the cases below it.
func (in *container) addCommon(parent node.Value) {
	in.common = slices.Clip(in.common) // other groups have it too
	for key, value := range parent.Pairs() {
		common := commonFields(key, value)
		if common == nil {
			continue
		}
		if in.commonValues += value.Count(); in.commonValues <= maxCommonValues {
			in.common = append(in.common, common...)
		} else {
			in.pastLimit = cmp.Or(in.pastLimit, key)
		}
	}
}

// asksForMore is true of what stands where cases might, gave none, and is no
// mere list of examples: a template for the prompts, another file, or checks.
func asksForMore(key knownKey, value node.Value) bool {
	text := value.JSON()
	return key.name == "validation" || strings.Contains(text, "file://") || strings.Contains(text, refKey) || placeholder.MatchString(text) || holdsChecks(value)
}

// group reads an item that holds cases. Its keys concern only those.
func (f *fileDecoder) group(item node.Value, in container) {
	found, unknown := len(f.entries), len(f.unknownKeys)
	f.lists(item, in)
	problems := f.unreadAround(f.unknownKeys[unknown:])
	f.unknownKeys = f.unknownKeys[:unknown]
	for i := found; i < len(f.entries); i++ {
		f.entries[i].around = append(f.entries[i].around, problems[:min(len(problems), few)]...)
	}
}

// otherList looks for cases under a key that no table has.
func (f *fileDecoder) otherList(parent, key, value node.Value, in container) {
	found, unknown := len(f.entries), len(f.unknownKeys)
	if commonFields(key, value) != nil {
		return
	}
	if should, ok := listPolarity(key.Value, value); ok {
		in.should = &should
	}
	ofSkill := len(value.Content) > 0 && f.isSkill(key)
	if ofSkill {
		in.skill = key
	}
	if in.should != nil || in.listed && value.IsMap() || ofSkill && f.isTriggerFile() || holdsGradedCases(value) {
		f.namedList(key, value, in)
	}
	if len(f.entries) == found || parent == f.root && isMistypedList(key.Value) {
		f.unknownKeys = append(f.unknownKeys[:unknown], looseKey{key, value})
	}
}

func (f *fileDecoder) isSkill(name node.Value) bool {
	return f.Owners.LoadedSkill(name.Word(), f.Path) != nil
}

// Each case gets a copy of what its file gives them all, so without a limit the
// work would grow with the square of the file.
const maxCommonValues = 1000

// commonFields returns the criteria and checks in a key that stands beside the cases.
func commonFields(key, value node.Value) (fields []caseField) {
	if len(value.Content) == 0 || fileKeys.lookup(key.Value).role != unknownRole {
		return nil
	}
	switch suggest.Fold(key.Value) {
	case "defaults", "defaulttest":
		fields = appendFields(nil, value, "")
	default:
		fields = []caseField{{knownKey: caseKey(key.Value, value, ""), key: key, value: value}}
		if fields[0].role != checksRole && !hasAny(keyWords(key.Value), commonWords) {
			return nil
		}
	}
	if slices.ContainsFunc(fields, func(field caseField) bool { return !listsChecks(field) }) || holdsGradedCases(value) {
		return nil
	}
	return fields
}

func listsChecks(f caseField) bool {
	return f.value.IsList() && (f.role == criteriaRole || f.role == forbiddenRole || f.role == phrasedRole || f.role == checksRole)
}

func isMistypedList(key string) bool {
	meant, typo := fileKeys.correction(key)
	return typo && meant.name != key+"s"
}

// namedList reads what is under a key that the author chose: a split, a
// category, or the name of one case.
func (f *fileDecoder) namedList(key, value node.Value, in container) {
	if entry := newEntry(value, in); value.IsMap() && entry.hasPrompt() {
		entry.key = key.Value
		f.entries = append(f.entries, entry)
	} else if !value.IsText() {
		f.list(value, in)
	}
}

func (f *fileDecoder) list(list node.Value, in container) {
	if list.IsMap() {
		f.lists(list, in)
		return
	}
	if in.should == nil && in.skill.IsText() && f.isTriggerFile() && list.IsList() && len(list.Content) > 0 && (node.Value{Node: list.Content[0]}).IsText() {
		in.should = pointerTo(true) // a skill's name and bare prompts
	}
	if !list.IsList() || !in.listed && in.should == nil && list != f.root && !slices.ContainsFunc(list.Content, mayBeCase) {
		return
	}
	for item := range list.Items() {
		switch entry := newEntry(item, in); {
		case item.IsList():
			f.list(item, in)
		case item.IsMap() && isGroup(item) && !entry.hasPrompt():
			f.group(item, in)
		case item.IsMap(), in.should != nil, isFileURL(item.Word()), f.format == layout.JSONLines:
			f.entries = append(f.entries, entry)
		case item.IsText() && (in.listed || list == f.root) && (layout.FormatOf(item.Value) == layout.Unknown || isCriterion(item)): // not a manifest of files
			f.entries = append(f.entries, entry)
		}
	}
}

func mayBeCase(n *yaml.Node) bool {
	item := node.Value{Node: n}
	entry := newEntry(item, container{})
	return item.IsList() || item.IsMap() && (entry.hasPrompt() || entry.has(grades) || isGroup(item))
}

// isGroup is true of an item that holds a list of cases.
func isGroup(item node.Value) bool {
	for key, value := range item.Pairs() {
		if !value.IsList() || len(value.Content) == 0 {
			continue
		}
		switch first := (node.Value{Node: value.Content[0]}); fileKeys.lookup(key.Value).role {
		case positivesRole, negativesRole:
			return true
		case casesRole, unknownRole:
			_, isPrompts := listPolarity(key.Value, value)
			if isPrompts || first.IsText() && fileKeys.lookup(key.Value).role == casesRole && item.Get("skillname", "skill", "expectedskill").IsText() {
				return true
			}
			if first.IsMap() && caseKeys.lookup(key.Value).role <= ignoredRole && newEntry(first, container{}).hasPrompt() {
				return true
			}
		}
	}
	return false
}

// holdsGradedCases looks for a prompt beside something to check, a few levels down.
func holdsGradedCases(value node.Value) bool { return gradedWithin(value, 3) }

func gradedWithin(value node.Value, levels int) bool {
	if entry := newEntry(value, container{}); value.IsMap() && (entry.hasPrompt() && entry.has(grades) || isGroup(value) && value.Get("shouldtrigger").IsList()) {
		return true
	}
	for _, child := range value.Content {
		if len(child.Content) > 0 && levels > 0 && gradedWithin(node.Value{Node: child}, levels-1) {
			return true
		}
	}
	return false
}
