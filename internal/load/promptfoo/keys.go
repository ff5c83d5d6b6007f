package promptfoo

import (
	"slices"
	"strings"

	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/load/promptfoo/code"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/text/lazyregexp"
	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/text/suggest"
)

// The keys that are read, or that bear on no verdict.
var (
	configKeys = strings.Fields(`prompts providers targets tests scenarios defaultTest env evaluateOptions commandLineOptions
		description tags metadata outputPath sharing derivedMetrics writeLatestResults tracing`)
	runKeys = strings.Fields(`repeat timeoutMs grader cache delay maxConcurrency showProgressBar progressBar maxEvalTimeMs interactiveProviders
		silent description output verbose table tableCellMaxLength write share noShare watch tags envPath`)
	testKeys     = strings.Fields(`description vars assert threshold options metadata provider providers prompts providerOutput`)
	scenarioKeys = strings.Fields(`description config tests`)
	promptKeys   = strings.Fields(`id raw label display config`)
	optionKeys   = strings.Fields(`prefix suffix transform postprocess transformVars provider rubricPrompt factuality repeat
		disableVarExpansion disableConversationVar disableDefaultAsserts runSerially timeout timeoutMs`)
	noteKeys = strings.Fields(`id name title tags category note notes comment`)

	unsupportedKeys = strings.Fields(`redteam plugins strategies extensions nunjucksFilters assertScoringFunction storeOutputAs`)
	// These of promptfoo's own variables change how it reads a config, or what passes.
	steeringEnv = lazyregexp.New(`^PROMPTFOO_.*(TEMPLAT|EXPANSION|AUTOESCAPE|REF_PARSER|DELIMITER|SEPARATOR|STRINGIFY|JSON_PROMPTS|SHORT_CIRCUIT|PASS_RATE)`)
)

func isEmpty(v node.Value) bool { return !code.IsTruthy(v) || !v.IsText() && len(v.Content) == 0 }

func unsupported(key written) spec.Problem {
	return errorAt(key, "promptfoo's %s is not supported", plain.Word(key.Text()))
}

// checkKeys returns a problem for each key of w that is neither known nor plainly a note.
func checkKeys(w written, noun string, known []string) (problems []spec.Problem) {
	if !w.IsNull() && !w.IsMap() {
		return []spec.Problem{errorAt(w, "%s must be a map", noun)}
	}
	for key, value := range w.Pairs() {
		switch name := key.Value; {
		case slices.Contains(known, name), slices.Contains(noteKeys, name), isEmpty(value), strings.HasPrefix(name, "x-"), name == "_comment":
		case slices.Contains(unsupportedKeys, name):
			problems = append(problems, unsupported(within(w, key)))
		default:
			problems = append(problems, errorAt(within(w, key), "the key %s is not supported in %s%s", plain.Word(name), noun, suggest.Hint(name, known)))
		}
	}
	return problems
}

// checkOptions allows other keys, which are settings for the provider, but not a misspelt one of its own.
func checkOptions(w written) []spec.Problem {
	if !w.IsMap() {
		return checkKeys(w, "options", optionKeys)
	}
	own := newMap(w.Line)
	for key, value := range w.Pairs() {
		if _, distance := suggest.Nearest(key.Value, optionKeys); distance <= 2 || slices.Contains(unsupportedKeys, key.Value) || slices.Contains(testKeys, key.Value) {
			own.Content = append(own.Content, key.Node, value.Node)
		}
	}
	return checkKeys(within(w, own), "options", optionKeys)
}

// checkConfig allows other keys at the top, where anchors and the targets of
// $ref are kept, but not one that was meant to be read.
func checkConfig(root written) (problems []spec.Problem) {
	for key, value := range root.Pairs() {
		at := within(root, key)
		switch nearest, distance := suggest.Nearest(key.Value, configKeys); {
		case slices.Contains(configKeys, key.Value), isEmpty(value):
		case slices.Contains(unsupportedKeys, key.Value):
			problems = append(problems, unsupported(at))
		case value.Anchor != "":
		case slices.Contains([]string{"assert", "vars", "threshold", "options"}, key.Value):
			problems = append(problems, errorAt(at, "%s has no effect at the top of a config; move it under defaultTest", key.Value))
		case distance <= 1 && !has(root.Value, nearest):
			problems = append(problems, errorAt(at, "the key %s has no effect; did you mean %s?", plain.Word(key.Value), nearest))
		}
	}
	if has(root.Value, "providers") && has(root.Value, "targets") {
		problems = append(problems, errorAt(field(root, "targets"), "the config has both providers and targets; keep one"))
	}
	for key := range get(root.Value, "env").Pairs() {
		if steeringEnv.MatchString(key.Value) {
			problems = append(problems, unsupported(within(root, key)))
		}
	}
	for _, key := range []string{"evaluateOptions", "commandLineOptions"} {
		problems = append(problems, checkKeys(field(root, key), key, runKeys)...)
	}
	return problems
}
