// Package waza reads the suites of Microsoft's waza: eval.yaml with its tasks,
// and the accuracy that it asks of trigger_tests.yaml.
package waza

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/evals/evals/internal/load/layout"
	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/load/source"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/sys/repo"
)

// A Reader reads waza's files.
type Reader struct {
	// Triggers reads the prompts of trigger_tests.yaml, which are laid out as
	// other tools' are.
	Triggers source.Reader
}

// Recognize takes any YAML, since a suite may have any name and place.
func (Reader) Recognize(at source.Location) source.Likelihood {
	if format := layout.FormatOf(at.Name); format == layout.YAML || format == layout.EvalYAML {
		return source.Possible
	}
	return source.Unrecognized
}

// Read goes by content.
func (r Reader) Read(file *source.File) source.Result {
	switch {
	case isSuite(file.Text):
		return source.ResultOf(readSuite(file))
	case path.Base(file.Path) == triggerFile:
		return r.readTriggers(file)
	case isTask(file.Text):
		return strayTask(file)
	}
	return source.Result{}
}

// These go by the text, so that a file with a syntax error is still known.
var (
	ownKey    = regexp.MustCompile(`(?m)^["']?tasks_from["']?:|^[^#\n]*\btrials_per_task["']?:`)
	suiteKey  = regexp.MustCompile(`(?m)^["']?(skill|graders|metrics)["']?:`)
	globs     = regexp.MustCompile(`(?m)^["']?tasks["']?:(\s|#.*)*[-\[]?\s*["']?[^\s:]*(\*|\.(ya?ml|json)\b)`)
	otherKey  = regexp.MustCompile(`(?m)^["']?(stimuli|cases|scenarios|tests|evals)["']?:`)
	inputsKey = regexp.MustCompile(`(?m)^["']?inputs["']?:`)
)

func isSuite(text string) bool {
	if !strings.Contains(text, "tasks") && !strings.Contains(text, "trials_per_task") || otherKey.MatchString(text) {
		return false
	}
	if globs.MatchString(text) {
		return suiteKey.MatchString(text) || ownKey.MatchString(text)
	}
	if !ownKey.MatchString(text) {
		return false
	}
	// Tasks that are written in place, and Ansible's tasks_from, are other formats.
	root, _ := node.ParseYAML(text)
	top := node.Value{Node: root}
	return root == nil || top.Get("config").IsMap() && !slices.ContainsFunc(slices.Collect(top.Get("tasks").Items()), node.Value.IsMap) || top.Get("tasksfrom").IsText()
}

func isTask(text string) bool {
	if !strings.Contains(text, "inputs") || !strings.Contains(text, "prompt") || !inputsKey.MatchString(text) || otherKey.MatchString(text) {
		return false
	}
	root, _ := node.ParseYAML(text)
	return node.Value{Node: root}.Get("inputs").Get("prompt", "promptfile").IsText()
}

// suiteIn opens the suite that has the usual name in a folder, if there is one.
func suiteIn(file *source.File, folder string) *source.File {
	for _, name := range []string{"eval.yaml", "eval.yml"} {
		abs := filepath.Join(folder, name)
		if suite, err := file.Open(repo.Rel(file.Catalog.Dir, abs)); err == nil && file.Catalog.Holds(abs) && isSuite(suite.Text) {
			return suite
		}
	}
	return nil
}

// strayTask keeps a task from being run without its suite's graders. The loader
// drops the result where a suite does name the file.
func strayTask(file *source.File) source.Result {
	for _, folder := range file.Folders() {
		switch suite := suiteIn(file, folder); {
		case suite == nil:
		case file.Catalog.File != "" || !repo.Contains(file.Catalog.Dir, folder):
			return source.ResultOf(file.NewSuite(file.Errorf(1, "a waza task runs only with its suite; load %s", suite.Path)))
		default:
			return source.Result{Problems: []spec.Problem{file.Warnf(1, "this task is not run, since no glob under tasks in %s matches it", suite.Path)}}
		}
	}
	return source.Result{}
}
