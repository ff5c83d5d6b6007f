// Package waza reads the suites of Microsoft's waza: eval.yaml with its tasks,
// and the accuracy that it asks of trigger_tests.yaml.
package waza

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/evals/evals/internal/load/layout"
	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/load/source"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/sys/repo"
	"github.com/evals/evals/internal/text/lazyregexp"
)

// A Reader reads waza's files, for one catalog.
type Reader struct {
	// Triggers reads the prompts of trigger_tests.yaml, which are laid out as
	// other tools' are.
	Triggers source.Reader

	suites sync.Map // func() []*source.File, by glob
}

// Recognize takes any YAML, since a suite may have any name and place.
func (*Reader) Recognize(at source.Location) source.Likelihood {
	if format := layout.FormatOf(at.Name); format == layout.YAML || format == layout.EvalYAML {
		return source.Possible
	}
	return source.Unrecognized
}

// Read goes by content.
func (r *Reader) Read(file *source.File) source.Result {
	switch {
	case isSuite(file.Text):
		return source.ResultOf(readSuite(file))
	case path.Base(file.Path) == triggerFile:
		return r.readTriggers(file)
	case isTask(file.Text):
		return r.strayTask(file)
	}
	return source.Result{}
}

// These go by the text, so that a file with a syntax error is still known.
var (
	ownKey    = lazyregexp.New(`(?m)^["']?tasks_from["']?:|^[^#\n]*\btrials_per_task["']?:`)
	suiteKey  = lazyregexp.New(`(?m)^["']?(skill|graders|metrics)["']?:`)
	globs     = lazyregexp.New(`(?m)^["']?tasks["']?:(\s|#.*)*[-\[]?\s*["']?[^\s:]*(\*|\.(ya?ml|json)\b)`)
	otherKey  = lazyregexp.New(`(?m)^["']?(stimuli|cases|scenarios|tests|evals)["']?:`)
	inputsKey = lazyregexp.New(`(?m)^["']?inputs["']?:`)
)

func isSuite(text string) bool {
	if !strings.Contains(text, "tasks") && !strings.Contains(text, "trials_per_task") {
		return false
	}
	if globs.MatchString(text) {
		return ownKey.MatchString(text) || suiteKey.MatchString(text) && !otherKey.MatchString(text)
	}
	if !ownKey.MatchString(text) || otherKey.MatchString(text) {
		return false
	}
	// Tasks that are written in place, and Ansible's tasks_from, are other formats.
	root, _ := node.ParseYAML(text)
	top := node.Value{Node: root}
	inPlace := func(task node.Value) bool { return task.IsMap() && task.Get("include").IsNull() }
	return root == nil || top.Get("config").IsMap() && !slices.ContainsFunc(slices.Collect(top.Get("tasks").Items()), inPlace) || top.Get("tasksfrom").IsText()
}

func isTask(text string) bool {
	if !strings.Contains(text, "inputs") || !strings.Contains(text, "prompt") || !inputsKey.MatchString(text) || otherKey.MatchString(text) {
		return false
	}
	root, _ := node.ParseYAML(text)
	return node.Value{Node: root}.Get("inputs").Get("prompt", "promptfile").IsText()
}

// suitesAt returns the suites whose paths match a glob.
func (r *Reader) suitesAt(file *source.File, folder, glob string) []*source.File {
	glob = filepath.Join(literal(folder), glob)
	find, _ := r.suites.LoadOrStore(glob, sync.OnceValue(func() (suites []*source.File) {
		matches, _ := filepath.Glob(glob) // it is valid
		for _, abs := range matches {
			if suite, err := file.Open(repo.Rel(file.Catalog.Dir, abs)); err == nil && isSuite(suite.Text) {
				suites = append(suites, suite)
			}
		}
		return suites
	}))
	return find.(func() []*source.File)()
}

// suiteIn returns a suite in a folder, if there is one, and first that of the usual name.
func (r *Reader) suiteIn(file *source.File, folder string) *source.File {
	return cmp.Or(slices.Concat(r.suitesAt(file, folder, "eval.y*ml"), r.suitesAt(file, folder, "*.y*ml"))...)
}

// suiteOf returns the suite above a task, or one in a folder beside the task's that names it.
func (r *Reader) suiteOf(task *source.File) *source.File {
	folders := task.Folders()
	for _, folder := range folders {
		if suite := r.suiteIn(task, folder); suite != nil {
			return suite
		}
	}
	if len(folders) > 1 {
		for _, suite := range r.suitesAt(task, folders[1], "*/*.y*ml") {
			if strings.Contains(suite.Text, "../"+filepath.Base(folders[0])+"/") {
				return suite
			}
		}
	}
	return nil
}

// strayTask keeps a task from being run without its suite's graders. The loader
// drops the result where a suite does name the file.
func (r *Reader) strayTask(file *source.File) source.Result {
	switch suite := r.suiteOf(file); {
	case suite == nil:
		return source.Result{}
	case file.Catalog.File != "" || !repo.Contains(file.Catalog.Dir, file.Catalog.Abs(suite.Path)):
		return source.ResultOf(file.NewSuite(file.Errorf(1, "a waza task runs only with its suite; load %s", suite.Path)))
	default:
		return source.Result{Problems: []spec.Problem{file.Warnf(1, "this task is not run, since no glob under tasks in %s matches it", suite.Path)}}
	}
}
