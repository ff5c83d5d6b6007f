package upkeep

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/evals/evals/cmd/evals/internal/analyser"
	"github.com/evals/evals/cmd/evals/internal/casefile"
	"github.com/evals/evals/discover"
	"github.com/evals/evals/internal/result"
)

// A dialect holds the keys that a list's cases are written with. An empty one is left out.
type dialect struct {
	id, name, prompt, flag, criteria string
	numbered                         bool // ids count up
	typed                            bool // JSONL's types stand for the flag and the kind
	native                           bool // criteria are "judge:" checks
}

var (
	evalsDialect   = dialect{id: "id", numbered: true, name: "name", prompt: "prompt", criteria: "expectations"}
	zotoDialect    = dialect{id: "id", prompt: "prompt", criteria: "assertions"}
	triggerDialect = dialect{name: "name", prompt: "query", flag: "should_trigger"}
	jsonlDialect   = dialect{id: "case_id", prompt: "input", criteria: "rubric", typed: true}
	nativeDialect  = dialect{name: "name", prompt: "task", flag: "should_trigger", criteria: "expect", native: true}
)

var flagKey = regexp.MustCompile(`(?i)trigger|activat|fire|invoke|use_?skill|^expect`)

// dialectOf learns a dialect from one of its cases, by finding in item the values
// that the reader found in c. It reports false if item is not c.
func dialectOf(item gjson.Result, c *discover.Case) (d dialect, ok bool) {
	if !item.IsObject() {
		return d, false
	}
	isCriterion := func(value gjson.Result) bool {
		return slices.ContainsFunc(c.Criteria, func(criterion discover.Criterion) bool {
			return !criterion.Negate && criterion.Text == strings.TrimSpace(value.Str)
		})
	}
	for key, value := range item.ForEach {
		switch {
		case value.Type == gjson.String && value.Str == c.Prompt && c.Prompt != "":
			d.prompt = cmp.Or(d.prompt, key.Str)
		case c.ID != "" && value.String() == c.ID && strings.HasSuffix(strings.ToLower(key.Str), "id"):
			d.id, d.numbered = key.Str, value.Type == gjson.Number
		case value.Type == gjson.String && value.Str == c.Name:
			d.name = key.Str
		case value.IsBool() && c.Trigger != nil && value.Bool() == c.Trigger.Should && flagKey.MatchString(key.Str):
			d.flag = key.Str
		case value.IsArray() && slices.ContainsFunc(value.Array(), isCriterion) && !strings.Contains(key.Str, "repo"):
			d.criteria = cmp.Or(d.criteria, key.Str)
		}
	}
	if d.criteria == "" && item.Get("assertions").Exists() {
		d.criteria = "assertions"
	}
	d.criteria = cmp.Or(d.criteria, "expectations")
	// Recordings go by name, and a number would shift when a person adds a case.
	if d.name == "" && (d.id == "" || d.numbered) {
		d.name = "name"
	}
	return d, d.prompt != ""
}

func (d dialect) object(c analyser.Case, number int, meta casefile.Object) (o casefile.Object) {
	switch {
	case d.numbered:
		o = casefile.With(o, d.id, number)
	case d.typed:
		o = casefile.With(o, d.id, strings.ReplaceAll(c.Name, "-", "_"))
	case d.id != "":
		o = casefile.With(o, d.id, c.Name)
	}
	if d.name != "" {
		o = casefile.With(o, d.name, c.Name)
	}
	if kind := jsonlType(c); d.typed && kind != "" {
		o = casefile.With(o, "type", kind)
	}
	o = casefile.With(o, d.prompt, c.Prompt)
	switch {
	case c.Trigger && !d.typed:
		o = casefile.With(o, d.flag, c.Should)
	case c.Trigger:
	case d.native:
		checks := make([]casefile.Object, len(c.Criteria))
		for i, criterion := range c.Criteria {
			checks[i] = casefile.With(nil, "judge", criterion)
		}
		o = casefile.With(o, d.criteria, checks)
	default:
		o = casefile.With(o, d.criteria, c.Criteria)
	}
	if c.Kind != "" && !d.typed {
		o = casefile.With(o, "tags", []string{string(c.Kind)})
	}
	return casefile.With(o, "_meta", meta)
}

// jsonlType is empty for a golden case.
func jsonlType(c analyser.Case) string {
	switch {
	case c.Kind != "" || !c.Trigger:
		return string(c.Kind)
	case c.Should:
		return "trigger_positive"
	}
	return "trigger_negative"
}

// marker is each case's _meta. It has no date, so one analysis always gives the same bytes.
func marker(target *discover.Target, analysis *analyser.Analysis) casefile.Object {
	meta := casefile.With(nil, "generated", true)
	meta = casefile.With(meta, "target", strings.TrimSuffix(target.ID, target.Name)+analyser.NameOf(target))
	meta = casefile.With(meta, "model", cmp.Or(analysis.Model, result.Unspecified))
	return casefile.With(meta, "source_hash", target.ContentHash)
}
