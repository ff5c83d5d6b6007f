package assertion

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/load/promptfoo/code"
	"github.com/evals/evals/internal/sys/script"
)

// An output is the way from a reply to what assertions see, which a transform may make an object.
type output struct {
	of   func(ctx context.Context, out assert.Output) (node.Value, error)
	code []loader
}

// A loader says why a piece of code cannot run, without running it.
type loader = func(context.Context) error

var reply = output{of: func(_ context.Context, out assert.Output) (node.Value, error) { return code.OutputOf(out), nil }}

// transformed returns o, and then each of the transforms that is there.
func (b *builder) transformed(o output, transforms ...Written) output {
	for _, w := range transforms {
		if w.IsNull() || isString(w.Value) && w.Text() == "" {
			continue
		}
		ref, err := b.transform(w.Value)
		if err != nil {
			b.fail(w, fmt.Errorf("transform: %w", err))
		}
		o = o.then(ref, b.Context)
	}
	return o
}

func (r *Reader) transform(v node.Value) (code.Ref, error) {
	switch {
	case !isString(v):
		return code.Ref{}, errors.New("it must be JavaScript, or a file:// of code")
	case strings.HasPrefix(v.Value, fileScheme):
		return r.open(v.Value)
	}
	return code.Inline(r.config, script.JavaScript, v.Value), nil
}

func (o output) then(ref code.Ref, c code.Context) output {
	return output{code: append(slices.Clip(o.code), ref.CanTransform), of: func(ctx context.Context, out assert.Output) (node.Value, error) {
		value, err := o.of(ctx, out)
		if err != nil {
			return node.Value{}, err
		}
		if value, err = ref.Transform(ctx, value, c.After(out)); err != nil {
			return node.Value{}, fmt.Errorf("the transform failed: %w", err)
		}
		if value.IsNull() {
			return node.Value{}, errors.New("the transform returned nothing")
		}
		return value, nil
	}}
}

// once keeps o's answer for the latest reply, so that a test's assertions share one run of its code.
func (o output) once() output {
	if o.code == nil {
		return o
	}
	var (
		mu     sync.Mutex
		latest string
		value  node.Value
	)
	return output{code: o.code, of: func(ctx context.Context, out assert.Output) (_ node.Value, err error) {
		mu.Lock()
		defer mu.Unlock()
		if text := fmt.Sprint(out.Structured, out.Text(), string(out.Metadata)); value.Node == nil || text != latest {
			latest = text
			value, err = o.of(ctx, out)
		}
		return value, err
	}}
}
