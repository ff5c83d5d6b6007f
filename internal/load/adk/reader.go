// Package adk reads the eval files of Google's Agent Development Kit. Each case
// is a conversation with the host's agent, so no skill owns it.
package adk

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/evals/evals/internal/load/layout"
	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/load/source"
	"github.com/evals/evals/internal/load/spec"
)

// maxExpanded bounds what a file's cases come to, with the config's rubrics on every turn.
const maxExpanded = 256 << 20

// A Reader reads eval sets and test files.
type Reader struct {
	// NoteKeys are the keys that the settings say hold no check.
	NoteKeys []string
}

// Recognize takes any JSON, since ADK can be given a file of any name.
func (Reader) Recognize(at source.Location) source.Likelihood {
	switch {
	case isSetName(at.Name):
		return source.Certain
	case layout.FormatOf(at.Name) == layout.JSON:
		return source.Possible
	}
	return source.Unrecognized
}

// HoldsSet reports whether dir has a file with a name that only ADK uses.
func HoldsSet(dir string) bool {
	entries, _ := os.ReadDir(dir) // what cannot be read holds none
	return slices.ContainsFunc(entries, func(e fs.DirEntry) bool {
		return isSetName(e.Name()) || isTestName(e.Name()) && layout.Exists(dir, "test_config.json")
	})
}

// Read goes by the content, since other tools use the same names.
func (r Reader) Read(file *source.File) source.Result {
	if !mayBeADK(file) {
		return source.Result{}
	}
	parsed, errs := node.ParseJSON(file.Text)
	if parsed == nil {
		return source.ResultOf(file.NewSuite(file.SyntaxProblems(errs)...))
	}
	d := &decoder{file: file, notes: r.NoteKeys, problems: file.SyntaxProblems(errs)}
	entries, read := d.shapeOf(node.Value{Node: parsed})
	switch {
	case read == nil && isNamed(file.Path) && hasKey(file, `"expected_tool_use"`, `"expectedToolUse"`, `"user_content"`, `"userContent"`):
		return source.ResultOf(file.NewSuite(file.Errorf(1, "the file has ADK's turns in none of its shapes; list them, or put their cases under eval_cases")))
	case read == nil:
		return source.Result{}
	case len(entries) == 0:
		return source.Result{Problems: append(d.problems, file.Warnf(1, "the file holds no cases; write some, or remove it"))}
	}
	suite, config := file.NewSuite(), d.findConfig()
	if config.path != "" {
		suite.Datasets = []string{config.path}
	}
	size, perTurn := 0, config.size()
	for _, entry := range entries {
		own := &decoder{file: file, notes: r.NoteKeys}
		talk := read(own, entry)
		if size += len(talk.turns) * (perTurn + sizeOf(talk.rubrics)); size > maxExpanded {
			suite.Cases, suite.Problems = nil, []spec.Problem{file.Errorf(entry.Line, "with their rubrics, the cases expand to over %d MiB; split the file", maxExpanded>>20)}
			return source.ResultOf(suite)
		}
		suite.Cases = append(suite.Cases, own.caseOf(talk, config))
	}
	source.AddToCases(suite, d.problems)
	return source.ResultOf(suite)
}

func isSetName(name string) bool  { return strings.HasSuffix(strings.ToLower(name), ".evalset.json") }
func isTestName(name string) bool { return strings.HasSuffix(strings.ToLower(name), ".test.json") }

func isNamed(name string) bool { return isSetName(name) || isTestName(name) }

func hasKey(file *source.File, keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return strings.Contains(file.Text, key) })
}

// mayBeADK spares other JSON the parser, and decides for a file that does not parse.
func mayBeADK(file *source.File) bool {
	has := func(keys ...string) bool { return hasKey(file, keys...) }
	return isSetName(file.Path) || has(`"expected_tool_use"`, `"expectedToolUse"`) ||
		isTestName(file.Path) && has(`"query"`) && has(`"reference"`) ||
		has("eval_cases", "evalCases") && has("eval_set_id", "evalSetId", "user_content", "userContent", "conversation_scenario", "conversationScenario")
}

// shapeOf returns the cases in root and how to read one, which is nil if root is another tool's.
func (d *decoder) shapeOf(root node.Value) ([]node.Value, func(*decoder, node.Value) conversation) {
	named := isNamed(d.file.Path)
	isOldTurn := func(v node.Value) bool {
		asks, calls := v.Get("query").IsText(), v.Get("expectedtooluse").IsList()
		return asks && calls || named && (calls || asks && !v.Get("reference").IsNull())
	}
	isSet := !root.Get("evalsetid").IsNull()
	isCase := func(v node.Value) bool {
		turns := v.Get("conversation")
		return isSet && !turns.IsNull() || !v.Get("conversationscenario").IsNull() ||
			turns.Some(func(turn node.Value) bool { return !turn.Get("usercontent").IsNull() })
	}
	switch cases := root.Get("evalcases"); {
	case isSet && named, cases.Some(isCase):
		d.allow(root, "the eval set", "eval_set_id eval_cases creation_timestamp")
		return d.list(cases, "eval_cases"), (*decoder).evalCase
	case !root.IsList():
	case root.Some(isOldTurn):
		return []node.Value{root}, (*decoder).oldTest
	case root.Some(func(v node.Value) bool { return v.Get("data").Some(isOldTurn) }):
		return d.list(root, "the file"), (*decoder).oldCase
	}
	return nil, nil
}

// baseName returns "dice" for dice.test.json.
func baseName(file string) string {
	stem := layout.Stem(file)
	if isNamed(file) {
		return strings.TrimSuffix(stem, path.Ext(stem))
	}
	return stem
}
