package waza

import (
	"maps"
	"slices"
	"strings"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/load/needle"
	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/text/lazyregexp"
	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/text/suggest"
	"github.com/evals/evals/internal/text/textfile"
)

// grading is what graders ask of a task.
type grading struct {
	onReply  []spec.Check // these see only the last reply
	onRun    []spec.Check
	criteria []spec.Criterion
	judges   []string // the model that each criterion's grader names, or ""
	// chooses is set if the agent is left to load its skill, from the folders in skills.
	chooses bool
	skills  []string
}

// clipped returns a copy to which a task can add.
func (g grading) clipped() grading {
	return grading{slices.Clip(g.onReply), slices.Clip(g.onRun), slices.Clip(g.criteria), slices.Clip(g.judges), g.chooses, slices.Clip(g.skills)}
}

func (g *grading) size() int { return len(g.onReply) + len(g.onRun) + len(g.criteria) }

func (g *grading) giveTo(c *spec.Case) {
	c.Checks, c.Criteria = slices.Clip(slices.Concat(g.onReply, g.onRun)), slices.Clip(g.criteria)
	for i := 0; len(c.FollowUps) > 0 && i < len(g.onReply); i++ {
		c.Checks[i].Turn = 1 + len(c.FollowUps)
	}
	if g.chooses {
		c.Skills = slices.Clip(g.skills)
	}
	if len(g.judges) > 0 && g.judges[0] != "" {
		c.Judge = providerOf(g.judges[0], c.Line)
	}
}

func (d *decoder) newCheck(line int, m assert.Matcher) spec.Check {
	d.ok(line, assert.Validate(m))
	c := spec.Check{Line: line, Matcher: m}
	if d.Path != d.home.Path {
		c.Path = d.Path
	}
	return c
}

func (d *decoder) checkReply(line int, m assert.Matcher) {
	d.onReply = append(d.onReply, d.newCheck(line, m))
}

func (d *decoder) checkRun(line int, m assert.Matcher) {
	d.onRun = append(d.onRun, d.newCheck(line, m))
}

// graderTypes holds the reader of each type's config.
var graderTypes = map[string]func(*decoder, node.Value){
	"text":             (*decoder).textGrader,
	"code":             (*decoder).code,
	"behavior":         (*decoder).behavior,
	"prompt":           (*decoder).prompt,
	"file":             (*decoder).file,
	"diff":             (*decoder).diff,
	"program":          (*decoder).program,
	"skill_invocation": (*decoder).skillInvocation,
	"action_sequence":  (*decoder).actionSequence,
	"tool_constraint":  (*decoder).toolConstraint,
	"json_schema":      (*decoder).jsonSchema,
}

func (d *decoder) graders(list node.Value) {
	for item := range list.Items() {
		checks, problems := d.size(), len(d.problems)
		grader := d.fields(item, "a grader", "type config name weight description")
		kind := grader["type"].Word()
		switch read := graderTypes[kind]; {
		case read == nil:
			d.fail(item.Line, "the grader type %s is not supported%s", plain.Word(kind), suggest.Hint(kind, slices.Sorted(maps.Keys(graderTypes))))
		case !grader["config"].IsNull():
			read(d, grader["config"])
		}
		if d.size() == checks && !spec.HasError(d.problems[problems:]) {
			d.fail(item.Line, "the %s grader has nothing to check; fill in its config", kind)
		}
	}
}

// A search is a way to look for a value in text.
type search struct {
	use   needle.Use
	build func(string) assert.Matcher
}

var (
	contains      = search{needle.Use{Kind: needle.Text}, assert.ContainsFold}
	containsCased = search{needle.Use{Kind: needle.Text}, assert.Contains}
	matches       = search{needle.Use{Kind: needle.Pattern}, assert.Matches}
)

func (s search) negated() search {
	s.use.Negated = true
	return s
}

func (d *decoder) search(value node.Value, s search) assert.Matcher {
	text, err := needle.Read(value.Node, s.use)
	if d.ok(value.Line, err); s.use.Negated {
		return assert.Not(s.build(text))
	}
	return s.build(text)
}

func (d *decoder) needles(list node.Value, s search) {
	for _, item := range d.texts(list) {
		d.checkReply(item.Line, d.search(item, s))
	}
}

func (d *decoder) textGrader(v node.Value) {
	config := d.fields(v, "a text grader", "contains not_contains contains_cs not_contains_cs regex_match regex_not_match")
	d.needles(config["contains"], contains)
	d.needles(config["not_contains"], contains.negated())
	d.needles(config["contains_cs"], containsCased)
	d.needles(config["not_contains_cs"], containsCased.negated())
	d.needles(config["regex_match"], matches)
	d.needles(config["regex_not_match"], matches.negated())
}

func (d *decoder) jsonSchema(v node.Value) {
	config := d.fields(v, "a json_schema grader", "schema schema_file")
	if schema := config["schema"]; !schema.IsNull() {
		d.checkReply(schema.Line, assert.JSONSchema(schema.JSON()))
	} else if name := config["schema_file"]; !name.IsNull() {
		if path, data := d.read("schema_file", name, d.folders(node.Value{})); path != "" {
			d.checkReply(name.Line, assert.JSONSchema(textfile.Decode(data)))
		}
	}
}

// verdictTool matches the tools by which waza's judge answers, and ours has not.
var verdictTool = lazyregexp.New(`set_waza_grade_(pass|fail)`)

func (d *decoder) prompt(v node.Value) {
	config := d.fields(v, "a prompt grader", "prompt model mode continue_session")
	if mode := config["mode"]; !mode.IsNull() && mode.Word() != "independent" {
		d.fail(mode.Line, "the mode %s of a prompt grader is not supported", plain.Word(mode.Word()))
	}
	text, model := strings.TrimSpace(d.text(config["prompt"])), config["model"].Word()
	if text == "" {
		return
	}
	if len(d.judges) > 0 && d.judges[0] != model {
		d.fail(v.Line, "prompt graders with different models are not supported in one task; set judge_model, and none here")
	}
	if verdictTool.MatchString(text) {
		text = "Under these instructions, the work earns set_waza_grade_pass at least once, and never set_waza_grade_fail:\n" + text
	}
	d.judges, d.criteria = append(d.judges, model), append(d.criteria, spec.Criterion{Path: d.Path, Line: config["prompt"].Line, Text: text})
}
