package discover

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
)

// This file holds what the names of files and folders mean.

const skillFile = "SKILL.md"

var (
	evalWords    = []string{"eval", "evals", "evaluation", "evaluations"}
	triggerWords = []string{"trigger", "triggers", "triggering", "activation", "routing", "route", "routes"}
	caseWords    = []string{"queries", "golden", "adversarial", "cases", "testcases", "scenarios", "prompts"}
	// Inside a skill, these folders may hold its evals.
	sideFolders = []string{"test", "tests", "testing", "assets", "benchmark", "benchmarks", "scenarios"}
	// Inside an evals folder, these hold old results.
	resultFolders = []string{"history", "runs", "results", "workspace"}

	ourStores = []string{".recordings", ".results", ".evals"}
	leftOut   = slices.Concat(ourStores, []string{".git", "node_modules", "vendor", "test_data", "resources"})
)

// nameWords splits a name at everything but letters and digits, in lower case.
func nameWords(name string) []string {
	return strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

func nameHas(name string, words []string) bool {
	name = strings.ToLower(name)
	return slices.ContainsFunc(words, func(word string) bool {
		return strings.Contains(name, word) && slices.Contains(nameWords(name), word)
	})
}

func fileStem(file string) string {
	return strings.TrimSuffix(path.Base(file), path.Ext(file))
}

// isEvalsFolder is true of evals, skill-evals and eval_sets, and not of my-eval-plugin.
func isEvalsFolder(name string) bool {
	if !strings.Contains(strings.ToLower(name), "eval") { // spares most folders the split
		return false
	}
	words := nameWords(name)
	return len(words) > 0 && (slices.Contains(evalWords, words[0]) || slices.Contains(evalWords, words[len(words)-1]))
}

// isResultsFolder is true of _runs and eval-results, and not of git-history.
func isResultsFolder(name string, inEvals bool) bool {
	words := nameWords(name)
	return (len(words) == 1 && inEvals || len(words) == 2 && slices.Contains(evalWords, words[0])) &&
		slices.Contains(resultFolders, words[len(words)-1])
}

// isTemplate is true of template, templates and _TEMPLATE.
func isTemplate(name string) bool {
	name = strings.ToLower(strings.Trim(name, "_."))
	return name == "template" || name == "templates"
}

// isInertFile is true of TEMPLATE.json, evals.template.json and evals.schema.json.
func isInertFile(name string) bool {
	stem := strings.ToLower(fileStem(name))
	last := stem[strings.LastIndexByte(stem, '.')+1:]
	return isTemplate(last) || last == "schema" || strings.HasSuffix(stem, "template") && nameHas(stem, evalWords)
}

// hasUsualName is true of the names that eval files commonly have.
func hasUsualName(name string) bool {
	return nameHas(name, evalWords) || nameHas(name, triggerWords) || nameHas(name, caseWords)
}

// isGenericName is true of trigger-evals, and not of pdf-evals.
func isGenericName(stem string) bool {
	return !slices.ContainsFunc(nameWords(stem), func(word string) bool { return !hasUsualName(word) })
}

// A format is the way that a file is read.
type format int

const (
	noFormat     format = iota
	unreadFormat        // one that cases are sometimes kept in, and that we only name
	markdownFormat
	evalYAMLFormat
	jsonFormat
	jsonLinesFormat
	yamlFormat
)

func formatOf(name string) format {
	switch strings.ToLower(path.Ext(name)) {
	case ".md", ".markdown":
		return markdownFormat
	case ".json":
		return jsonFormat
	case ".jsonl", ".ndjson":
		return jsonLinesFormat
	case ".yaml", ".yml":
		if strings.EqualFold(path.Ext(fileStem(name)), ".eval") {
			return evalYAMLFormat
		}
		return yamlFormat
	case ".csv", ".tsv", ".toml", ".jsonc", ".json5":
		return unreadFormat
	}
	return noFormat
}

func exists(elem ...string) bool {
	_, err := os.Stat(filepath.Join(elem...))
	return err == nil
}

// servesAgents reports whether dir, a folder named commands, agents or hooks,
// holds those of an agent, and not source code or documentation.
func servesAgents(dir string, inSkill bool) bool {
	home := filepath.Dir(dir)
	switch name := filepath.Base(home); {
	case exists(dir, "evals"), exists(home, ".claude-plugin"), exists(home, ".cursor-plugin"):
		return true
	case inSkill:
		return false
	default:
		return strings.HasPrefix(name, ".") || name == "upstream-vendor" || filepath.Base(filepath.Dir(home)) == "plugins" ||
			name != "docs" && exists(home, "skills") || exists(home, "evals", filepath.Base(dir))
	}
}
