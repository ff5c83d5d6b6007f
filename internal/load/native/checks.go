package native

import (
	"maps"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/load/needle"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/text/suggest"
)

// A Check is how markdown and YAML evals write one check.
type Check struct {
	Name    string
	Negated bool       // written after "not-"
	build   buildCheck // nil for the judge, which is no matcher
	// Subject is the field that a check with fields may give as its value.
	Subject string
	// IsList is set if the value is a list.
	IsList bool
	// wholeRun is set if what it checks is not known turn by turn.
	wholeRun bool
	// yields is set if a host may have its own by that name, which then wins.
	yields bool
}

// A buildCheck makes a matcher of the value under key. It reports a mistake to
// r, and what it returns is then unused.
type buildCheck func(r *Decoder, key string, value *yaml.Node) assert.Matcher

// Judge names the check that a model grades.
const Judge = "judge"

func builtinChecks() []Check {
	text, name, json, count := sought(needle.Text), sought(needle.Name), (*Decoder).jsonText, (*Decoder).count
	return []Check{
		{Name: "contains", build: of(text, assert.ContainsFold)},
		{Name: "contains-cased", build: of(text, assert.Contains)},
		{Name: "equals", build: of(sought(needle.Whole), assert.Equals)},
		{Name: "matches", build: ofPattern("(?i)")},
		{Name: "matches-cased", build: ofPattern("")},
		{Name: "length", build: buildLength, Subject: "min"},
		{Name: "number", build: buildNumber, Subject: "value", yields: true},
		{Name: "edit-distance", build: ofReference(editDistance), Subject: "value", yields: true},
		{Name: "rouge-1", build: ofRouge(assert.Rouge1), Subject: "value", yields: true},
		{Name: "rouge-2", build: ofRouge(assert.Rouge2), Subject: "value", yields: true},
		{Name: "rouge-l", build: ofRouge(assert.RougeL), Subject: "value", yields: true},
		{Name: "similar-to", build: ofReference(similarTo, "model"), Subject: "value", yields: true},
		{Name: "score", build: buildScore, Subject: "metric", yields: true},
		{Name: "mean", build: buildMean, Subject: "min", yields: true},
		{Name: "valid-json", build: buildValidJSON},
		{Name: "json-equals", build: of(json, assert.JSONEquals)},
		{Name: "json-subset", build: of(json, assert.JSONSubset)},
		{Name: "json-schema", build: of(json, assert.JSONSchema)},
		{Name: "json-path", build: buildJSONPath, Subject: "path"},
		{Name: "file", build: of((*Decoder).glob, assert.FileExists), wholeRun: true},
		{Name: "file-contains", build: buildFileContains, Subject: "path", wholeRun: true},
		{Name: "file-count", build: buildFileCount, Subject: "path", wholeRun: true},
		{Name: "file-created", build: of((*Decoder).glob, assert.FileCreated), wholeRun: true},
		{Name: "file-modified", build: of((*Decoder).glob, assert.FileModified), wholeRun: true},
		{Name: "file-removed", build: of((*Decoder).glob, assert.FileRemoved), wholeRun: true},
		{Name: "file-unchanged", build: of((*Decoder).glob, assert.FileUnchanged), wholeRun: true},
		{Name: "run", build: buildRun},
		{Name: "tool-called", build: buildToolCalled, Subject: "name", wholeRun: true},
		{Name: "tool-order", build: buildToolOrder, IsList: true, wholeRun: true},
		{Name: "skill-loaded", build: of(name, assert.SkillLoaded), wholeRun: true},
		{Name: "max-tokens", build: of(count, assert.MaxTokens), wholeRun: true},
		{Name: "max-cost", build: of((*Decoder).dollars, assert.MaxCost), wholeRun: true, yields: true},
		{Name: "max-tool-calls", build: of(count, assert.MaxToolCalls), wholeRun: true},
		{Name: "max-duration", build: of((*Decoder).duration, assert.MaxDuration), wholeRun: true},
		{Name: "all", build: ofChecks(assert.All), IsList: true},
		{Name: "any", build: ofChecks(assert.Any), IsList: true},
		{Name: "grounded", build: buildGrounded, Subject: "threshold", yields: true},
		{Name: Judge},
	}
}

func (check Check) String() string {
	if check.Negated {
		return "not-" + check.Name
	}
	return check.Name
}

// IsInline reports whether value gives the check's fields or items as one line of YAML.
func (check Check) IsInline(value string) bool {
	return check.IsList && strings.HasPrefix(value, "[") || check.Subject != "" && strings.HasPrefix(value, "{") && !strings.HasPrefix(value, "{{")
}

