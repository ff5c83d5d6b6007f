package discover

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evals/evals/internal/sys/repo"
	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/text/textfile"
)

// readSetup reads a field that says what the case's folder starts with.
func (c *foreignCase) readSetup(field caseField) {
	value := field.value
	switch {
	case !value.isText() && len(value.Content) == 0, value.isText() && value.word() == "":
	case field.name == "runner":
		c.cannotRun(field.key.Line, "it is run by a test file of its own")
	case field.name == "setup", field.name == "commands" && field.wrapper == "setup":
		c.cannotRun(field.key.Line, "its setup has steps to carry out, and only files are supported")
	case field.name == "fixture" && isProse(value.word()):
		c.cannotRun(field.key.Line, "its fixture is text with no file name")
	case field.role == filesRole, field.name == "fixtures":
		c.readFiles(field)
	case field.role == testDataRole:
		c.readTestData(field)
	case field.role == workspaceRole && (value.word() == string(Repo) || value.word() == string(Worktree)):
		c.Workspace = Workspace(value.word())
	case field.role == workspaceRole && value.isText():
		c.copyFixture(".", value, c.file.fixtureFolders())
	case field.role == ownFilesRole:
		if value.isTrue() {
			c.addOwnFiles()
		}
	default:
		c.report(c.file.unknownKey(field.key, keyTable{}))
	}
}

// isProse tells a description, or a file's content, from a path.
func isProse(text string) bool {
	return strings.Contains(text, "\n") || strings.Count(text, " ") > 2 && len(path.Ext(text)) < 2
}

func (c *foreignCase) readFiles(field caseField) {
	if field.value.isMap() && field.value.get("path").isNull() {
		for name, content := range field.value.pairs() {
			c.writeFixture(name, content)
		}
		return
	}
	for file := range field.value.items() {
		if !file.isMap() {
			c.copyFixture(withoutParents(file.word()), file, c.file.fixtureFolders())
			continue
		}
		name, from, content := file.get("path", "name", "dest"), file.get("from", "source", "src"), file.get("content", "contents")
		switch {
		case c.reportSlips(file, fixtureKeys):
		case name.word() == "":
			c.fail(file.Line, `a fixture needs a "path"`)
		case from.isText():
			c.copyOrWrite(name, from, content, from == file.get("from"))
		case !content.isNull() || field.wrapper == "fixtures":
			c.writeFixture(name, content)
		default:
			c.copyFixture(withoutParents(name.word()), name, c.file.fixtureFolders())
		}
	}
}

// copyOrWrite copies a file, and falls back on the content given for it.
func (c *foreignCase) copyOrWrite(name, from, content datum, fromRoot bool) {
	folders := c.file.fixtureFolders()
	if fromRoot {
		folders = append([]string{c.file.catalog.Root}, folders...)
	}
	if _, problem := c.file.locate("fixture", from.word(), from.Line, folders); problem != nil && !content.isNull() {
		c.writeFixture(name, content)
	} else if to, ok := c.destination(name); ok {
		c.copyFixture(to, from, folders)
	}
}

func (c *foreignCase) writeFixture(name, content datum) {
	text := content.text()
	if content.isMap() || content.isList() {
		text = content.json()
	}
	if to, ok := c.destination(name); ok {
		c.Fixtures = append(c.Fixtures, Fixture{Path: to, Content: text})
	}
}

func (c *foreignCase) copyFixture(to string, from datum, folders []string) {
	f := c.file
	if !strings.Contains(from.word(), "..") {
		folders = slices.Concat(folders, f.fixtureStores())
	}
	found, problem := f.locate("fixture", from.word(), from.Line, folders)
	switch {
	case problem != nil:
		c.report(problem)
	case repo.Contains(f.catalog.Abs(found), f.catalog.Abs(f.path)):
		c.fail(from.Line, "the fixture %s holds this eval file, which the agent must not see; name the files that it needs", plain.Quote(from.word(), 200))
	default:
		c.Fixtures = append(c.Fixtures, Fixture{Path: to, From: found})
	}
}

