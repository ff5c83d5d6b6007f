package adk

import (
	"slices"

	"github.com/evals/evals/internal/load/layout"
	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/text/suggest"
	"github.com/evals/evals/internal/text/textfile"
)

// The metrics that we have.
const (
	trajectoryScore = "tool_trajectory_avg_score"
	responseScore   = "response_match_score"
	judgedMatch     = "final_response_match_v2"
	judgedRubrics   = "rubric_based_final_response_quality_v1"
)

// defaultMaxTurns is ADK's limit on a simulated user's conversation.
const defaultMaxTurns = 20

// A config says how the cases of a folder are graded.
type config struct {
	path     string // empty for the defaults
	broken   bool   // it has errors, which every case gets
	criteria []criterion
	judge    *spec.Provider
	maxTurns int
}

// A criterion is a metric, and the mean that it must reach.
type criterion struct {
	metric    string
	line      int
	threshold float64

	order      order
	ignoreArgs bool
	rubrics    []rubric
}

// findConfig reads the config for d's file. ADK finds only test_config.json by
// itself; eval_config.json is the usual name of one that its command is given.
func (d *decoder) findConfig() config {
	folders := d.file.Folders()
	for _, at := range [][2]string{{folders[0], "test_config.json"}, {folders[0], "eval_config.json"}, {folders[min(1, len(folders)-1)], "eval_config.json"}} {
		if !layout.Exists(at[0], at[1]) {
			continue
		}
		path, err := d.file.Locate("config", at[1], at[:1])
		if err != nil {
			d.errorf(1, "%v", err)
			return config{broken: true}
		}
		file, err := d.file.Open(path)
		own, c := &decoder{file: file, notes: d.notes}, config{}
		if err != nil {
			own.errorf(1, "cannot read the file: %s", textfile.Cause(err))
		} else {
			c = own.config()
		}
		c.path, c.broken = path, len(own.problems) > 0
		d.problems = append(d.problems, own.problems...)
		return c
	}
	return config{criteria: []criterion{{metric: trajectoryScore, threshold: 1}, {metric: responseScore, threshold: 0.8}}}
}

func (d *decoder) config() config {
	parsed, errs := node.ParseJSON(d.file.Text)
	if d.problems = d.file.SyntaxProblems(errs); parsed == nil {
		return config{}
	}
	root, c := node.Value{Node: parsed}, config{maxTurns: defaultMaxTurns}
	d.allow(root, "the config", "criteria user_simulator_config")
	criteria := root.Get("criteria")
	if !criteria.IsMap() || len(criteria.Content) == 0 {
		d.errorf(root.Line, `the config names no metric, so nothing could fail; write {"criteria": {"%s": 0.8}}`, responseScore)
	}
	for key, value := range criteria.Pairs() {
		c.criteria = append(c.criteria, d.criterion(key, value))
		d.judgeOptions(&c, value.Get("judgemodeloptions"))
	}

	user := root.Get("usersimulatorconfig")
	d.allow(user, "user_simulator_config", "max_allowed_invocations model model_configuration type")
	if kind := user.Get("type"); !kind.IsNull() && kind.Word() != "llm_backed" {
		d.errorf(kind.Line, "a simulated user of the type %s is not supported", plain.Word(kind.Word()))
	}
	if limit := user.Get("maxallowedinvocations"); !limit.IsNull() {
		n, _ := limit.Number()
		if c.maxTurns = int(n); c.maxTurns < 1 || float64(c.maxTurns) != n {
			d.errorf(limit.Line, "max_allowed_invocations must be a whole number above 0: a conversation with no limit is not supported")
		}
	}
	return c
}

func (d *decoder) criterion(key, v node.Value) criterion {
	c, known := criterion{metric: key.Value, line: key.Line}, "threshold include_intermediate_responses_in_final"
	switch c.metric {
	case trajectoryScore:
		known += " match_type ignore_args"
		c.order, c.ignoreArgs = d.order(v.Get("matchtype")), d.flag(v.Get("ignoreargs"), "ignore_args")
	case responseScore:
	case judgedMatch:
		known += " judge_model_options"
	case judgedRubrics:
		known += " judge_model_options rubrics"
		c.rubrics = d.rubrics(v)
	default:
		d.errorf(key.Line, "the metric %s is not supported; these are: %s", plain.Word(c.metric), plain.List([]string{trajectoryScore, responseScore, judgedMatch, judgedRubrics}))
		return c
	}
	if v.IsMap() {
		d.allow(v, c.metric, known)
		if all := v.Get("includeintermediateresponsesinfinal"); all.IsTrue() {
			d.errorf(all.Line, "include_intermediate_responses_in_final is not supported")
		}
		v = v.Get("threshold")
	}
	var ok bool
	if c.threshold, ok = v.Number(); !ok || c.threshold < 0 || c.threshold > 1 {
		d.errorf(key.Line, "%s needs a threshold from 0 to 1", c.metric)
	}
	return c
}

func (d *decoder) order(v node.Value) order {
	if v.IsNull() {
		return exact
	}
	// ADK also takes the number of each.
	i := max(suggest.Index(orderNames, v.Word()), slices.Index([]string{"0", "1", "2"}, v.Word()))
	if i < 0 {
		d.errorf(v.Line, "match_type must be EXACT, IN_ORDER or ANY_ORDER")
	}
	return order(max(i, 0))
}

func (d *decoder) judgeOptions(c *config, v node.Value) {
	d.allow(v, "judge_model_options", "judge_model num_samples parallelism_limit")
	switch model := d.text(v.Get("judgemodel"), "judge_model"); {
	case model == "":
	case c.judge != nil && c.judge.Model != model:
		d.errorf(v.Line, "a second judge_model is not supported; give every metric the same one")
	default:
		c.judge = &spec.Provider{Model: model, Host: "Google"}
	}
}

// size is about what c adds to each turn, in bytes.
func (c config) size() (n int) {
	for _, criterion := range c.criteria {
		n += sizeOf(criterion.rubrics)
	}
	return n
}
