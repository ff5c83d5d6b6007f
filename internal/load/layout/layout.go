// Package layout says what the names of files and folders mean.
package layout

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
)

// SkillFile makes its folder a skill.
const SkillFile = "SKILL.md"

// The words that names are searched for.
var (
	EvalWords    = []string{"eval", "evals", "evaluation", "evaluations"}
	TriggerWords = []string{"trigger", "triggers", "triggering", "activation", "routing", "route", "routes"}
	caseWords    = []string{"queries", "golden", "adversarial", "cases", "testcases", "scenarios", "prompts"}
	// Inside a skill, these folders may hold its evals.
	SideFolders = []string{"test", "tests", "testing", "assets", "benchmark", "benchmarks", "scenarios"}
	// OutputFolders hold what runs leave behind.
	OutputFolders = []string{".recordings", ".results", ".evals"}
)

// Words splits a name at everything but letters and digits, in lower case.
func Words(name string) []string {
	return strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// HasWord reports whether one of the [Words] of name is among words.
func HasWord(name string, words []string) bool {
	name = strings.ToLower(name)
	return slices.ContainsFunc(words, func(word string) bool {
		return strings.Contains(name, word) && slices.Contains(Words(name), word)
	})
}

// Stem returns a base name without its ending.
func Stem(file string) string {
	return strings.TrimSuffix(path.Base(file), path.Ext(file))
}

// IsEvalsFolder is true of evals, skill-evals and eval_sets, and not of my-eval-plugin.
func IsEvalsFolder(name string) bool {
	if !strings.Contains(strings.ToLower(name), "eval") { // spares most folders the split
		return false
	}
	words := Words(name)
	return len(words) > 0 && (slices.Contains(EvalWords, words[0]) || slices.Contains(EvalWords, words[len(words)-1]))
}

// HasUsualName is true of the names that eval files commonly have.
func HasUsualName(name string) bool {
	return HasWord(name, EvalWords) || HasWord(name, TriggerWords) || HasWord(name, caseWords)
}

// A Format is the way that a file is read.
type Format int

// The formats. Those from JSON on are read by the table of synonyms.
const (
	Unknown     Format = iota
	Unsupported        // one that cases are sometimes kept in, and that we only name
	Markdown
	EvalYAML
	JSON
	JSONLines
	YAML
)

// FormatOf goes by the ending of a name.
func FormatOf(name string) Format {
	switch strings.ToLower(path.Ext(name)) {
	case ".md", ".markdown":
		return Markdown
	case ".json":
		return JSON
	case ".jsonl", ".ndjson":
		return JSONLines
	case ".yaml", ".yml":
		if strings.EqualFold(path.Ext(Stem(name)), ".eval") {
			return EvalYAML
		}
		return YAML
	case ".csv", ".tsv", ".toml", ".jsonc", ".json5":
		return Unsupported
	}
	return Unknown
}

// Exists reports whether there is anything at the joined path.
func Exists(elem ...string) bool {
	_, err := os.Stat(filepath.Join(elem...))
	return err == nil
}
