package native

import (
	"maps"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/text/suggest"
)

// A checkType is how markdown and YAML evals write one check.
type checkType struct {
	Name  string
	build buildCheck // nil for the judge, which is no matcher
	// Subject is the field that a check with fields may give as its value.
	Subject string
	// IsList is set if the value is a list.
	IsList bool
	// wholeRun is set if what it checks is not known turn by turn.
	wholeRun bool
}

// A buildCheck makes a matcher of the value under key. It reports a mistake to
// r, and what it returns is then unused.
type buildCheck func(r *Decoder, key string, value *yaml.Node) assert.Matcher

// Judge names the check that a model grades.
const Judge = "judge"

func builtinChecks() []checkType {
	return []checkType{
		{Name: "contains", build: ofText(assert.ContainsFold)},
		{Name: "contains-cased", build: ofText(assert.Contains)},
		{Name: "equals", build: ofText(assert.Equals)},
		{Name: "matches", build: ofPattern("(?i)")},
		{Name: "matches-cased", build: ofPattern("")},
		{Name: "length", build: buildLength, Subject: "min"},
		{Name: "valid-json", build: buildValidJSON},
		{Name: "json-equals", build: ofJSON(assert.JSONEquals)},
		{Name: "json-subset", build: ofJSON(assert.JSONSubset)},
		{Name: "json-schema", build: ofJSON(assert.JSONSchema)},
		{Name: "json-path", build: buildJSONPath, Subject: "path"},
		{Name: "file", build: ofText(assert.FileExists), wholeRun: true},
		{Name: "file-contains", build: buildFileContains, Subject: "path", wholeRun: true},
		{Name: "file-count", build: buildFileCount, Subject: "path", wholeRun: true},
		{Name: "file-created", build: ofText(assert.FileCreated), wholeRun: true},
		{Name: "file-modified", build: ofText(assert.FileModified), wholeRun: true},
		{Name: "file-removed", build: ofText(assert.FileRemoved), wholeRun: true},
		{Name: "file-unchanged", build: ofText(assert.FileUnchanged), wholeRun: true},
		{Name: "run", build: ofText(assert.CommandSucceeds)},
		{Name: "tool-called", build: buildToolCalled, Subject: "name", wholeRun: true},
		{Name: "tool-order", build: buildToolOrder, IsList: true, wholeRun: true},
		{Name: "skill-loaded", build: ofText(assert.SkillLoaded), wholeRun: true},
		{Name: "max-tokens", build: ofCount(assert.MaxTokens), wholeRun: true},
		{Name: "max-tool-calls", build: ofCount(assert.MaxToolCalls), wholeRun: true},
		{Name: "max-duration", build: buildMaxDuration, wholeRun: true},
		{Name: "all", build: ofChecks(assert.All), IsList: true},
		{Name: "any", build: ofChecks(assert.Any), IsList: true},
		{Name: Judge},
	}
}

// A Check is a type of check as a file names it: plain, or after "not-".
type Check struct {
	checkType
	Negated bool
}

func (w Check) String() string {
	if w.Negated {
		return "not-" + w.Name
	}
	return w.Name
}

// IsInline reports whether value gives the check's fields or items as one line of YAML.
func (w Check) IsInline(value string) bool {
	return w.IsList && strings.HasPrefix(value, "[") || w.Subject != "" && strings.HasPrefix(value, "{")
}

// A Checks holds every check by its folded name.
type Checks struct {
	byName map[string]Check
	Names  []string
}

func (v *Checks) add(w Check) {
	v.byName[suggest.Fold(w.String())] = w
	v.Names = append(v.Names, w.String())
}

// Find returns the check of a name, in any letter case and with - or _.
func (v *Checks) Find(key string) (Check, bool) {
	w, ok := v.byName[suggest.Fold(key)]
	return w, ok
}

