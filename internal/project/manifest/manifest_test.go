package manifest_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evals/evals/internal/project"
	"github.com/evals/evals/internal/project/manifest"
	"github.com/evals/evals/internal/testutil/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const (
	skill   = "skills/pdf/SKILL.md"
	command = ".claude/commands/ship.md"
	hooks   = ".cursor/hooks.json"
	cases   = `{"skill_name": "pdf", "evals": [{"prompt": "Read it.", "expectations": ["It reads."]}]}`
)

var library = testenv.Files{
	".git/HEAD":                   "",
	skill:                         "---\nname: pdf\ndescription: Read PDF files.\ntools: [read, write]\n---\nRead each page.\n\n```html\n<!-- shown -->\n```\nWrite `<!-- this -->` first.\n",
	"skills/pdf/evals/evals.json": cases,
	command:                       "---\ndescription: Ship it: all of it.\nmodel: fast\n---\nTag, then push.\n",
	hooks:                         `{"version": 1, "hooks": {"stop": [{"command": "lint"}]}}`,
}

func open(t *testing.T, dir string) *project.Project {
	p, err := project.Open(dir, project.Options{})
	require.NoError(t, err)
	require.NoError(t, p.ConfigErr)
	return p
}

// drift returns the changes in dir, as lines without their places.
func drift(t *testing.T, dir string) string {
	p := open(t, dir)
	m, err := manifest.Load(p.Config.Base)
	require.NoError(t, err)
	var lines []string
	for _, d := range m.Compare(p) {
		if d.Change != manifest.Unchanged {
			_, line, _ := strings.Cut(d.Describe(p), ":1: ")
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n")
}

func saved(t *testing.T) string {
	dir := testenv.Dir(t, library)
	require.NoError(t, manifest.Of(open(t, dir)).Save(dir))
	return dir
}

func TestEdits(t *testing.T) {
	for _, test := range []struct{ file, from, to, rule, want string }{
		{skill, "\n", " \r\n", "", ""},
		{skill, "Read each page.", "  Read\neach   page.", "", ""},
		{skill, "[read, write]", "\n  - read\n  - 'write'", "", ""},
		{hooks, `{"version": 1, `, "{\n\t\"version\":1,\n", "", ""},
		{skill, "each page.", "each page. <!-- why?\n```\n-->", "", "minor: skill:pdf: its comments changed"},
		{skill, "tools:", "# why\ntools:", "", "minor: skill:pdf: its comments changed"},
		{command, "model:", "# why\nmodel:", "", "minor: command:ship: its comments changed"},
		{hooks, `"command"`, `"_comment": "why", "command"`, "", "minor: hook:cursor-workspace: its comments changed"},
		{skill, "shown", "changed", "promptTemplateChange", "critical: skill:pdf: its instructions changed"},
		{skill, "this", "that", "publicSurfaceChange", "critical: skill:pdf: its instructions changed"},
		{skill, "name: pdf", "name: pdfs", "skillFrontmatterChange", "critical: skill:pdf: its name changed"},
		{skill, "PDF files", "forms", "skillFrontmatterChange", "critical: skill:pdf: its description changed"},
		{skill, "write]", "shell]", "publicSurfaceChange", "critical: skill:pdf: its settings changed"},
		{command, "all of it", "some", "skillFrontmatterChange", "critical: command:ship: its description changed"},
		{command, "push", "pull", "promptTemplateChange", "critical: command:ship: its instructions changed"},
		{hooks, "lint", "test", "promptTemplateChange", "critical: hook:cursor-workspace: its instructions changed"},
	} {
		dir := saved(t)
		require.Contains(t, library[test.file], test.from)
		testenv.Write(t, dir, testenv.Files{test.file: strings.ReplaceAll(library[test.file], test.from, test.to)})
		assert.Equal(t, test.want, drift(t, dir), "%q to %q", test.from, test.to)
		if test.rule != "" {
			assertRuleTurnsOff(t, dir, test.rule, test.want)
		}
	}
}

func assertRuleTurnsOff(t *testing.T, dir, rule, critical string) {
	testenv.Write(t, dir, testenv.Files{".evals/config.yml": fmt.Sprintf("update: {criticalChangeRules: {%s: false}}", rule)})
	assert.Equal(t, strings.Replace(critical, "critical", "minor", 1), drift(t, dir), "without %s", rule)
}

func TestTargetsComeAndGo(t *testing.T) {
	remove := func(path string) func(string) error {
		return func(dir string) error { return os.RemoveAll(filepath.Join(dir, path)) }
	}
	write := func(files testenv.Files) func(string) error {
		return func(dir string) error { testenv.Write(t, dir, files); return nil }
	}
	const csv = "---\ndescription: Read tables.\n---\n"
	for _, test := range []struct {
		change     func(dir string) error
		rule, want string
	}{
		{write(testenv.Files{"skills/csv/SKILL.md": csv}), "addedTargetWithoutCoverage", "critical: skill:csv: it is new, and has no evals"},
		{write(testenv.Files{"skills/csv/SKILL.md": csv, "skills/csv/evals/evals.json": strings.Replace(cases, "pdf", "csv", 1)}), "", "minor: skill:csv: it is new, and has evals"},
		{remove("skills/pdf"), "", "minor: skill:pdf: it is gone"},
		{remove(skill), "removedTargetWithActiveCases", "critical: skill:pdf: it is gone, and still has cases in skills/pdf/evals/evals.json"},
		{write(testenv.Files{".evals/config.yml": "ignore: skills/pdf"}), "", "minor: skill:pdf: it is ignored now"},
		{func(dir string) error { return os.Rename(filepath.Join(dir, "skills"), filepath.Join(dir, "moved")) }, "", "minor: skill:pdf: its path changed"},
	} {
		dir := saved(t)
		require.NoError(t, test.change(dir))
		assert.Equal(t, test.want, drift(t, dir))
		if test.rule != "" {
			assertRuleTurnsOff(t, dir, test.rule, test.want)
		}
	}
}

func TestARunOnOneFolderSeesOnlyItsTargets(t *testing.T) {
	dir := saved(t)
	testenv.Write(t, dir, testenv.Files{command: "Changed."})
	assert.Equal(t, "none", manifest.Line(open(t, filepath.Join(dir, "skills"))))
	assert.Equal(t, "none", manifest.Line(open(t, filepath.Join(dir, "skills/pdf/evals/evals.json"))))
	assert.Equal(t, "critical in command:ship; see evals update", manifest.Line(open(t, dir)))
	assert.Empty(t, manifest.Line(open(t, testenv.Dir(t, library))), "there is no manifest")
}

func TestTakingOverKeepsTheDrift(t *testing.T) {
	dir := testenv.Dir(t, library)
	hash := manifest.Of(open(t, dir)).Targets[0].ContentHash
	testenv.Write(t, dir, testenv.Files{manifest.ZotoFile: `schema_version: 1
created_at: 2026-05-01T10:00:00.392Z
targets:
  - {id: "command:ship", kind: command, path: .claude/commands/ship.md, content_hash: ` + hash + `, eval_files: []}
  - {id: "skill:pdf", kind: skill, path: skills/pdf/SKILL.md, content_hash: older, eval_files: [], public_surface: {frontmatter: {name: pdf}}}
`})
	const want = "critical: hook:cursor-workspace: it is new, and has no evals\ncritical: skill:pdf: its text changed"
	assert.Equal(t, want, drift(t, dir))

	m, err := manifest.Load(dir)
	require.NoError(t, err)
	m.TakeOver(open(t, dir))
	require.NoError(t, m.Save(dir))
	testenv.Write(t, dir, testenv.Files{command: library[command] + "<!-- why -->"})
	assert.Equal(t, "minor: command:ship: its comments changed\n"+want, drift(t, dir))
}

func TestADamagedManifestIsNamed(t *testing.T) {
	for text, want := range map[string]string{
		"":                                      "manifest.yml:1: the manifest is damaged",
		"version: 1\ntargets:\n  - id: a\n":     "manifest.yml:3: the manifest is damaged: a target needs",
		"version: 1\n<<<<<<< HEAD\ntargets: []": "manifest.yml:2: the manifest is damaged: invalid YAML",
		"version: 2\ntargets: {}":               "of version 2, and this program reads up to 1",
	} {
		_, err := manifest.Load(testenv.Dir(t, testenv.Files{manifest.File: text}))
		assert.ErrorContains(t, err, want)
	}
}

func TestABadDocumentHarmsNoOther(t *testing.T) {
	const torn = "# A note of ours.\n---\nversion: 1\ncommand: init\n---\nversion: 1\ncommand: \"cut off"
	dir := testenv.Dir(t, testenv.Files{manifest.HistoryFile: torn})
	require.NoError(t, manifest.Append(dir, manifest.Event{Command: "prune", Deleted: []string{"a\n---\nb"}}))
	assert.True(t, strings.HasPrefix(testenv.Read(t, dir)[manifest.HistoryFile], torn))

	events, warnings, err := manifest.History(dir)
	require.NoError(t, err)
	require.Len(t, events, 2)
	assert.Equal(t, "init", events[0].Command)
	assert.Equal(t, []string{"a\n---\nb"}, events[1].Deleted)
	assert.Equal(t, []string{".evals/manifest.history.yml:5: this document is damaged, and is left out"}, warnings)
}

// The files in testdata were written by the first release. Never write them again.
func TestVersion1StillOpens(t *testing.T) {
	files := maps.Clone(library)
	for name, text := range testenv.Read(t, "testdata/version1") {
		files[".evals/"+name] = text
	}
	for _, name := range []string{skill, command, hooks} {
		files[name] = strings.Replace(files[name], " ", "  ", 1) // so that the parts are compared, and not only the hash
	}
	dir := testenv.Dir(t, files)
	assert.Empty(t, drift(t, dir))

	events, warnings, err := manifest.History(dir)
	require.NoError(t, err)
	assert.Empty(t, warnings)
	require.Len(t, events, 1)
	assert.Len(t, events[0].Targets, 3)
}

func TestARenameIsOneTargetWithANewName(t *testing.T) {
	const anonymous = `[{"query": "Read it.", "should_trigger": true}]`
	for _, test := range []struct{ why, text, evals, want string }{
		{"only the folder", library[skill], anonymous, "critical: skill:doc: its name and path changed"},
		{"the same description", "---\nname: doc\ndescription: Read PDF files.\n---\nSkim.", anonymous, "critical: skill:doc: its name, settings, instructions and path changed"},
		{"its evals have the old name", "Skim.", cases, "critical: skill:doc: its name, description, settings, instructions and path changed"},
		{"nothing in common", "Skim.", anonymous, "minor: skill:doc: it is new, and has evals\nminor: skill:pdf: it is gone"},
	} {
		dir := saved(t)
		require.NoError(t, os.RemoveAll(filepath.Join(dir, "skills", "pdf")))
		testenv.Write(t, dir, testenv.Files{"skills/doc/SKILL.md": test.text, "skills/doc/evals/evals.json": test.evals})
		assert.Equal(t, test.want, drift(t, dir), test.why)
	}
}
