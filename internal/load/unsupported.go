package load

import (
	"path"
	"regexp"

	"github.com/evals/evals/internal/load/layout"
	"github.com/evals/evals/internal/load/source"
	"github.com/evals/evals/internal/load/spec"
)

// unsupported warns of cases in a format that no reader knows, such as CSV.
type unsupported struct{}

func (unsupported) Recognize(at source.Location) source.Likelihood {
	if at.InEvals && layout.FormatOf(at.Name) == layout.Unsupported {
		return source.Possible
	}
	return source.Unrecognized
}

var (
	promptWord  = regexp.MustCompile(`(?i)\b(prompt|query|question|task|input|should_trigger)\b`)
	gradingWord = regexp.MustCompile(`(?i)\b(expect|assert|should_|rubric|ground_truth)`)
)

func (unsupported) Read(s *source.File) (r source.Result) {
	if start := s.Text[:min(len(s.Text), 4096)]; promptWord.MatchString(start) && gradingWord.MatchString(start) {
		r.Problems = []spec.Problem{s.Warnf(1, "no cases were read from this file, since %s is not a format for evals; save it as JSON, JSONL or YAML", path.Ext(s.Path))}
	}
	return r
}
