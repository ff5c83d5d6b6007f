package chat

import (
	"context"
	"fmt"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"
)

const (
	maxAttempts = 5
	// maxLimitedAttempts is higher, so that the waits outlast a limit by the minute.
	maxLimitedAttempts = 9
	firstWait          = 500 * time.Millisecond
	longestWait        = 30 * time.Second
)

// retry sends req until it is answered or there is no point in going on.
func (c *Client) retry(ctx context.Context, e *endpoint, req Request) (completion, error) {
	waits := backoff.ExponentialBackOff{InitialInterval: firstWait, MaxInterval: longestWait, Multiplier: 2, RandomizationFactor: 0.25}
	shared := pauseOf(e)
	var own pause
	for attempt := 1; ; attempt++ {
		if err := c.awaitTurn(ctx, e, &own, shared); err != nil {
			return completion{}, err
		}
		x := &exchange{client: &c.http, endpoint: e, req: req, limitField: c.tokenLimitField(e, req.Model)}
		got, failed := x.run(ctx)
		switch {
		case failed == nil:
			return got, nil
		case ctx.Err() != nil:
			return completion{}, interrupted(ctx, e, own.reason)
		case failed.kind == wrongTokenLimit && x.limitField == oldTokenLimit && req.MaxTokens > 0:
			c.refusesMaxTokens.Store(req.Model, true)
			continue
		case failed.kind == fatal:
			c.fatal.CompareAndSwap(nil, failed)
			return completion{}, failed
		case failed.kind != transient && failed.kind != rateLimited:
			return completion{}, failed
		}

		wait, asked := retryAfter(failed.header)
		if !asked {
			wait = waits.NextBackOff()
		}
		own.extend(wait, failed)
		limit := maxAttempts
		if failed.kind == rateLimited {
			shared.extend(wait, failed)
			limit = maxLimitedAttempts
		}
		if attempt >= limit {
			return completion{}, fmt.Errorf("gave up after %d attempts: %w", attempt, failed)
		}
	}
}

// awaitTurn waits out the pauses, and then says whether it is still worth sending.
func (c *Client) awaitTurn(ctx context.Context, e *endpoint, waits ...*pause) error {
	for _, p := range waits {
		if err := p.wait(ctx, e); err != nil {
			return err
		}
	}
	if failed := c.fatal.Load(); failed != nil {
		return failed
	}
	return nil
}

// retryAfter returns the wait that a response asked for, if it did.
func retryAfter(header http.Header) (time.Duration, bool) {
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

// A pause is a time before which nothing may be sent.
type pause struct {
	mu     sync.Mutex
	until  time.Time
	reason *failure
}

// pauses holds the pause of each endpoint, which all its clients share.
var pauses sync.Map

func pauseOf(e *endpoint) *pause {
	p, _ := pauses.LoadOrStore(e.String(), &pause{})
	return p.(*pause)
}

func (p *pause) extend(wait time.Duration, reason *failure) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if until := time.Now().Add(wait); !until.Before(p.until) {
		p.until, p.reason = until, reason
	}
}

// wait returns once p is over, or at once if it would outlast ctx.
func (p *pause) wait(ctx context.Context, e *endpoint) error {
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
			return interrupted(ctx, e, reason)
		}
	}
}

// interrupted returns the error for a context that has ended.
func interrupted(ctx context.Context, e *endpoint, earlier *failure) error {
	if earlier != nil {
		return fmt.Errorf("%w; before that, %w", context.Cause(ctx), earlier)
	}
	return fmt.Errorf("no answer from %s: %w", e, context.Cause(ctx))
}
