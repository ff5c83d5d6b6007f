package assert

import "context"

// match is how a matcher asks one that it holds.
func match(ctx context.Context, m Matcher, out Output) (Result, error) {
	return m.Match(ctx, out)
}
