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

// A form holds the keys that a list's cases are written with. An empty one is left out.
type form struct {
	id, name, prompt, flag, criteria string
	numbered                         bool // ids count up
	typed                            bool // JSONL's types stand for the flag and the kind
	native                           bool // criteria are "judge:" checks
}

var (
	evalsForm   = form{id: "id", numbered: true, name: "name", prompt: "prompt", criteria: "expectations"}
	zotoForm    = form{id: "id", prompt: "prompt", criteria: "assertions"}
	triggerForm = form{name: "name", prompt: "query", flag: "should_trigger"}
	jsonlForm   = form{id: "case_id", prompt: "input", criteria: "rubric", typed: true}
	nativeForm  = form{name: "name", prompt: "task", flag: "should_trigger", criteria: "expect", native: true}
)

var flagKey = regexp.MustCompile(`(?i)trigger|activat|fire|invoke|use_?skill|^expect`)

// formOf learns a dialect from one of its cases, by finding in item the values
// that the reader found in c. It reports false if item is not c.
func formOf(item gjson.Result, c *discover.Case) (f form, ok bool) {
	if !item.IsObject() {
		return f, false
	}
	isCriterion := func(value gjson.Result) bool {
		return slices.ContainsFunc(c.Criteria, func(criterion discover.Criterion) bool {
			return !criterion.Negate && criterion.Text == strings.TrimSpace(value.Str)
		})
	}
	for key, value := range item.ForEach {
		switch {
		case value.Type == gjson.String && value.Str == c.Prompt && c.Prompt != "":
			f.prompt = cmp.Or(f.prompt, key.Str)
		case c.ID != "" && value.String() == c.ID && strings.HasSuffix(strings.ToLower(key.Str), "id"):
			f.id, f.numbered = key.Str, value.Type == gjson.Number
		case value.Type == gjson.String && value.Str == c.Name:
			f.name = key.Str
		case value.IsBool() && c.Trigger != nil && value.Bool() == c.Trigger.Should && flagKey.MatchString(key.Str):
			f.flag = key.Str
		case value.IsArray() && slices.ContainsFunc(value.Array(), isCriterion) && !strings.Contains(key.Str, "repo"):
			f.criteria = cmp.Or(f.criteria, key.Str)
		}
	}
	if f.criteria == "" && item.Get("assertions").Exists() {
		f.criteria = "assertions"
	}
	f.criteria = cmp.Or(f.criteria, "expectations")
	// Recordings go by name, and a number would shift when a person adds a case.
	if f.name == "" && (f.id == "" || f.numbered) {
		f.name = "name"
	}
	return f, f.prompt != ""
}

func (f form) object(c analyser.Case, number int, meta casefile.Object) (o casefile.Object) {
	switch {
	case f.numbered:
		o = casefile.With(o, f.id, number)
	case f.typed:
		o = casefile.With(o, f.id, strings.ReplaceAll(c.Name, "-", "_"))
	case f.id != "":
		o = casefile.With(o, f.id, c.Name)
	}
	if f.name != "" {
		o = casefile.With(o, f.name, c.Name)
	}
	if kind := jsonlType(c); f.typed && kind != "" {
		o = casefile.With(o, "type", kind)
	}
	o = casefile.With(o, f.prompt, c.Prompt)
	switch {
	case c.Trigger && !f.typed:
		o = casefile.With(o, f.flag, c.Should)
	case c.Trigger:
	case f.native:
		checks := make([]casefile.Object, len(c.Criteria))
		for i, criterion := range c.Criteria {
			checks[i] = casefile.With(nil, "judge", criterion)
		}
		o = casefile.With(o, f.criteria, checks)
	default:
		o = casefile.With(o, f.criteria, c.Criteria)
	}
	if c.Kind != "" && !f.typed {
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
