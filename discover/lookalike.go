package discover

import (
	"path"
	"slices"
	"strings"
)

// This file tells evals from the data that only looks like them.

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
		return f.role == flagRole && strings.Contains(f.name, "_") || f.name == "expected_skill" || f.name == "rubric" ||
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
