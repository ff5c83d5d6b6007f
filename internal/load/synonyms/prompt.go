package synonyms

import (
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/evals/evals/internal/load/layout"
	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/text/textfile"
)

// This file reads what the user says in a case of another tool's format.

func (c *caseDecoder) readPrompt() bool {
	field := c.entry.first(promptRole)
	for _, other := range c.entry.fields {
		if other.role == promptRole && other.key != field.key && !isEmpty(other.value) && other.value.JSON() != field.value.JSON() && !c.file.isListed(other.key.Value) {
			c.fail(other.key.Line, "%q would not be sent, since %q is the prompt; join the two, or "+ifNote, other.name, field.name)
		}
	}
	if field.value.IsList() && field.name != "prompts" && field.name != "input" {
		return c.readTurns(field.value)
	}
	c.Prompt = field.value.Text()
	if name := c.entry.first(promptFileRole).value; field.key.Node == nil && name.IsText() {
		if file, err := c.file.Locate("prompt file", name.Word(), c.file.fixtureFolders()); c.succeeded(name.Line, err) {
			c.readPromptFile(c.file.Catalog.Abs(file), true)
		}
		return true
	}
	if task := c.file.taskFile(); field.key.Node == nil && task != "" {
		info, err := os.Lstat(task)
		c.readPromptFile(task, err != nil || !info.Mode().IsRegular())
		c.Name = filepath.Base(filepath.Dir(task))
		c.file.suite.Name = c.Name
		c.addCaseFolderInputs(filepath.Dir(task))
		return true
	}
	return field.value.IsText()
}

// readPromptFile needs no permit for a plain file that is part of the case's own folder.
func (c *caseDecoder) readPromptFile(file string, needsPermit bool) {
	text, err := textfile.Read(file)
	if err == nil && needsPermit {
		err = c.file.Permit(file)
	}
	if err != nil {
		c.fail(c.entry.Line, "cannot read %s: %s", filepath.Base(file), textfile.Cause(err))
		return
	}
	c.Prompt = c.fillText(strings.TrimSpace(text), c.entry.Line)
}

// taskFile returns the file that holds the prompt, where a case is a folder.
func (f *fileDecoder) taskFile() string {
	if len(f.entries) == 1 && f.entries[0].Node == f.root.Node && !f.entries[0].hasPrompt() {
		for _, name := range []string{"task.md", "prompt.md"} {
			if file := f.Catalog.Abs(path.Join(path.Dir(f.Path), name)); layout.Exists(file) {
				return file
			}
		}
	}
	return ""
}

// readTurns reads a conversation, if it is only the user's side of one.
func (c *caseDecoder) readTurns(list node.Value) bool {
	var turns []string
	for turn := range list.Items() {
		if turn.IsMap() {
			role, content := turn.Get("role"), turn.Get("content", "prompt", "user", "text")
			if role.Word() != "" && role.Word() != "user" || !content.IsText() {
				return false
			}
			c.refuseRest(turn, role, content, turn.Get("turn"))
			turn = content
		}
		if !turn.IsText() {
			return false
		}
		turns = append(turns, turn.Text())
	}
	if len(turns) > 0 {
		c.Prompt, c.FollowUps = turns[0], turns[1:]
	}
	return len(turns) > 0
}

// readFollowUps reads later turns. Scripted answers take the place of any others.
func (c *caseDecoder) readFollowUps(field caseField) {
	if field.name == "answers" && field.wrapper != "interactions" {
		c.reportUnknown(field, keyTable{})
		return
	}
	answered := c.entry.has(func(f caseField) bool {
		return f.name == "answers" && f.wrapper == "interactions" && len(f.value.Content) > 0
	})
	if answered && field.name != "answers" {
		return
	}
	for _, turn := range c.texts(field) {
		c.FollowUps = append(c.FollowUps, turn.Text())
	}
}

func (c *caseDecoder) explainNoPrompt() {
	for _, field := range c.entry.fields {
		if field.role != unknownRole {
			continue
		}
		if meant, _ := caseKeys.correction(field.name); meant.role == promptRole || field.name == refKey {
			c.reportUnknown(field, caseKeys)
			return
		}
	}
	if !c.entry.IsMap() {
		c.fail(c.entry.Line, "a case must be an object with a prompt")
		return
	}
	// With a key that we do not know, or among cases like it, it is for another harness.
	otherInput := c.entry.has(func(f caseField) bool {
		return f.role == unknownRole || f.role == wrapperRole || f.role == unrunnableRole || f.role == promptRole && !f.value.IsNull()
	})
	if !otherInput && (c.file.hasPrompts || c.file.isJSONLSet()) {
		c.fail(c.entry.Line, "the case has no prompt; add one")
		return
	}
	c.Generated = c.entry.first(metaRole).value.Get("generated").IsTrue()
	c.cannotRun(c.entry.Line, "it has no plain prompt")
}
