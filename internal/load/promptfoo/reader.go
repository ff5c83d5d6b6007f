// Package promptfoo reads promptfoo's configs, as its version 0.121 does.
package promptfoo

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/evals/evals/internal/load/layout"
	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/load/source"
	"github.com/evals/evals/internal/load/spec"
)

// A Reader reads a config, wherever it is and whatever its name.
type Reader struct {
	// PassEnv names the variables that the user lets commands have.
	PassEnv []string
}

var (
	scriptEnding = regexp.MustCompile(`\.[cm]?[jt]s$`)
	// These find, in text that does not parse, what [isConfig] asks of a tree.
	providersKey = regexp.MustCompile(`(?m)^(providers|targets):|"providers"\s*:\s*\[`)
	promptsKey   = regexp.MustCompile(`(?m)^(prompts|tests|scenarios):|"(prompts|tests|scenarios)"\s*:`)
	telltale     = regexp.MustCompile(`\b(assert|vars|defaultTest)"?:|file://|promptfoo\.dev`)

	// A config has one of these at the top.
	mainKeys = []string{"prompts", "tests", "scenarios", "defaultTest", "redteam"}
	// Folders with these names hold what others wrote, or what is only for show.
	exampleFolders = []string{"example", "examples", "_examples", "sample", "samples", "third_party", "third-party", "vendored", "external"}
)

// Recognize takes all YAML and JSON, since half of real configs have no telling name.
func (Reader) Recognize(at source.Location) source.Likelihood {
	switch {
	case isNamedAsConfig(at.Name) && (isData(at.Name) || scriptEnding.MatchString(at.Name)):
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

// isNamedAsConfig is true of promptfooconfig.fast.yaml, and not of promptfooconfig.test.js.
func isNamedAsConfig(file string) bool {
	stem := strings.ToLower(layout.Stem(file))
	return strings.HasSuffix(stem, "promptfooconfig") ||
		strings.HasPrefix(stem, "promptfooconfig") && !layout.HasWord(stem, []string{"result", "results", "output", "schema"}) && isData(file)
}

// Read passes over whatever is not a config.
func (r Reader) Read(s *source.File) source.Result {
	root, problems, ok := sniff(s)
	if !ok {
		return source.Result{}
	}
	suite := &spec.Suite{Path: s.Path, Name: suiteName(s), Problems: problems}
	if root.IsMap() {
		suite.Problems = nil
		newConfig(s, r.PassEnv, problems).read(suite, root)
	}
	if isExample(s.Path) {
		suite.Skip = "the config is an example, or another project's; to run it, name its file or its folder"
		for i := range suite.Problems {
			suite.Problems[i].Severity = spec.Warning
		}
	}
	return source.ResultOf(suite)
}

// sniff reports whether s is a config. If the root is then no map, the problems say why.
func sniff(s *source.File) (root node.Value, problems []spec.Problem, ok bool) {
	named := isNamedAsConfig(s.Path)
	switch {
	case named && !isData(s.Path):
		return root, []spec.Problem{s.Errorf(1, "a promptfoo config that is code is not supported; save it as YAML or JSON")}, true
	case !named && !mayBeConfig(s.Text):
		return root, nil, false
	}
	root, errs := parse(s)
	switch problems = s.SyntaxProblems(errs); {
	case root.Node == nil:
		told := strings.Contains(strings.ToLower(path.Base(s.Path)), "promptfoo") || providersKey.MatchString(s.Text)
		return root, problems, named || told && promptsKey.MatchString(s.Text) && telltale.MatchString(s.Text)
	case named && !root.IsMap():
		return root, []spec.Problem{s.Errorf(root.Line, "a promptfoo config is a map with prompts, providers and tests")}, true
	}
	return root, problems, named || isConfig(root, strings.Contains(strings.ToLower(s.Path), "promptfoo") || strings.Contains(s.Text, "promptfoo.dev/config-schema"))
}

// mayBeConfig spares nearly every other file a parse.
func mayBeConfig(text string) bool {
	mentions := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
	}
	if !mentions("providers", "targets", "prompts") || !mentions(mainKeys...) {
		return false
	}
	return !gjson.Valid(text) || slices.ContainsFunc(gjson.GetMany(text, mainKeys...), gjson.Result.Exists)
}

// isConfig tells a config from the build files and settings that share its
// words. It asks less of a file that is hinted to be one.
func isConfig(root node.Value, hinted bool) bool {
	providers, prompts, tests := first(get(root, "providers"), get(root, "targets")), get(root, "prompts"), get(root, "tests")
	listed := providers.IsList() || providers.IsText() || has(providers, "$ref")
	switch {
	case has(root, "cases"), !listed && prompts.IsNull():
		return false
	case hinted && listed && has(root, mainKeys...), has(root, "defaultTest"), listed && has(root, "redteam"):
		return true
	case some(get(root, "scenarios"), func(s node.Value) bool { return isFileURL(s) || has(s, "config") && has(s, "tests") }):
		return true
	case some(tests, func(t node.Value) bool {
		return isFileURL(t) || has(t, "vars", "assert") && !has(t, "prompt", "input", "query")
	}):
		return true
	}
	// What is left names its tests in some other way, or has none.
	return listed && some(providers, namesProvider) && (prompts.IsList() || prompts.IsText() || tests.IsText() || some(tests, func(t node.Value) bool { return has(t, "$ref") }))
}

var providerID = regexp.MustCompile(`^(echo$|[a-z][\w-]*:[\w/.@ ])`)

func namesProvider(v node.Value) bool {
	if v.IsMap() && len(v.Content) == 2 && !has(v, "id") {
		v = node.Value{Node: v.Content[0]}
	}
	return providerID.MatchString(first(get(v, "id"), v).Text())
}

// isExample is true of a path, from the folder being loaded, that a run should not pay for unasked.
func isExample(file string) bool {
	folders := strings.Split(strings.ToLower(path.Dir(file)), "/")
	return !slices.ContainsFunc(folders, layout.IsEvalsFolder) &&
		slices.ContainsFunc(folders, func(name string) bool { return slices.Contains(exampleFolders, name) })
}

// suiteName takes the folder's name for a file that has the usual one. The
// repository's own folder has another name in each checkout.
func suiteName(s *source.File) string {
	name, folder := strings.TrimSuffix(layout.Stem(s.Path), ".eval"), s.Catalog.FolderOf(s.Path)
	if (name == "promptfooconfig" || name == "promptfoo") && folder != s.Catalog.Root {
		return filepath.Base(folder)
	}
	return name
}