// A Checks holds every check by its folded name.
type Checks struct {
	byName map[string]Check
	Names  []string
}

func (v *Checks) add(check Check) {
	v.byName[suggest.Fold(check.String())] = check
	v.Names = append(v.Names, check.String())
}

// Find returns the check of a name, in any letter case and with - or _.
func (v *Checks) Find(key string) (Check, bool) {
	check, ok := v.byName[suggest.Fold(key)]
	return check, ok
}

// NewChecks adds the host's checks to the built-in ones. A name that is
// taken twice becomes an error wherever it is used.
func NewChecks(matchers map[string]func(string) (assert.Matcher, error)) *Checks {
	v := &Checks{byName: map[string]Check{}}
	for _, check := range builtinChecks() {
		v.add(check)
		check.Negated = true
		v.add(check)
	}
	for _, name := range slices.Sorted(maps.Keys(matchers)) {
		for _, negated := range []bool{false, true} {
			check := Check{Name: name, Negated: negated, build: ofHost(matchers[name])}
			if taken, ok := v.Find(check.String()); ok && !taken.yields {
				check.build = ofClash(name, taken.String())
			}
			v.add(check)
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
		m, err := build(r.hostValue(key, value))
		if err == nil {
			err = assert.Validate(m)
		}
		if err != nil {
			r.Errorf(value.Line, "%s: %v", key, err)
		}
		return m
	}
}

// matcher builds the check that key names. It is nil after a mistake.
func (r *Decoder) matcher(key, value *yaml.Node) assert.Matcher {
	check, ok := r.Checks.Find(key.Value)
	switch {
	case !ok:
		hint := suggest.Hint(key.Value, r.Checks.Names)
		if first, _, spaced := strings.Cut(key.Value, " "); spaced && Resembles(first, r.Checks.Names) {
			hint = `; a colon follows the check's name, as in "contains: text"`
		}
		r.Errorf(key.Line, "unknown check %s%s", plain.Word(key.Value), hint)
		return nil
	case check.build == nil:
		r.Errorf(key.Line, "%s cannot be inside another check; list it directly under expect, and put any alternatives in its sentence", check)
		return nil
	case check.wholeRun && r.Turn > 0:
		r.Errorf(key.Line, "%s is about the whole conversation, not one reply; move it to the case's expect", check)
		return nil
	}
	before, outer := len(r.Problems), r.negated
	r.negated = outer != check.Negated
	m := check.build(r, key.Value, value)
	r.negated = outer
	if len(r.Problems) > before {
		return nil
	}
	if check.Negated {
		m = assert.Not(m)
	}
	if err := assert.Validate(m); err != nil {
		r.Errorf(key.Line, "%s: %v", key.Value, err)
		return nil
	}
	return m
}

// Expect adds one item of an expect list to c. weight may be nil.
func (r *Decoder) Expect(c *spec.Case, key, value, weight *yaml.Node) {
	defer r.reading(inCheck)()
	if check, ok := r.Checks.Find(key.Value); ok && check.build == nil {
		criterion := spec.Criterion{Path: r.Source.Path, Line: key.Line, Negate: check.Negated}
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
	if m := r.sharedMatcher(key, value); m != nil {
		c.Checks = append(c.Checks, spec.Check{Line: key.Line, Matcher: m, Label: r.label(key, value)})
	}
}

// sharedMatcher builds a check that reads no cell once for all rows.
func (r *Decoder) sharedMatcher(key, value *yaml.Node) assert.Matcher {
	s, place := r.scope, placedCheck{key, r.Turn}
	if s == nil {
		return r.matcher(key, value)
	}
	if m := s.constant[place]; m != nil {
		return m
	}
	cells, problems := s.fromRow, len(r.Problems)
	m := r.matcher(key, value)
	switch noted := r.Problems[problems:]; {
	case s.fromRow == cells:
		s.constant[place], s.broken = m, s.broken || len(noted) > 0
	case !s.broken:
		// What follows from a bad cell is no mistake in the case.
		if i := slices.IndexFunc(noted, func(p spec.Problem) bool { return p.Path == s.path }); i >= 0 {
			r.Problems = append(r.Problems[:problems], noted[i])
		}
	}
	return m
}

// Resembles reports whether word is one of known, or a typo of one.
func Resembles(word string, known []string) bool {
	const short = 6
	nearest, distance := suggest.Nearest(word, known)
	return distance <= 1 || distance == 2 && len(nearest) >= short
}
