package discover

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
)

// skillFile makes its folder a skill.
const skillFile = "SKILL.md"

// The words that names are searched for.
var (
	evalWords    = []string{"eval", "evals", "evaluation", "evaluations"}
	triggerWords = []string{"trigger", "triggers", "triggering", "activation", "routing", "route", "routes"}
	caseWords    = []string{"queries", "golden", "adversarial", "cases", "testcases", "scenarios", "prompts"}
	// Inside a skill, these folders may hold its evals.
	sideFolders = []string{"test", "tests", "testing", "assets", "benchmark", "benchmarks", "scenarios"}
	// ourStores hold what runs leave behind.
	ourStores = []string{".recordings", ".results", ".evals"}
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

// hasUsualName is true of the names that eval files commonly have.
func hasUsualName(name string) bool {
	return nameHas(name, evalWords) || nameHas(name, triggerWords) || nameHas(name, caseWords)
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