// destination returns where a fixture goes in the workspace.
func (c *foreignCase) destination(name datum) (string, bool) {
	to := strings.TrimLeft(strings.ReplaceAll(name.word(), `\`, "/"), "/")
	if to == "" || isAbsolute(to) || slices.Contains(strings.Split(to, "/"), "..") {
		c.fail(name.Line, "the fixture's path %s is not inside the agent's folder", plain.Quote(name.word(), 200))
		return "", false
	}
	return path.Clean(to), true
}

// withoutParents returns a path as written, less the "../" that it starts with.
func withoutParents(file string) string {
	return path.Join(".", path.Clean("/"+strings.ReplaceAll(file, `\`, "/")))
}

// fixtureFolders lists where the file's paths may start: its own folder, its
// skill's, the folders above it, and the packages that hold its rubrics.
func (f *foreignFile) fixtureFolders() []string {
	folders := f.catalog.foldersAbove(f.path)
	if owner := f.suite.Target; owner != nil && !slices.Contains(folders, f.catalog.folderOf(owner.Path)) {
		folders = slices.Insert(folders, 1, f.catalog.folderOf(owner.Path))
	}
	for _, rubric := range f.rubrics {
		folders = append(folders, filepath.Dir(f.catalog.folderOf(rubric.Path)))
	}
	return folders
}

// fixtureStores lists the folders where a fixture may be known by its name alone.
func (f *foreignFile) fixtureStores() (folders []string) {
	for i, dir := range f.catalog.foldersAbove(f.path) {
		for _, name := range []string{"fixtures", "files"} {
			if i == 0 || isEvalsFolder(filepath.Base(dir)) {
				folders = append(folders, filepath.Join(dir, name))
			}
		}
	}
	return folders
}

// addOwnFiles copies whatever lies beside the eval file, but for our stores.
func (c *foreignCase) addOwnFiles() {
	dir := path.Dir(c.file.path)
	entries, err := os.ReadDir(c.file.catalog.Abs(dir))
	if err != nil {
		c.fail(c.entry.Line, "cannot list the files beside this one: %s", textfile.Cause(err))
	}
	for _, entry := range entries {
		name := entry.Name()
		isEval := name == path.Base(c.file.path) || formatOf(name) >= evalYAMLFormat && (nameHas(name, evalWords) || nameHas(name, triggerWords))
		if !isEval && !slices.Contains(ourStores, name) && name != ".git" {
			c.copyBeside(name)
		}
	}
}

// addCaseFolderInputs copies the input files of a case that is a folder.
func (c *foreignCase) addCaseFolderInputs(dir string) {
	for _, name := range []string{"inputs", "files", "resources"} {
		if exists(dir, name) {
			c.copyBeside(name)
		}
	}
}

func (c *foreignCase) copyBeside(name string) {
	from, problem := c.file.fixtureFrom(name, c.entry.Line)
	if c.report(problem); problem == nil {
		c.Fixtures = append(c.Fixtures, Fixture{Path: name, From: from})
	}
}

// readTestData reads what a test of a rubric grades, or else plain fixtures.
func (c *foreignCase) readTestData(field caseField) {
	if field.value.isBool() {
		return
	}
	f := c.file
	if field.value.isMap() {
		c.report(f.unknownKey(field.key, keyTable{}))
		return
	}
	named := slices.DeleteFunc(slices.Clone(f.rubrics), func(r Rubric) bool { return !strings.Contains(c.Prompt, path.Base(r.Path)) })
	switch {
	case len(named) > 0:
		c.Meta = &Meta{Rubrics: named}
	case f.usesRubrics && f.suite.Target == nil:
		c.Meta = &Meta{Rubrics: f.rubrics}
	}
	for _, file := range c.texts(field) {
		if c.Meta == nil {
			c.copyFixture(withoutParents(file.word()), file, f.fixtureFolders())
			continue
		}
		found, problem := f.locate("fixture", file.word(), file.Line, f.fixtureFolders())
		if c.report(problem); problem == nil {
			c.Meta.Files = append(c.Meta.Files, found)
		}
	}
}
