package claudeplugin

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/evals/evals/internal/load/layout"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/text/lazyregexp"
	"github.com/evals/evals/internal/text/plain"
)

var (
	caseKeys      = strings.Fields("schema_version name description tags plugins runs expected_outcome")
	executionKeys = strings.Fields("model max_turns timeout_seconds allowed_tools disallowed_tools append_system_prompt env")
)

// A caseDecoder reads one case's folder. Its folders are absolute.
type caseDecoder struct {
	decoder
	reader           *Reader
	dir, home, evals string

	suite   *spec.Suite
	c       spec.Case
	plugins []*plugin
	terms   terms
	// granted holds the patterns that each tool is allowed with. An empty one is for any use.
	granted map[string][]string
}

func (d *caseDecoder) decode() {
	start := field{path: d.file.Path, line: 1}
	f, parsed := d.settings()
	d.c.Name, d.c.Line, d.c.Tags = cmp.Or(strings.TrimSpace(d.text(f["name"])), filepath.Base(d.dir)), 1, d.texts(f["tags"])
	d.c.Prompt, d.c.Instructions = d.text(f["prompt"]), d.text(f["append_system_prompt"])
	d.c.Trials, d.c.Generation.MaxTurns = d.count(f["runs"], 3, 1, 50), d.count(f["max_turns"], 10, 1, 200)
	d.c.Timeout = time.Duration(d.count(f["timeout_seconds"], 300, 1, 3600)) * time.Second
	if d.suite.Name, d.suite.Model = d.c.Name, d.text(f["model"]); parsed && strings.TrimSpace(d.c.Prompt) == "" {
		d.errorf(start, "the case has no prompt; write it in prompt.md, or under execution in case.yaml")
	}
	if version := f["schema_version"]; version.isSet() && !strings.HasPrefix(version.Word()+".", "1.") {
		d.errorf(version, "only schema_version 1.x is supported")
	}
	d.readPlugins(f["plugins"])
	d.expandCommand(f["prompt"])
	d.readTools(f["allowed_tools"], f["disallowed_tools"])
	d.readEnv(f["env"])
	d.readContext(d.fields(f["context"], "scaffold_script", "history_file", "add_dirs"))
	d.readMocks()
	if d.readGraders(f["graders"]) == 0 && parsed {
		d.errorf(start, "the case has no grader; add one in graders/, or under graders in case.yaml")
	}
	d.guardHooks()
	d.guardShell(f["allowed_tools"])
	d.claimFolder()
	d.assign()
	d.c.Problems = d.problems
	d.suite.Cases = []spec.Case{d.c}
}

// settings returns those of case.yaml, with those of prompt.md over them.
func (d *caseDecoder) settings() (all fields, parsed bool) {
	all, parsed = fields{}, true
	if file := filepath.Join(d.dir, caseFile); layout.Exists(file) {
		text, _ := d.read(d.startOf(file), file)
		var root field
		root, parsed = d.parse(d.startOf(file), text)
		all = d.fields(root, slices.Concat(caseKeys, []string{"execution", "context", "graders"})...)
		maps.Copy(all, d.fields(all["execution"], slices.Concat(executionKeys, []string{"prompt"})...))
		d.holdsChecks(file)
	}
	if file := filepath.Join(d.dir, promptFile); layout.Exists(file) {
		front, body, ok := d.markdown(file)
		maps.Copy(all, d.fields(front, slices.Concat(caseKeys, executionKeys)...))
		if parsed = parsed && ok; body.isSet() {
			all["prompt"] = body
		}
		d.holdsChecks(file)
	}
	return all, parsed
}

// holdsChecks keeps a file or folder from the agent.
func (d *caseDecoder) holdsChecks(abs string) {
	if file := d.rel(abs); file != d.file.Path {
		d.suite.Datasets = append(d.suite.Datasets, file)
	}
}

func (d *caseDecoder) readPlugins(named field) {
	if !named.isSet() {
		d.plugins = []*plugin{d.reader.pluginAt(d.file, d.home)}
	}
	for item := range named.Items() {
		if dir := d.locate(named.inner(item), d.dir); dir != "" {
			d.plugins = append(d.plugins, d.reader.pluginAt(d.file, dir))
		}
	}
	d.c.Skills, d.terms.skills = []string{}, map[string][]string{}
	for _, p := range d.plugins {
		d.problems = append(d.problems, p.problems...)
		for _, s := range p.skills {
			d.c.Skills = append(d.c.Skills, s.folder)
			for _, name := range p.spellings(s) {
				d.terms.skills[name] = p.spellings(s)
			}
		}
	}
}

var variableName = lazyregexp.New(`^EVAL_[A-Z0-9_]*$`)

func (d *caseDecoder) readEnv(env field) {
	if !env.IsMap() {
		d.fields(env)
		return
	}
	d.c.World.Env = map[string]string{}
	for name, value := range env.Pairs() {
		text := d.text(env.inner(value))
		if !variableName.MatchString(name.Value) || strings.ContainsRune(text, 0) {
			d.errorf(env.inner(name), "env cannot set %s: a name must be like EVAL_NAME, and a value plain text", plain.Word(name.Value))
		}
		d.c.World.Env[name.Value] = text
	}
}
