package promptfoo

import (
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/evals/evals/internal/load/layout"
	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/load/promptfoo/provider"
	"github.com/evals/evals/internal/load/source"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/text/lazyregexp"
)

var (
	scriptEnding = lazyregexp.New(`\.[cm]?[jt]s$`)
	testsEnding  = lazyregexp.New(`(?i)\.(csv|jsonl?|ya?ml|xlsx|py|[cm]?[jt]s)(:\w+)?$|^(huggingface://|https://docs\.google\.com/)`)
	// These find, in text that does not parse, what [isConfig] asks of a tree.
	providersKey = lazyregexp.New(`(?m)^(providers|targets):|"providers"\s*:\s*\[`)
	promptsKey   = lazyregexp.New(`(?m)^(prompts|tests|scenarios):|"(prompts|tests|scenarios)"\s*:`)
	telltale     = lazyregexp.New(`(?ms)\b(assert|defaultTest)"?:|^prompts:.*\bvars:|file://|promptfoo\.dev`)

	// A config has one of these at the top.
	mainKeys = []string{"prompts", "tests", "scenarios", "defaultTest", "redteam"}
)

// Recognize takes all YAML and JSON, since half of real configs have no telling name.
func (Reader) Recognize(at source.Location) source.Likelihood {
	switch {
	case hasConfigName(at.Name) && (isData(at.Name) || scriptEnding.MatchString(at.Name)):
		return source.Certain
	case isData(at.Name):
		return source.Possible
	}
	return source.Unrecognized
}

func isData(file string) bool {
	format := layout.FormatOf(file)
	return format == layout.JSON || format == layout.YAML || format == layout.EvalYAML
}

// hasConfigName is false of promptfooconfig.tests.yaml, which may be only a part of one.
func hasConfigName(file string) bool {
	return strings.HasSuffix(strings.ToLower(layout.Stem(file)), "promptfooconfig")
}

// sniff reports whether s is a config. If the root is then no map, the problems say why.
func sniff(s *source.File) (root node.Value, problems []spec.Problem, ok bool) {
	base := strings.ToLower(path.Base(s.Path))
	named, nearly := hasConfigName(base), strings.HasPrefix(base, "promptfooconfig")
	switch {
	case named && !isData(s.Path):
		return root, []spec.Problem{s.Errorf(1, "a promptfoo config that is code is not supported; save it as YAML or JSON")}, true
	case !named && !nearly && !mayBeConfig(s.Text):
		return root, nil, false
	}
	root, errs := parse(s)
	switch problems = s.SyntaxProblems(errs); {
	case root.Node == nil:
		told := strings.Contains(base, "promptfoo") || providersKey.MatchString(s.Text)
		return root, problems, named || promptsKey.MatchString(s.Text) && (nearly || told && telltale.MatchString(s.Text))
	case named && !root.IsMap():
		return root, []spec.Problem{s.Errorf(root.Line, "a promptfoo config is a map with prompts, providers and tests")}, true
	}
	hinted := strings.Contains(strings.ToLower(s.Path), "promptfoo") || strings.Contains(s.Text, "promptfoo.dev/config-schema")
	return root, problems, named || nearly && has(root, mainKeys...) || isConfig(root, hinted)
}

// mayBeConfig spares nearly every other file a parse.
func mayBeConfig(text string) bool {
	mentions := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
	}
	switch {
	case !mentions("providers", "targets", "prompts") || !mentions(mainKeys...):
		return false
	case gjson.Valid(text):
		return slices.ContainsFunc(gjson.GetMany(text, mainKeys...), gjson.Result.Exists)
	}
	top := -1 // the indent of the keys at the top
	for line := range strings.Lines(text) {
		word := strings.TrimSpace(line)
		if word == "" || word == "---" || word[0] == '#' {
			continue
		}
		indent := len(line) - len(strings.TrimLeft(line, " "))
		if top < 0 && word[0] == '{' {
			return true
		} else if top < 0 {
			top = indent
		}
		if key, _, _ := strings.Cut(word, ":"); indent <= top && slices.Contains(mainKeys, strings.Trim(key, `"' `)) {
			return true
		}
	}
	return false
}

// isConfig tells a config from the build files and settings that share its
// words. It asks less of a file that is hinted to be one.
func isConfig(root node.Value, hinted bool) bool {
	providers, prompts, tests := first(get(root, "providers"), get(root, "targets")), get(root, "prompts"), get(root, "tests")
	listed := providers.IsList() || providers.IsText() || has(providers, "$ref", "id")
	switch {
	case has(root, "cases"), !listed && prompts.IsNull():
		return false
	case hinted && listed && has(root, mainKeys...), has(root, "defaultTest"), listed && has(root, "redteam"):
		return true
	case get(root, "scenarios").Some(isScenario), tests.Some(isPlainlyTest):
		return true
	}
	// What is left has tests that another tool might have, or none.
	known := listed && providers.Some(provider.IsKnown)
	if tests.Some(mayBeTest) {
		return known || prompts.Some(isPrompt) || listed && prompts.IsList()
	}
	for key := range root.Pairs() {
		if !hinted && !slices.Contains(configKeys, key.Value) {
			return false
		}
	}
	return known && !prompts.IsNull()
}

func isScenario(v node.Value) bool {
	return isFileURL(v) || get(v, "config").IsList() && get(v, "config").Some(mayBeTest)
}

func isPlainlyTest(v node.Value) bool {
	typed := func(a node.Value) bool { return has(a, "type", "$ref") || isFileURL(a) }
	return isFileURL(v) || mayBeTest(v) && get(v, "assert").Some(typed)
}

func mayBeTest(v node.Value) bool {
	return testsEnding.MatchString(first(get(v, "path"), v).Text()) || has(v, "vars", "assert", "$ref") && !has(v, "prompt", "input", "query")
}

func isPrompt(v node.Value) bool {
	raw := first(get(v, "raw"), get(v, "id"), v)
	return isFileURL(raw) || strings.Contains(raw.Text(), "{{")
}
