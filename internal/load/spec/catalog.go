// Package spec is the case model, which every format is read into. Package
// discover publishes it.
package spec

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"sort"
	"strings"
)

// A Catalog is everything found in a folder. Every path in it is relative to
// Dir and has forward slashes.
type Catalog struct {
	Dir  string // absolute: the folder that was loaded, or the one that holds the file
	Root string // absolute: the repository that holds Dir
	File string // the file that was loaded, if it was not a folder

	Targets []*Target // by path
	Suites  []*Suite  // by path

	// Neighbours are the skills outside Dir that own a suite in it, or stand
	// beside a skill that does. They compete in trigger cases.
	Neighbours []*Target

	// Projects are the folders that hold an agents or a flows folder.
	Projects []string

	// Problems holds those that belong to no target, suite or case.
	Problems []Problem
}

// Abs returns the absolute form of one of the catalog's paths.
func (c *Catalog) Abs(path string) string {
	return filepath.Join(c.Dir, filepath.FromSlash(path))
}

// A Target is something that evals can cover.
type Target struct {
	ID   string // kind and name, such as "skill:pdf"; made unique where names clash
	Kind TargetKind
	Name string // from its folder or file name, like ID
	Path string // its SKILL.md, markdown file or hooks.json
	// ContentHash ignores line endings, trailing spaces and blank lines.
	ContentHash string

	// Declared is the name in the frontmatter, which may differ from Name.
	Declared    string
	Description string
	Tier        string // "read-only", "draft", "action-allowed", or whatever was written
	Text        string // the whole file
	Body        string // the part after the frontmatter

	// These say how agents list a skill.
	WhenToUse    string // when_to_use
	Paths        string // the globs of paths, joined by commas
	UserOnly     bool   // disable-model-invocation
	ExplicitOnly bool   // allow_implicit_invocation: false, in agents/openai.yaml

	Problems []Problem
}

// CodexSettings is the file in a skill's folder that says how Codex treats it.
const CodexSettings = "agents/openai.yaml"

// A TargetKind is the sort of thing that a [Target] is.
type TargetKind string

// The kinds of target.
const (
	Skill   TargetKind = "skill"
	Command TargetKind = "command"
	Agent   TargetKind = "agent"
	Hook    TargetKind = "hook"
)

// A Problem is something wrong in a file.
type Problem struct {
	Path     string
	Line     int // from 1
	Severity Severity
	Message  string
}

// Errorf returns an error at a line of a file.
func Errorf(path string, line int, format string, args ...any) Problem {
	return Problem{path, max(line, 1), Error, fmt.Sprintf(format, args...)}
}

// Warnf returns a warning at a line of a file.
func Warnf(path string, line int, format string, args ...any) Problem {
	return Problem{path, max(line, 1), Warning, fmt.Sprintf(format, args...)}
}

// String returns "path:line: severity: message".
func (p Problem) String() string {
	return fmt.Sprintf("%s:%d: %s: %s", p.Path, p.Line, p.Severity, p.Message)
}

// A Severity says whether a [Problem] fails what it touches.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// AllProblems returns the problems of the catalog and of its targets, suites
// and cases, by path and line, each once.
func (c *Catalog) AllProblems() []Problem {
	all := slices.Clone(c.Problems)
	for _, t := range AllTargets(c) {
		all = append(all, t.Problems...)
	}
	for _, suite := range c.Suites {
		all = append(all, suite.Problems...)
		for i := range suite.Cases {
			for _, c := range Forms(&suite.Cases[i]) {
				all = append(all, c.Problems...)
			}
		}
	}
	return Sorted(all)
}

// Sorted returns problems by place, each once. Of two with one message, the error comes first.
func Sorted(problems []Problem) []Problem {
	all := slices.Clone(problems)
	sort.Slice(all, func(i, j int) bool {
		a, b := &all[i], &all[j]
		return cmp.Or(cmp.Compare(a.Path, b.Path), a.Line-b.Line, cmp.Compare(a.Message, b.Message), cmp.Compare(a.Severity, b.Severity)) < 0
	})
	return slices.Compact(all)
}

// AllTargets returns c's targets, then those outside it that own one of its suites.
func AllTargets(c *Catalog) []*Target {
	all, seen := slices.Clone(c.Targets), map[*Target]bool{nil: true}
	for _, t := range all {
		seen[t] = true
	}
	for _, suite := range c.Suites {
		if !seen[suite.Target] {
			all, seen[suite.Target] = append(all, suite.Target), true
		}
	}
	return all
}

// AnswersTo reports whether t, which may be nil, has the name.
func AnswersTo(t *Target, name string) bool {
	return t != nil && name != "" && (strings.EqualFold(name, t.Name) || strings.EqualFold(name, t.Declared))
}

// HasError reports whether any of the problems is more than a warning.
func HasError(problems []Problem) bool {
	return slices.ContainsFunc(problems, func(p Problem) bool { return p.Severity == Error })
}
