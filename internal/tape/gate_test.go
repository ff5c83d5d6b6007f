package tape

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evals/evals/internal/testutil/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func open(t *testing.T, limits Limits, prices map[string]Price) context.Context {
	var b Budget
	b.Set(limits, prices)
	return WithBudget(WithLive(t.Context(), true), &b)
}

func TestOnlyTheTagWithoutShortOpensTheGate(t *testing.T) {
	err := Check(t.Context())
	switch {
	case testing.Short():
		assert.EqualError(t, err, "model calls are off under -short")
	case tagged:
		assert.NoError(t, err)
	default:
		assert.EqualError(t, err, "model calls are off without -tags evals_live")
	}
}

func TestARefusalIsRememberedThoughItIsSwallowed(t *testing.T) {
	ctx := (&Recording{Store: &Store{}}).Trial("", 1).Begin(WithLive(t.Context(), false))
	settle := Watch(ctx)
	assert.ErrorIs(t, Enter(ctx), ErrClosed)
	assert.ErrorIs(t, settle(nil), ErrClosed)
}

func TestCallLimitIsExactUnderConcurrency(t *testing.T) {
	ctx := open(t, Limits{Calls: 7}, nil)
	var admitted atomic.Int32
	var wg sync.WaitGroup
	for range 50 {
		wg.Go(func() {
			if Enter(ctx) == nil {
				admitted.Add(1)
			}
		})
	}
	wg.Wait()
	assert.EqualValues(t, 7, admitted.Load())
}

func TestLimitsStopTheNextCall(t *testing.T) {
	prices := map[string]Price{"m": {Input: 1, Output: 10}}
	used := Usage{InputTokens: 1e6, OutputTokens: 1e5}
	for name, tt := range map[string]struct {
		limits Limits
		model  string
		used   Usage
		want   string
	}{
		"tokens":             {Limits{Tokens: 1000}, "m", used, "the limit of 1000 tokens is reached"},
		"dollars by price":   {Limits{Dollars: 2}, "m", used, "the limit of $2 is reached"},
		"a dated snapshot":   {Limits{Dollars: 2}, "m-2026-01-31", used, "the limit of $2 is reached"},
		"dollars reported":   {Limits{Dollars: 2}, "other", Usage{Cost: 3}, "the limit of $2 is reached"},
		"another model":      {Limits{Dollars: 9}, "m-mini", used, `no price for model "m-mini"`},
		"under every limit":  {Limits{5, 2e6, 2.5}, "m", used, ""},
		"no limit, no price": {Limits{}, "other", used, ""},
	} {
		t.Run(name, func(t *testing.T) {
			ctx := open(t, tt.limits, prices)
			require.NoError(t, Enter(ctx))
			Spend(ctx, tt.model, tt.used)
			if err := Enter(ctx); tt.want == "" {
				assert.NoError(t, err)
			} else {
				assert.ErrorIs(t, err, ErrBudget)
				assert.ErrorContains(t, err, tt.want)
			}
		})
	}
}

func TestAModelThatReportsAnotherNameHasThePriceAskedFor(t *testing.T) {
	ctx := open(t, Limits{}, map[string]Price{"m": {Input: 2}})
	assert.InDelta(t, 2, Spend(ctx, "weights.gguf", Usage{InputTokens: 1e6}, "m").Cost, 1e-9)
}

func TestVariablesLimitAHandWrittenTest(t *testing.T) {
	ctx := open(t, Limits{}, nil)
	t.Setenv("EVALS_MAX_CALLS", "1")
	require.NoError(t, Enter(ctx))
	assert.ErrorIs(t, Enter(ctx), ErrBudget)

	t.Setenv("EVALS_MAX_CALLS", "lots")
	assert.EqualError(t, Enter(ctx), `EVALS_MAX_CALLS="lots": want a number above 0`)
}