// NewChecks adds the host's checks to the built-in ones. A name that is
// taken twice becomes an error wherever it is used.
func NewChecks(matchers map[string]func(string) (assert.Matcher, error)) *Checks {
	v := &Checks{byName: map[string]Check{}}
	for _, s := range builtinChecks() {
		v.add(Check{s, false})
		v.add(Check{s, true})
	}
	for _, name := range slices.Sorted(maps.Keys(matchers)) {
		for _, negated := range []bool{false, true} {
			w := Check{checkType{Name: name, build: ofHost(matchers[name])}, negated}
			if taken, ok := v.Find(w.String()); ok {
				w.build = ofClash(name, taken.String())
			}
			v.add(w)
		}
	}
	return v
}

func ofClash(registered, taken string) buildCheck {
	return func(r *Decoder, key string, value *yaml.Node) assert.Matcher {
		r.Errorf(value.Line, "%s: the matcher registered as %q clashes with the check %q; register it under another name", key, registered, taken)
		return nil
	}
}

func ofHost(build func(string) (assert.Matcher, error)) buildCheck {
	return func(r *Decoder, key string, value *yaml.Node) assert.Matcher {
		defer func() {
			if cause := recover(); cause != nil {
				r.Errorf(value.Line, "%s: the registered matcher panicked: %v", key, cause)
			}
		}()
		m, err := build(r.jsonText(key, value))
		if err == nil {
			err = assert.Validate(m)
		}
		if err != nil {
			r.Errorf(value.Line, "%s: %v", key, err)
		}
		return m
	}
}

// lookup finds a check, and reports one that does not exist.
func (r *Decoder) lookup(key *yaml.Node) (Check, bool) {
	w, ok := r.Checks.Find(key.Value)
	if !ok {
		hint := suggest.Hint(key.Value, r.Checks.Names)
		if first, _, spaced := strings.Cut(key.Value, " "); spaced && Resembles(first, r.Checks.Names) {
			hint = `; a colon follows the check's name, as in "contains: text"`
		}
		r.Errorf(key.Line, "unknown check %s%s", plain.Word(key.Value), hint)
	}
	return w, ok
}

// matcher builds the check that key names. It is nil after a mistake.
func (r *Decoder) matcher(key, value *yaml.Node) assert.Matcher {
	w, ok := r.lookup(key)
	if !ok {
		return nil
	}
	if w.build == nil {
		r.Errorf(key.Line, "%s cannot be inside another check; list it directly under expect, and put any alternatives in its sentence", w)
		return nil
	}
	if w.wholeRun && r.Turn > 0 {
		r.Errorf(key.Line, "%s is about the whole conversation, not one reply; move it to the case's expect", w)
		return nil
	}
	before := len(r.Problems)
	m := w.build(r, key.Value, value)
	if len(r.Problems) > before {
		return nil
	}
	if err := assert.Validate(m); err != nil {
		r.Errorf(key.Line, "%s: %v", key.Value, err)
		return nil
	}
	if w.Negated {
		return assert.Not(m)
	}
	return m
}

// Expect adds one item of an expect list to c. weight may be nil.
func (r *Decoder) Expect(c *spec.Case, key, value, weight *yaml.Node) {
	if w, ok := r.Checks.Find(key.Value); ok && w.build == nil {
		criterion := spec.Criterion{Path: r.Source.Path, Line: key.Line, Negate: w.Negated}
		criterion.Text = strings.TrimSpace(r.Filled(key.Value, value))
		if weight != nil {
			criterion.Weight = r.weight(weight)
		}
		c.Criteria = append(c.Criteria, criterion)
		return
	}
	if weight != nil {
		r.Errorf(weight.Line, "only a judge has a weight; every other check must pass")
	}
	if m := r.matcher(key, value); m != nil {
		c.Checks = append(c.Checks, spec.Check{Line: key.Line, Matcher: m})
	}
}

// Resembles reports whether word is one of known, or a typo of one.
func Resembles(word string, known []string) bool {
	const short = 6
	nearest, distance := suggest.Nearest(word, known)
	return distance <= 1 || distance == 2 && len(nearest) >= short
}
