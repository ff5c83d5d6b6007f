// Package assertion makes checks of promptfoo's assertions.
package assertion

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/load/promptfoo/code"
	"github.com/evals/evals/internal/load/promptfoo/nunjucks"
	"github.com/evals/evals/internal/load/promptfoo/opener"
	"github.com/evals/evals/internal/load/source"
	"github.com/evals/evals/internal/load/spec"
)

// A Written is a value, with the file that its lines are in.
type Written struct {
	Path string
	node.Value
}

// field returns the value of a key, whose letter case counts. It is absent if null.
func (w Written) field(name string) Written {
	if value := code.Field(w.Value, name); !value.IsNull() {
		return Written{w.Path, value}
	}
	return Written{Path: w.Path}
}

// A Test is one case's assertions, with defaultTest already merged in.
type Test struct {
	Asserts []Written
	// Threshold and Options are the test's, and may be absent. Transform is its provider's.
	Threshold, Options, Transform Written
	// Scope renders values, and Context is given to code.
	Scope   nunjucks.Scope
	Context code.Context
}

// A Reader reads the assertions of one config, and each file that they name only once.
// It may be used concurrently.
type Reader struct {
	config *source.File
	opener *opener.Opener
	values memo[node.Value]
	code   memo[code.Ref]
	// tests holds those that are dear to compile, by their type and value.
	tests memo[test]

	mu    sync.Mutex
	files map[string]bool
}

// NewReader returns a reader whose paths start at the config's folder.
func NewReader(o *opener.Opener) *Reader {
	return &Reader{config: o.Config, opener: o, files: map[string]bool{}}
}

// Files returns the catalog's paths of those that assertions have named so far.
func (r *Reader) Files() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Sorted(maps.Keys(r.files))
}

func (r *Reader) noteFile(path string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.files[path] = true
}

// Fill sets c's Checks, Criteria and Judge, and adds to its Problems.
func (r *Reader) Fill(c *spec.Case, t Test) {
	// Variants may share these lists.
	c.Checks, c.Criteria, c.Problems = slices.Clip(c.Checks), slices.Clip(c.Criteria), slices.Clip(c.Problems)
	b := &builder{Reader: r, Test: t, c: c}
	before := len(c.Problems)
	b.output = b.transformed(reply, t.Transform, either(t.Options.field("transform"), t.Options.field("postprocess"))).once()
	all := b.group(t.Asserts, t.Threshold, false)
	if len(c.Problems) > before || len(t.Asserts) == 0 {
		return
	}
	all.at = either(t.Threshold, t.Asserts[0])
	b.require(all)
	if len(c.Problems) == before && !all.decides() {
		b.fail(all.at, errors.New("every assertion has a weight of 0, so nothing can fail this test"))
	}
}

func either(first, second Written) Written {
	if first.IsNull() {
		return second
	}
	return first
}

// A builder reads one test into its case.
type builder struct {
	*Reader
	Test
	c *spec.Case
	// output is the reply after the provider's transform and the test's.
	output output
}

func (b *builder) fail(at Written, err error) {
	b.c.Problems = append(b.c.Problems, spec.Errorf(cmp.Or(at.Path, b.config.Path), cmp.Or(at.Line, b.c.Line), "%v", err))
}

// number reads a field that may be absent.
func (b *builder) number(name string, w Written) *float64 {
	if w.IsNull() {
		return nil
	}
	n, ok := w.Number()
	if !ok {
		b.fail(w, fmt.Errorf("the %s must be a number", name))
	}
	return &n
}

// require adds the checks and criteria by which p passes.
func (b *builder) require(p *part) {
	switch {
	case p.rule == nil && p.threshold == nil:
		for _, member := range p.members {
			member.metric = cmp.Or(member.metric, p.metric)
			b.require(member)
		}
	case p.isCriterion():
		b.c.Criteria = append(b.c.Criteria, spec.Criterion{Path: cmp.Or(p.at.Path, b.config.Path), Line: p.at.Line, Text: p.criterion, Negate: p.rule.negated})
	default:
		check := spec.Check{Line: p.at.Line, Matcher: p.verdict(), Code: p.code()}
		check.NeedsShell = len(check.Code) > 0
		if p.at.Path != b.config.Path {
			check.Path = p.at.Path
		}
		if err := assert.Validate(check.Matcher); err != nil {
			b.fail(p.at, err)
			return
		}
		b.c.Checks = append(b.c.Checks, check)
	}
}

// A memo keeps the first answer for each key.
type memo[T any] struct{ answers sync.Map }

func (m *memo[T]) get(key string, answer func() (T, error)) (T, error) {
	once, _ := m.answers.LoadOrStore(key, sync.OnceValues(answer))
	return once.(func() (T, error))()
}
