// Package pause holds callers back while an endpoint has asked them to wait.
package pause

import (
	"context"
	"fmt"
	"net/http"
	"strconv"
	"sync"
	"time"
)

// Usual is the wait after a rate limit that asks for none.
const Usual = time.Second

// A Pause is a time before which nothing may be sent. The zero Pause is over.
type Pause struct {
	mu     sync.Mutex
	until  time.Time
	reason error
}

var byHost sync.Map

// Of returns the pause that all of this process's callers of host share.
func Of(host string) *Pause {
	p, _ := byHost.LoadOrStore(host, &Pause{})
	return p.(*Pause)
}

// Forget drops every shared pause, for tests whose clocks differ.
func Forget() { byHost.Clear() }

// Extend makes p last for at least wait.
func (p *Pause) Extend(wait time.Duration, reason error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if until := time.Now().Add(wait); !until.Before(p.until) {
		p.until, p.reason = until, reason
	}
}

// Wait returns once p is over, or at once with an error if it would outlast ctx.
func (p *Pause) Wait(ctx context.Context) error {
	for {
		p.mu.Lock()
		until, reason := p.until, p.reason
		p.mu.Unlock()
		left := time.Until(until)
		if left <= 0 {
			return nil
		}
		if deadline, ok := ctx.Deadline(); ok && until.After(deadline) {
			return fmt.Errorf("no time is left to wait %v and try again: %w", left.Round(100*time.Millisecond), reason)
		}
		select {
		case <-time.After(left): // another caller may have extended it meanwhile
		case <-ctx.Done():
			return fmt.Errorf("%w; before that, %w", context.Cause(ctx), reason)
		}
	}
}

// Asked returns the wait that a response asked for, if it did.
func Asked(header http.Header) (time.Duration, bool) {
	const day = 24 * 60 * 60 // keeps an absurd figure from overflowing
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds >= 0 {
		return time.Duration(min(seconds, day) * float64(time.Second)), true
	}
	// A date in the past means that the clocks differ, not that there is no need to wait.
	if date, err := http.ParseTime(value); err == nil && time.Until(date) > 0 {
		return time.Until(date), true
	}
	return 0, false
}
