package synonyms

import (
	"path"
	"slices"
	"strings"

	"github.com/evals/evals/internal/load/layout"
	"github.com/evals/evals/internal/load/source"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/text/lazyregexp"
)

// This file tells evals from the data that only looks like them.

// holdsCases weighs what was found against where it was found.
func (f *fileDecoder) holdsCases() bool {
	inEvals, inTriggerFile := f.Likelihood != source.Possible, f.isTriggerFile()
	announced := layout.HasWord(path.Base(f.Path), layout.EvalWords) || !f.root.Get("skillname", "skill", "shouldtrigger", "positivetriggers").IsNull()
	return slices.ContainsFunc(f.entries, func(e caseEntry) bool {
		prompt := e.first(promptRole)
		switch {
		case e.hasPrompt() && (e.should != nil || e.has(grades)):
			// Table tests of ordinary code have an input and an expected value too.
			return inEvals || announced || e.isAboutSkills(inTriggerFile) || prompt.rank < caseKeys.lookup("input").rank && !e.isTableTest()
		case e.Node == f.root.Node:
			return inEvals && (e.hasPrompt() && f.Likelihood == source.Certain || e.has(holdsCriteria) && e.first(idRole).value.IsText()) ||
				e.has(holdsCriteria) && f.taskFile() != ""
		case f.Likelihood == source.Certain:
			return e.listed || e.IsMap() && (e.hasPrompt() || e.has(grades))
		}
		return inEvals && e.IsMap() && (e.listed || prompt.name == "prompt")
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
			f.role == typeRole && strings.HasPrefix(f.value.Word(), "trigger_") || f.role == expectedRole && inTriggerFile
	})
}

func (f *fileDecoder) isTriggerFile() bool {
	return layout.HasWord(path.Base(f.Path), layout.TriggerWords)
}

// isSchemaOrResults is true of the files that only look like evals.
func (f *fileDecoder) isSchemaOrResults() bool {
	switch name := strings.ToLower(path.Base(f.Path)); {
	case len(f.entries) == 0:
		return f.root.Get("results", "runs").IsList() || strings.Contains(f.root.Get("$schema").Text(), "json-schema.org")
	case f.Catalog.File != "" || name == "evals.json":
		return false
	case name == "eval_metadata.json": // a benchmark's copy of one case
		return true
	}
	return !slices.ContainsFunc(f.entries, func(e caseEntry) bool {
		return !e.Get("passed", "pass", "triggered").IsBool() && e.Get("triggerrate").IsNull()
	})
}

// mayHoldCases spares parsing the data files that lie among evals.
func mayHoldCases(text string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(strings.Fields("prompt quer question task input trigger eval case scenario expect criteria checklist rubric positive should"),
		func(word string) bool { return strings.Contains(text, word) })
}

// warnOfNoCases names a file that gave no cases, if it looks as though it should have.
func (f *fileDecoder) warnOfNoCases(problems []spec.Problem) source.Result {
	message := "no cases were read from this file, since it has no list of objects with a prompt and something to check"
	switch {
	case f.Likelihood == source.Possible, f.Likelihood == source.Likely && !promptKey.MatchString(f.Text) && !f.listsOutcomes():
		return source.Result{}
	case len(problems) > 0:
		problem := problems[0]
		problem.Severity, problem.Message = spec.Warning, "no cases were read from this file: "+problem.Message
		return source.Result{Problems: []spec.Problem{problem}}
	case f.root.IsNull() || len(f.root.Content) == 0 && !f.root.IsText():
		message = "the file holds no cases"
	}
	return source.Result{Problems: []spec.Problem{f.Warnf(1, "%s", message)}}
}

// listsOutcomes is true of a list whose items say what should happen, whatever
// they call their prompts.
func (f *fileDecoder) listsOutcomes() bool {
	return slices.ContainsFunc(f.entries, func(e caseEntry) bool { return e.Node != f.root.Node && e.has(grades) })
}

// These judge a file that could not be parsed.
var (
	promptKey  = lazyregexp.New(`(?i)\b(prompt|query|question|task|input|positive_triggers|should_trigger)["'”]?\s*:`)
	gradingKey = lazyregexp.New(`(?i)\b(expect\w*|assert\w*|\w*should_\w+|rubric|judge|ground_truth|distractors|case_id)["'”]?\s*:`)
)
