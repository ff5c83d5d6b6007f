package load

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/evals/evals/internal/load/source"
	"github.com/evals/evals/internal/load/spec"
)

// A fileTree maps paths to contents. A content of "-> target" makes a link.
type fileTree map[string]string

const (
	plainSkill = "---\ndescription: Does a thing.\n---\nBody.\n"
	oneCase    = `{"evals": [{"prompt": "Do it", "expectations": ["It is done"]}]}`
)

// write makes the tree as a repository, and returns its folder.
func (files fileTree) write(t testing.TB) string {
	t.Helper()
	root := filepath.Join(t.TempDir(), "project")
	require.NoError(t, os.MkdirAll(filepath.Join(root, ".git"), 0o755))
	for name, content := range files {
		file := filepath.Join(root, filepath.FromSlash(name))
		require.NoError(t, os.MkdirAll(filepath.Dir(file), 0o755))
		if target, isLink := strings.CutPrefix(content, "-> "); !isLink {
			require.NoError(t, os.WriteFile(file, []byte(content), 0o644))
		} else if err := os.Symlink(filepath.FromSlash(target), file); err != nil {
			t.Skipf("cannot make links here: %v", err)
		}
	}
	return root
}

func (files fileTree) load(t testing.TB, path string) *spec.Catalog {
	t.Helper()
	c, err := Load(filepath.Join(files.write(t), path), Options{})
	require.NoError(t, err)
	return c
}

func problemLines(c *spec.Catalog) (lines []string) {
	for _, problem := range c.AllProblems() {
		lines = append(lines, problem.String())
	}
	return lines
}

func targetLines(targets []*spec.Target) (lines []string) {
	for _, t := range targets {
		lines = append(lines, t.ID+" "+t.Path)
	}
	return lines
}

// ownerLines gives "path owner" for each suite.
func ownerLines(c *spec.Catalog) (lines []string) {
	for _, suite := range c.Suites {
		owner := "-"
		if suite.Target != nil {
			owner = suite.Target.ID
		}
		lines = append(lines, suite.Path+" "+owner)
	}
	return lines
}

// caseLines describes each case on one line, leaving out what is not set.
func caseLines(c *spec.Catalog) (lines []string) {
	for _, suite := range c.Suites {
		for i := range suite.Cases {
			lines = append(lines, caseSummary(&suite.Cases[i]))
		}
	}
	return lines
}

func caseSummary(c *spec.Case) string {
	parts := []string{c.Name}
	add := func(set bool, format string, args ...any) {
		if set {
			parts = append(parts, fmt.Sprintf(format, args...))
		}
	}
	add(c.Kind != "", "%s", c.Kind)
	if t := c.Trigger; t != nil {
		add(t.Should, "fires%s", strings.TrimRight(" "+t.Skill, " "))
		add(!t.Should, "quiet%s", strings.TrimRight(" "+t.Skill, " "))
		add(t.CoTriggers != nil, "with %v", t.CoTriggers)
	}
	for _, check := range c.Checks {
		add(true, "%s", check.Matcher)
		add(check.NeedsShell, "shell")
	}
	for _, criterion := range c.Criteria {
		add(!criterion.Negate, "judge %s", criterion.Text)
		add(criterion.Negate, "judge not %s", criterion.Text)
		add(criterion.Weight != 0, "weight %v", criterion.Weight)
	}
	for _, fixture := range c.Fixtures {
		add(fixture.From != "", "%s from %s", fixture.Path, fixture.From)
		add(fixture.From == "", "%s holds %q", fixture.Path, fixture.Content)
	}
	add(c.Reference != "", "reference %s", c.Reference)
	add(len(c.FollowUps) > 0, "then %v", c.FollowUps)
	add(c.Workspace != spec.Empty, "%s in %q", c.Workspace, c.StartDir)
	add(c.Tags != nil, "tags %v", c.Tags)
	add(c.Timeout != 0, "timeout %v", c.Timeout)
	add(c.Threshold != 0, "threshold %v", c.Threshold)
	add(c.Trials != 0, "trials %v", c.Trials)
	add(c.Generated, "generated")
	add(c.Skip != "", "skip %s", c.Skip)
	return strings.Join(parts, " | ")
}

// readText reads text as a file in an evals folder of around.
func readText(around *spec.Catalog, name, text string, options Options) *spec.Catalog {
	l := newLoader(source.Tree{Catalog: around}, &options)
	l.setTargets(around.Targets, nil, nil)
	file := &source.File{Catalog: l.catalog, Owners: l, Path: name, Text: text, Likelihood: source.Certain}
	var result source.Result
	for _, claim := range l.claimsOn(source.Location{Dir: path.Dir(name), Name: path.Base(name), InEvals: true}) {
		if result = claim.reader.Read(file); result.Suites != nil || result.Problems != nil {
			break
		}
	}
	return &spec.Catalog{Suites: result.Suites, Problems: result.Problems}
}
