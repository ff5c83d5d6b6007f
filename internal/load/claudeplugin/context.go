package claudeplugin

import (
	"os"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/agents"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/sys/private"
	"github.com/evals/evals/internal/sys/repo"
	"github.com/evals/evals/internal/text/plain"
)

func (d *caseDecoder) readContext(f fields) {
	if script := f["scaffold_script"]; script.isSet() {
		d.readScaffold(script)
	}
	if history := f["history_file"]; history.isSet() {
		d.readHistory(history)
	}
	for item := range f["add_dirs"].Items() {
		d.addDir(f["add_dirs"].inner(item))
	}
}

func (d *caseDecoder) addDir(f field) {
	dir := d.locate(f, d.dir)
	if dir == "" {
		return
	}
	name := repo.Rel(d.dir, dir)
	switch info, err := os.Stat(dir); {
	case err != nil || !info.IsDir() || private.Named(name+"/"):
		d.errorf(f, "add_dirs: %s is not a folder that an agent may read", plain.Word(name))
	case dir == d.dir || !repo.Contains(d.dir, dir) || name == gradersFolder || name == mocksFolder:
		d.errorf(f, "add_dirs: %s must be a folder inside the case's, other than its graders and mocks", plain.Word(name))
	default:
		d.c.Fixtures = append(d.c.Fixtures, spec.Fixture{Path: name, From: d.rel(dir)})
	}
}

func (d *caseDecoder) readHistory(f field) {
	file := d.locate(f, d.dir)
	if file == "" {
		return
	}
	text, ok := d.read(f, file)
	at := d.startOf(file)
	for line := range strings.Lines(text) {
		if strings.TrimSpace(line) != "" && !d.addMessage(at, line) {
			return
		}
		at.line++
	}
	if ok && len(d.c.History) == 0 {
		d.errorf(f, "history_file holds no messages")
	}
	d.suite.Uses = append(d.suite.Uses, d.rel(file))
}

// addMessage reads a line of a session's file, which also has entries that are not messages.
func (d *caseDecoder) addMessage(at field, line string) (ok bool) {
	if !gjson.Valid(line) {
		d.errorf(at, "the line is not valid JSON")
		return false
	}
	message := gjson.Parse(line)
	if inner := message.Get("message"); inner.IsObject() {
		message = inner
	}
	var texts []string
	for _, block := range message.Get("content").Array() {
		switch kind := block.Get("type").Str; {
		case !block.IsObject():
			texts = append(texts, block.String())
		case kind == "text":
			texts = append(texts, block.Get("text").Str)
		case !strings.HasSuffix(kind, "thinking"):
			d.errorf(at, "a history may hold only text; %s is not supported", plain.Word(kind))
			return false
		}
	}
	switch text, role := agents.Paragraphs(texts...), message.Get("role").Str; {
	case text == "":
	case role == "user":
		d.c.History = append(d.c.History, assert.Turn{Prompt: text})
	case role != "assistant":
	case len(d.c.History) > 0 && d.c.History[len(d.c.History)-1].Reply == "":
		d.c.History[len(d.c.History)-1].Reply = text
	default:
		d.c.History = append(d.c.History, assert.Turn{Reply: text})
	}
	return true
}
