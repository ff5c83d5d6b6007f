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

// A Meter watches the calls made under one context. A nil Meter ignores them.
type Meter struct {
	mu      sync.Mutex
	reading Reading
}

// A Reading is what a [Meter] has seen.
type Reading struct {
	Usage   Usage
	Model   string // the last one reported
	Refusal error  // the first call that was turned away or failed
}

type meterKey struct{}

// WithMeter sends the calls made under ctx to m, in place of any outer Meter.
func WithMeter(ctx context.Context, m *Meter) context.Context {
	return context.WithValue(ctx, meterKey{}, m)
}

// MeterOf returns the context's Meter, or nil.
func MeterOf(ctx context.Context) *Meter {
	m, _ := ctx.Value(meterKey{}).(*Meter)
	return m
}

// Add counts usage, and the model if it is known.
func (m *Meter) Add(model string, used Usage) {
	if m == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.reading.Usage = m.reading.Usage.Plus(used)
	if model != "" {
		m.reading.Model = model
	}
}

// Refuse notes why a call was not served.
func (m *Meter) Refuse(err error) {
	if m == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.reading.Refusal == nil {
		m.reading.Refusal = err
	}
}

// Read returns what m has seen so far.
func (m *Meter) Read() Reading {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.reading
}
