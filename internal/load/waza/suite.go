package waza

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/evals/evals/internal/load/layout"
	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/load/source"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/sys/repo"
	"github.com/evals/evals/internal/text/lazyregexp"
	"github.com/evals/evals/internal/text/plain"
)

// maxShared is how many values a suite's graders may hold, since every task gets them.
const maxShared = 1000

// defaults are what a suite gives to each of its tasks.
type defaults struct {
	spec.Case
	grading grading
}

func readSuite(file *source.File) *spec.Suite {
	suite := file.NewSuite()
	d := &decoder{File: file, home: &home{File: file, suite: suite}}
	root := d.parse()
	top := d.fields(root, "a waza suite", "name skill config graders metrics tasks tasks_from range inputs description version schemaVersion baseline")
	suite.Name = cmp.Or(d.text(top["name"]), suite.Name)
	d.assign(top["skill"])
	shared := defaults{Case: d.config(top["config"])}
	if graders := top["graders"]; !graders.IsNull() && graders.Count() > maxShared {
		d.fail(graders.Line, "the graders that every task gets hold more than the limit of %d values", maxShared)
	} else {
		d.graders(graders)
	}
	shared.grading = d.grading

	if top["tasks_from"].Word() != "" {
		d.rows(top, &shared)
	} else {
		d.tasks(top["tasks"], &shared)
	}
	if len(suite.Cases) == 0 && !spec.HasError(d.problems) {
		d.fail(1, "the suite has no task to run; name some under tasks, and enable one")
	}
	suite.Uses = slices.Compact(slices.Sorted(slices.Values(suite.Uses)))
	source.AddToCases(suite, d.problems)
	return suite
}

// assign finds the suite's target. Its skill may name a custom agent as well.
func (d *decoder) assign(skill node.Value) {
	var declared source.Declaration
	if name := strings.TrimSpace(d.text(skill)); name != "" {
		declared = source.Declaration{Kind: spec.Skill, Name: name, Line: skill.Line}
		if d.Owners.Named(spec.Skill, name, d.Path) == nil && d.Owners.Named(spec.Agent, name, d.Path) != nil {
			declared.Kind = spec.Agent
		}
	}
	d.problems = append(d.problems, d.Owners.Assign(d.File, d.home.suite, declared)...)
	if target := d.home.suite.Target; target != nil && target.Kind == spec.Skill {
		d.skills = []string{path.Dir(target.Path)}
	}
}

// skillsIn adds the skill that a folder is, or those that it holds.
func (d *decoder) skillsIn(dir node.Value) {
	found, err := d.Locate("skill directory", dir.Word(), d.Folders())
	if err != nil {
		d.warn(dir.Line, "%v", err)
		return
	}
	inside, _ := filepath.Glob(filepath.Join(literal(d.Catalog.Abs(found)), "*", layout.SkillFile)) // the pattern is valid
	d.skills = append(d.skills, found)
	for _, file := range inside {
		d.skills = append(d.skills, repo.Rel(d.Catalog.Dir, filepath.Dir(file)))
	}
}

func (d *decoder) config(v node.Value) spec.Case {
	config := d.fields(v, "config", `trials_per_task timeout_seconds model judge_model judge_reasoning_effort inject_skill_body max_attempts
		required_skills skill_directories executor parallel workers fail_fast group_by first_event_timeout_seconds`)
	if attempts := config["max_attempts"]; d.count(attempts) > 1 {
		d.warn(attempts.Line, "a failed trial is not tried again, whatever max_attempts says")
	}
	d.chooses = !d.flag(config["inject_skill_body"], true)
	for _, name := range d.texts(config["required_skills"]) {
		if !spec.AnswersTo(d.home.suite.Target, name.Word()) {
			d.skill(name)
		}
	}
	for _, dir := range d.texts(config["skill_directories"]) {
		d.skillsIn(dir)
	}
	d.home.suite.JudgeEffort = d.text(config["judge_reasoning_effort"])
	return spec.Case{
		Trials: d.count(config["trials_per_task"]), PassRate: 1, Timeout: d.seconds(config["timeout_seconds"]),
		Provider: d.model(config["model"]), Judge: d.model(config["judge_model"]),
	}
}

func (d *decoder) seconds(v node.Value) time.Duration { return time.Duration(d.count(v)) * time.Second }

var openAIModel = lazyregexp.New(`^(gpt-|o\d)`)

func (d *decoder) model(v node.Value) *spec.Provider {
	if v.IsNull() {
		return nil
	}
	return providerOf(strings.TrimSpace(d.text(v)), v.Line)
}

// providerOf places one of Copilot's models, of which only some are OpenAI's.
func providerOf(model string, line int) *spec.Provider {
	switch {
	case model == "", model == "auto":
		return nil
	case openAIModel.MatchString(model):
		return &spec.Provider{Line: line, Model: model}
	}
	return &spec.Provider{Line: line, Model: model, Host: "GitHub Copilot"}
}

// tasks adds a case for each file that the globs match.
func (d *decoder) tasks(globs node.Value, shared *defaults) {
	suite, seen := d.home.suite, map[string]bool{d.Path: true}
	var unmatched []node.Value
	for _, glob := range d.texts(globs) {
		files := d.glob(glob)
		if len(files) == 0 {
			unmatched = append(unmatched, glob)
		}
		for _, abs := range files {
			file := repo.Rel(d.Catalog.Dir, abs)
			if seen[file] {
				continue
			}
			seen[file], suite.Datasets = true, append(suite.Datasets, file)
			if c, enabled := d.home.readTask(file, glob.Line, shared); enabled {
				suite.Cases = append(suite.Cases, c)
			}
		}
	}
	report := d.warn
	if len(suite.Datasets) == 0 {
		report = d.fail
	}
	for _, glob := range unmatched {
		report(glob.Line, "no task file matches %s; a glob starts from this file's folder, and ** is only *", plain.Quote(glob.Text(), 200))
	}
}

func (d *decoder) glob(glob node.Value) []string {
	pattern := strings.ReplaceAll(glob.Word(), `\`, "/")
	if source.IsAbsolute(pattern) || !repo.Contains(d.Catalog.Root, filepath.Join(d.home.folder(), pattern)) {
		d.fail(glob.Line, "the tasks %s are outside the repository; copy them in", plain.Quote(pattern, 200))
		return nil
	}
	files, err := filepath.Glob(filepath.Join(literal(d.home.folder()), pattern))
	if err != nil {
		d.fail(glob.Line, "the glob %s has an unpaired bracket", plain.Quote(pattern, 200))
	}
	return files
}

// literal makes a glob that matches only the path itself.
var literal = strings.NewReplacer("*", "[*]", "?", "[?]", "[", "[[]").Replace
