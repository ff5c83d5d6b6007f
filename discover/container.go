package discover

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/evals/evals/internal/text/suggest"
	"github.com/evals/evals/internal/text/textfile"
)

// This file finds the cases in a file, wherever its format keeps them.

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
	if name := parent.get("skillname", "skill", "expectedskill", "name"); parent != f.root && name.isText() && (name != parent.get("name") || f.isSkill(name)) {
		in.skill = name
	}
	in.common = slices.Clip(in.common) // other groups have it too
	for key, value := range parent.pairs() {
		common := commonFields(key, value)
		if common == nil {
			continue
		}
		if in.commonValues += value.count(); in.commonValues <= maxCommonValues {
			in.common = append(in.common, common...)
		} else {
			in.pastLimit = cmp.Or(in.pastLimit, key)
		}
	}
	for key, value := range parent.pairs() {
		known, inner := fileKeys.lookup(key.Value), in
		switch known.role {
		case positivesRole, negativesRole:
			inner.should = pointerTo(known.role == positivesRole)
			if value.isText() && isCriterion(value) {
				f.entries = append(f.entries, newEntry(value, inner))
			}
			f.list(value, inner)
		case casesRole:
			inner.listed = slices.Contains(strings.Fields(surelyCases), known.name)
			f.list(value, inner)
		case groupRole:
			f.list(value, inner)
		case ownerRole:
			if slices.ContainsFunc(value.Content, func(n *yaml.Node) bool { return datum{Node: n}.isMap() && isGroup(datum{Node: n}) }) {
				f.list(value, inner)
			}
		case unknownRole:
			f.otherList(parent, key, value, inner)
		}
	}
}

// otherList looks for cases under a key that no table has.
func (f *foreignFile) otherList(parent, key, value datum, in container) {
	found, strays := len(f.entries), len(f.strays)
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
	if in.should != nil || in.listed && value.isMap() || ofSkill && f.isTriggerFile() || holdsGradedCases(value) {
		f.namedList(key, value, in)
	}
	if len(f.entries) == found || parent == f.root && isMistypedList(key.Value) {
		f.strays = append(f.strays[:strays], key)
	}
}

func (f *foreignFile) isSkill(name datum) bool {
	return f.owners.loadedSkill(name.word(), f.path) != nil
}

// Each case gets a copy of what its file gives them all, so without a limit the
// work would grow with the square of the file.
const maxCommonValues = 1000

// commonFields returns the criteria and checks in a key that stands beside the cases.
func commonFields(key, value datum) (fields []caseField) {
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
	return f.value.isList() && (f.role == criteriaRole || f.role == forbiddenRole || f.role == phrasedRole || f.role == checksRole)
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
	if in.should == nil && in.skill.isText() && f.isTriggerFile() && list.isList() && len(list.Content) > 0 && (datum{Node: list.Content[0]}).isText() {
		in.should = pointerTo(true) // a skill's name and bare prompts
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
		case item.isText() && (in.listed || list == f.root) && (formatOf(item.Value) == noFormat || isCriterion(item)): // not a manifest of files
			f.entries = append(f.entries, entry)
		}
	}
}

func mayBeCase(n *yaml.Node) bool {
	item := datum{Node: n}
	entry := newEntry(item, container{})
	return item.isList() || item.isMap() && (entry.hasPrompt() || entry.has(grades) || isGroup(item))
}

// isGroup is true of an item that holds a list of cases.
func isGroup(item datum) bool {
	for key, value := range item.pairs() {
		if !value.isList() || len(value.Content) == 0 {
			continue
		}
		switch first := (datum{Node: value.Content[0]}); fileKeys.lookup(key.Value).role {
		case positivesRole, negativesRole:
			return true
		case casesRole, unknownRole:
			_, isPrompts := listPolarity(key.Value, value)
			if isPrompts || first.isText() && fileKeys.lookup(key.Value).role == casesRole && item.get("skillname", "skill", "expectedskill").isText() {
				return true
			}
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
		if len(child.Content) > 0 && levels > 0 && gradedWithin(datum{Node: child}, levels-1) {
			return true
		}
	}
	return false
}

// inheritGraders gives a file of one case the graders of the eval.yaml above it,
// if that lists the file under "tasks". Without them the case would pass too easily.
func (f *foreignFile) inheritGraders() {
	if len(f.entries) != 1 || f.entries[0].Node != f.root.Node {
		return
	}
	folder := path.Dir(f.path)
	for _, name := range []string{"eval.yaml", "eval.yml"} {
		text, err := textfile.Read(f.catalog.Abs(path.Join(folder, "..", name)))
		if err != nil {
			continue
		}
		root, _ := parseYAML(text) // its problems are reported when it is read for itself
		own := path.Join(path.Base(f.catalog.folderOf(f.path)), path.Base(f.path))
		lists := slices.ContainsFunc(slices.Collect(datum{Node: root}.get("tasks").items()), func(glob datum) bool {
			matched, _ := doublestar.Match(path.Clean(glob.word()), own)
			return matched
		})
		if graders := (datum{Node: root}).get("graders"); lists && graders.isList() {
			moveTo(graders.Node, f.root.Line) // a check's line is one of its case's file
			f.entries[0].common = append(f.entries[0].common, caseField{knownKey: caseKeys.lookup("graders"), key: graders, value: graders})
		}
	}
}

func moveTo(n *yaml.Node, line int) {
	n.Line = line
	for _, child := range n.Content {
		moveTo(child, line)
	}
}
