package wire

import (
	"github.com/evals/evals/internal/text/lazyregexp"
)

// An End is the sort of reason for which an answer ended.
type End int

// Vendors keep adding reasons to block an answer, so any that is not known is Stopped.
const (
	Stopped End = iota
	Finished
	ToCall
	CutOff
)

var (
	normalEnds = lazyregexp.New(`(?i)^(|null|none|normal|done|success|completed?|finish(ed)?|eo[gst](_?token)?|` +
		`stop(ped)?(_?(sequence|string|token|word))?|end(ed)?(_?of)?(_?(turn|text|sequence))?)$`)
	callEnds   = lazyregexp.New(`(?i)^(tool|function)_?(calls?|use)$`)
	cutOffEnds = lazyregexp.New(`(?i)length|max_?(output_?)?tokens|context`)
	tooLarge   = lazyregexp.New(`(?i)\brequest too large\b`)
)

// EndOf sorts a finish reason, in any API's words. None at all is Finished.
func EndOf(reason string) End {
	switch {
	case normalEnds.MatchString(reason):
		return Finished
	case callEnds.MatchString(reason):
		return ToCall
	case cutOffEnds.MatchString(reason):
		return CutOff
	}
	return Stopped
}

// TooLarge reports whether the body of a 429 says that this one request is over
// the whole allowance, which no wait mends.
func TooLarge(body string) bool { return tooLarge.MatchString(body) }
