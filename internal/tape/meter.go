package tape

import (
	"context"
	"sync"
)

// Usage is what model calls consumed. A zero field was not reported.
type Usage struct {
	Calls        int     `json:"calls"`
	InputTokens  int     `json:"input_tokens"` // cached tokens included
	OutputTokens int     `json:"output_tokens"`
	Cost         float64 `json:"cost,omitempty"` // dollars
}

// Plus returns the sum of u and v.
func (u Usage) Plus(v Usage) Usage {
	return Usage{u.Calls + v.Calls, u.InputTokens + v.InputTokens, u.OutputTokens + v.OutputTokens, u.Cost + v.Cost}
}

// Tokens returns input and output tokens together.
func (u Usage) Tokens() int { return u.InputTokens + u.OutputTokens }

// A Meter adds up what is paid for under one context.
type Meter struct {
	mu    sync.Mutex
	spent Usage
}

// WithMeter sends the calls made under ctx to m, in place of any outer Meter.
func WithMeter(ctx context.Context, m *Meter) context.Context {
	s := scopeOf(ctx)
	s.meter = m
	return s.in(ctx)
}

func (m *Meter) add(used Usage) {
	if m == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.spent = m.spent.Plus(used)
}

// Spent returns what has been paid for so far.
func (m *Meter) Spent() Usage {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.spent
}
