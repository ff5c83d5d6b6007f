package tape

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"

	"github.com/evals/evals/internal/sys/testflag"
	"github.com/evals/evals/internal/text/secret"
)

// Tag is the build tag that opens the gate.
const Tag = "evals_live"

// Tagged reports whether the program was built with [Tag].
const Tagged = tagged

// ErrClosed matches every refusal that should skip a case rather than fail it.
var ErrClosed = errors.New("model calls are off")

// ErrShort is the refusal under -short.
var ErrShort = fmt.Errorf("%w under -short", ErrClosed)

var errNoTag = fmt.Errorf("%w without -tags %s", ErrClosed, Tag)

// WithLive decides for everything under ctx, in place of the tag and -short.
// It carries the command's --live flag.
func WithLive(ctx context.Context, live bool) context.Context {
	s := scopeOf(ctx)
	s.live = &live
	return s.in(ctx)
}

// Check returns nil if the gate is open, and otherwise an error that matches
// [ErrClosed]. It counts nothing.
func Check(ctx context.Context) error {
	switch live := scopeOf(ctx).live; {
	case live != nil && *live:
		return nil
	case live != nil:
		return ErrClosed
	case short():
		return ErrShort
	case !tagged:
		return errNoTag
	}
	return nil
}

func short() bool {
	if !flag.Parsed() { // as in TestMain, before m.Run
		return slices.Contains(os.Args, "-test.short=true") || slices.Contains(os.Args, "-test.short")
	}
	return testflag.IsOn("short")
}

// Enter asks to start one paid call, and counts it if it may start. A refusal
// matches [ErrClosed] or [ErrBudget], and decides the trial even if the caller
// swallows it.
func Enter(ctx context.Context) error {
	s := scopeOf(ctx)
	err := Check(ctx)
	if err == nil && s.takePrepaid() {
		return nil
	}
	if err == nil {
		err = s.halted()
	}
	if err == nil {
		err = BudgetOf(ctx).admit()
	}
	if err != nil {
		return Refuse(ctx, err)
	}
	s.meter.add(Usage{Calls: 1})
	return nil
}

// Spend books the tokens of a call that [Enter] let through, against the model
// that answered. Calls is ignored. Where Cost is zero it is worked out from the
// budget's price for that model, else for the one that was asked for, if given.
// Spend returns what it booked, as one call.
func Spend(ctx context.Context, model string, used Usage, asked ...string) Usage {
	s, budget := scopeOf(ctx), BudgetOf(ctx)
	used.Calls = 0
	reported := used
	used, model = budget.priced(used, append([]string{model}, asked...))
	budget.book(model, used)
	if s.meter.add(used); s.outer != nil && used.Tokens() > 0 {
		s.outer.bill.add(map[string]Usage{secret.Mask(model): reported})
	}
	used.Calls = 1
	return used
}
