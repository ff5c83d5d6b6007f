package discover

import (
	"fmt"
	"path/filepath"

	"github.com/evals/evals/assert"
)

// Options adjust [Load]. The zero value is ready to use.
type Options struct {
	// Ignore holds doublestar globs for files and folders to leave out. They
	// are matched against paths from IgnoreBase, which defaults to the folder
	// being loaded.
	Ignore     []string
	IgnoreBase string

	// Matchers adds checks to the vocabulary of markdown and YAML evals. Each
	// function gets the check's value: its text, or JSON for a YAML list or map.
	Matchers map[string]func(value string) (assert.Matcher, error)
}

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

	Problems []Problem
}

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
