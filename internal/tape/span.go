package tape

import (
	"cmp"
	"slices"
	"time"
)

// A Span is when a request was with its endpoint, as the recording has it.
type Span struct {
	start, end time.Time
	key        string
}

func (e *entry) span() Span {
	if e.Millis <= 1 { // too short to tell what it overlapped
		return Span{}
	}
	return Span{e.Date, e.Date.Add(e.took()), e.id}
}

// inOrder returns exchanges as they came, but those that overlapped in the order
// that they ended then. A replay answers them at once, so it would be a race.
func inOrder(exchanges []Exchange) []Exchange {
	if len(exchanges) < 2 {
		return exchanges
	}
	type placed struct {
		Exchange
		came int
		// group is when the first of those that it overlapped came.
		group *int
	}
	all := make([]*placed, len(exchanges))
	for i, x := range exchanges {
		all[i] = &placed{Exchange: x, came: i}
	}
	slices.SortFunc(all, func(a, b *placed) int { return a.Span.start.Compare(b.Span.start) })
	var group *int
	var busyUntil time.Time
	for _, p := range all {
		if !p.Span.start.Before(busyUntil) {
			first := p.came
			group = &first
		}
		if p.Span.end.After(busyUntil) {
			busyUntil = p.Span.end
		}
		*group, p.group = min(*group, p.came), group
	}
	slices.SortFunc(all, func(a, b *placed) int {
		return cmp.Or(cmp.Compare(*a.group, *b.group), a.Span.end.Compare(b.Span.end), cmp.Compare(a.Span.key, b.Span.key), cmp.Compare(a.came, b.came))
	})
	ordered := make([]Exchange, len(all))
	for i, p := range all {
		ordered[i] = p.Exchange
	}
	return ordered
}
