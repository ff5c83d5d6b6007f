package assert

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/text/digest"
	"github.com/evals/evals/internal/text/jsonenc"
	"github.com/evals/evals/internal/text/secret"
)

// selfRecording is package judge's matcher, which cannot be imported from here.
type selfRecording interface {
	Matcher
	RecordsItself() tape.Role
}

// imported is a check from another tool's format. It reads no files, may give a
// score, and leaves recording to the judge or embedding that it asks.
type imported interface {
	Matcher
	Imported()
}

// storedResult is a result in a recording. Add to it, but rename and remove nothing.
type storedResult struct {
	Check  string  `json:"check"`
	Pass   bool    `json:"pass"`
	Moot   bool    `json:"moot,omitempty"`
	Found  string  `json:"found,omitempty"`
	Score  float64 `json:"score,omitempty"`
	Metric string  `json:"metric,omitempty"`
	diff   string
}

// match is how every matcher is asked. Two sorts have their verdicts recorded:
// the host's paid ones, and those that look at what a replay cannot rebuild.
func match(ctx context.Context, m Matcher, out Output) (Result, error) {
	trial := tape.TrialOf(ctx)
	call := tape.Call{Role: tape.Checker, By: "check"}
	gaps := trial.Gaps()
	switch {
	case combines(m):
		return m.Match(ctx, out)
	case IsPaid(m) && foreign(m):
		call.By, call.Private = "host", true
		var err error
		if out, err = withDir(ctx, out); err != nil && !errors.Is(err, errors.ErrUnsupported) {
			return Result{}, err
		}
	case tape.Nested(ctx) || !reaches(m, gaps.Start, gaps.Paths):
		return withFiniteScore(matchInDir(ctx, m, out))
	case gaps.Replayed:
		call.Policy = tape.OnlyReplay
	default:
		call.Policy = tape.AlwaysRun
	}
	if trial.Records() {
		var err error
		if call.Inputs, err = inputsOf(ctx, m, out, call.Private); err != nil {
			return Result{}, err
		}
		call.Inputs.List(tape.Repository, gaps.Repo)
	}
	got, err := tape.Do(ctx, call, func(ctx context.Context) (tape.Reply[storedResult], error) {
		result, err := withFiniteScore(m.Match(ctx, out))
		return tape.Reply[storedResult]{Value: storedResult{m.String(), result.Pass, result.Moot, hideDir(result.Found, out.Dir), result.Score, result.Metric, result.Diff}}, err
	})
	return Result{Pass: got.Value.Pass, Moot: got.Value.Moot, Found: got.Value.Found, Score: got.Value.Score, Metric: got.Value.Metric, Diff: got.Value.diff}, err
}

// combines reports whether m only passes the question on, through match.
func combines(m Matcher) bool {
	switch m := m.(type) {
	case negation, Scorer:
		return true
	case *check:
		return len(m.inner) > 0 && m.files == "" && !m.shell
	}
	return false
}

// foreign reports whether m is or holds a matcher made outside this module, as one from [Func] is.
func foreign(m Matcher) bool { return holds(m, func(c *check) bool { return c.opaque }) }

func inputsOf(ctx context.Context, m Matcher, out Output, withFolder bool) (tape.Inputs, error) {
	dir := out.Dir
	out.Dir, out.Duration, out.Usage.Cost = "", 0, 0 // which goes by today's prices
	seen, _ := secret.MaskJSON([]byte(jsonenc.Compact(out)))
	in := tape.Inputs{tape.Matcher: digest.Of(identify(ctx, m)), tape.Output: digest.Of(hideDir(string(seen), dir))}
	if withFolder && dir != "" {
		files, err := tape.FolderInputs(dir)
		if err != nil {
			return nil, err
		}
		in.Merge(files)
	}
	if !foreign(m) {
		return in, nil
	}
	source, err := tape.SourceInputs()
	in.Merge(source)
	return in, err
}

// identify is all of m's description, which String may have cut short.
func identify(ctx context.Context, m Matcher) string {
	switch m := m.(type) {
	case *check:
		parts := []string{m.wanted, string(m.files), m.argument}
		for _, inner := range m.inner {
			parts = append(parts, identify(ctx, inner))
		}
		return strings.Join(parts, "\n")
	case negation:
		return "not " + identify(ctx, m.inner)
	case Scorer:
		return m.String() + "\n" + identify(ctx, m.inner)
	case containsCased, containsFolded:
		return fmt.Sprintf("%v %#v", m, m)
	case *patternMatcher:
		return "matches " + m.source
	case interface{ Fingerprint(context.Context) string }:
		return fmt.Sprint(m) + m.Fingerprint(ctx)
	}
	return m.String()
}

func hideDir(text, dir string) string {
	if dir == "" {
		return text
	}
	return strings.ReplaceAll(text, dir, tape.WorkspaceMark)
}
