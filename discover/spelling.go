package discover

import (
	"maps"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/text/suggest"
)

// A spelling is how markdown and YAML evals write one check.
type spelling struct {
	name  string
	build buildCheck // nil for the judge, which is no matcher
	// subject is the field that a check with fields may give as its value.
	subject string
	// isList is set if the value is a list.
	isList bool
	// wholeRun is set if what it checks is not known turn by turn.
	wholeRun bool
}

// A buildCheck makes a matcher of the value under key. It reports a mistake to
// r, and what it returns is then unused.
type buildCheck func(r *nativeReader, key string, value *yaml.Node) assert.Matcher

const judgeCheck = "judge"

func builtinSpellings() []spelling {
	return []spelling{
		{name: "contains", build: ofText(assert.ContainsFold)},
		{name: "contains-cased", build: ofText(assert.Contains)},
		{name: "equals", build: ofText(assert.Equals)},
		{name: "matches", build: ofPattern("(?i)")},
		{name: "matches-cased", build: ofPattern("")},
		{name: "length", build: buildLength, subject: "min"},
		{name: "valid-json", build: buildValidJSON},
		{name: "json-equals", build: ofJSON(assert.JSONEquals)},
		{name: "json-subset", build: ofJSON(assert.JSONSubset)},
		{name: "json-schema", build: ofJSON(assert.JSONSchema)},
		{name: "json-path", build: buildJSONPath, subject: "path"},
		{name: "file", build: ofText(assert.FileExists), wholeRun: true},
		{name: "file-contains", build: buildFileContains, subject: "path", wholeRun: true},
		{name: "file-count", build: buildFileCount, subject: "path", wholeRun: true},
		{name: "file-created", build: ofText(assert.FileCreated), wholeRun: true},
		{name: "file-modified", build: ofText(assert.FileModified), wholeRun: true},
		{name: "file-removed", build: ofText(assert.FileRemoved), wholeRun: true},
		{name: "file-unchanged", build: ofText(assert.FileUnchanged), wholeRun: true},
		{name: "run", build: ofText(assert.CommandSucceeds)},
		{name: "tool-called", build: buildToolCalled, subject: "name", wholeRun: true},
		{name: "tool-order", build: buildToolOrder, isList: true, wholeRun: true},
		{name: "skill-loaded", build: ofText(assert.SkillLoaded), wholeRun: true},
		{name: "max-tokens", build: ofCount(assert.MaxTokens), wholeRun: true},
		{name: "max-tool-calls", build: ofCount(assert.MaxToolCalls), wholeRun: true},
		{name: "max-duration", build: buildMaxDuration, wholeRun: true},
		{name: "all", build: ofChecks(assert.All), isList: true},
		{name: "any", build: ofChecks(assert.Any), isList: true},
		{name: judgeCheck},
	}
}

// A checkWord is a spelling as it is used: plain, or after "not-".
type checkWord struct {
	spelling
	negated bool
}

func (w checkWord) String() string {
	if w.negated {
		return "not-" + w.name
	}
	return w.name
}

// A checkVocabulary holds every check by its folded name.
type checkVocabulary struct {
	words map[string]checkWord
	names []string
}

func (v *checkVocabulary) add(w checkWord) {
	v.words[suggest.Fold(w.String())] = w
	v.names = append(v.names, w.String())
}

func (v *checkVocabulary) find(key string) (checkWord, bool) {
	w, ok := v.words[suggest.Fold(key)]
	return w, ok
}

// vocabularyWith adds the host's checks to the built-in ones. A name that is
// taken twice becomes an error wherever it is used.
func vocabularyWith(matchers map[string]func(string) (assert.Matcher, error)) *checkVocabulary {
	v := &checkVocabulary{words: map[string]checkWord{}}
	for _, s := range builtinSpellings() {
		v.add(checkWord{s, false})
		v.add(checkWord{s, true})
	}
	for _, name := range slices.Sorted(maps.Keys(matchers)) {
		for _, negated := range []bool{false, true} {
			w := checkWord{spelling{name: name, build: ofHost(matchers[name])}, negated}
			if taken, ok := v.find(w.String()); ok {
				w.build = ofClash(name, taken.String())
			}
			v.add(w)
		}
	}
	return v
}

func ofClash(registered, taken string) buildCheck {
	return func(r *nativeReader, key string, value *yaml.Node) assert.Matcher {
		r.errorf(value.Line, "%s: the matcher registered as %q clashes with the check %q; register it under another name", key, registered, taken)
		return nil
	}
}

func ofHost(build func(string) (assert.Matcher, error)) buildCheck {
	return func(r *nativeReader, key string, value *yaml.Node) assert.Matcher {
		defer func() {
			if cause := recover(); cause != nil {
				r.errorf(value.Line, "%s: the registered matcher panicked: %v", key, cause)
			}
		}()
		m, err := build(r.jsonText(key, value))
		if err == nil {
			err = assert.Validate(m)
		}
		if err != nil {
			r.errorf(value.Line, "%s: %v", key, err)
		}
		return m
	}
}

// word looks up a check, and reports one that does not exist.
func (r *nativeReader) word(key *yaml.Node) (checkWord, bool) {
	w, ok := r.vocabulary.find(key.Value)
	if !ok {
		hint := suggest.Hint(key.Value, r.vocabulary.names)
		if first, _, spaced := strings.Cut(key.Value, " "); spaced && resembles(first, r.vocabulary.names) {
			hint = `; a colon follows the check's name, as in "contains: text"`
		}
		r.errorf(key.Line, "unknown check %s%s", plain.Word(key.Value), hint)
	}
	return w, ok
}

// matcher builds the check that key names. It is nil after a mistake.
func (r *nativeReader) matcher(key, value *yaml.Node) assert.Matcher {
	w, ok := r.word(key)
	if !ok {
		return nil
	}
	if w.build == nil {
		r.errorf(key.Line, "%s cannot be inside another check; list it directly under expect, and put any alternatives in its sentence", w)
		return nil
	}
	if w.wholeRun && r.turn > 0 {
		r.errorf(key.Line, "%s is about the whole conversation, not one reply; move it to the case's expect", w)
		return nil
	}
	before := len(r.problems)
	m := w.build(r, key.Value, value)
	if len(r.problems) > before {
		return nil
	}
	if err := assert.Validate(m); err != nil {
		r.errorf(key.Line, "%s: %v", key.Value, err)
		return nil
	}
	if w.negated {
		return assert.Not(m)
	}
	return m
}

// expect adds one item of an expect list to c. weight may be nil.
func (r *nativeReader) expect(c *Case, key, value, weight *yaml.Node) {
	if w, ok := r.vocabulary.find(key.Value); ok && w.build == nil {
		criterion := Criterion{Path: r.source.path, Line: key.Line, Negate: w.negated}
		criterion.Text = strings.TrimSpace(r.filled(key.Value, value))
		if weight != nil {
			criterion.Weight = r.weight(weight)
		}
		c.Criteria = append(c.Criteria, criterion)
		return
	}
	if weight != nil {
		r.errorf(weight.Line, "only a judge has a weight; every other check must pass")
	}
	if m := r.matcher(key, value); m != nil {
		c.Checks = append(c.Checks, Check{Line: key.Line, Matcher: m})
	}
}

// resembles reports whether word is one of known, or a slip of the fingers away.
func resembles(word string, known []string) bool {
	const short = 6
	nearest, distance := suggest.Nearest(word, known)
	return distance <= 1 || distance == 2 && len(nearest) >= short
}
