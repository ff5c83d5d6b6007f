package evaltest

import (
	"cmp"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/evals/evals/internal/engine"
	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/result/stored"
	"github.com/evals/evals/internal/text/plain"
)

// A subtest is the engine's [engine.Host] in go test.
type subtest struct {
	t      *testing.T
	logger *logger
}

func (s subtest) Sub(name string, run func(engine.Host)) {
	s.t.Run(name, func(t *testing.T) { run(subtest{t, s.logger}) })
}

func (s subtest) Stage(note result.StageNote) {
	s.logger.log(s.t, strings.Join(note.Lines, "\n"+indent))
	if note.Failed {
		s.t.Fail()
	}
}

func (s subtest) Case(c *result.Case) {
	t, r := s.t, s.logger
	r.count(c)
	if r.verbose { // go test drops attributes otherwise
		s.attach(c)
	}
	s.saveTranscript(c)
	if (c.Outcome.Bad() || r.verbose) && !r.repeats(c) {
		if message := c.Describe(r.place); message != "" {
			r.log(t, message+r.advice(t, c))
		}
	}
	switch {
	case c.Outcome.Bad():
		t.Fail()
	case c.Outcome == result.Skip:
		t.SkipNow()
	}
}

func (s subtest) attach(c *result.Case) {
	tokens := c.Spent.Plus(c.JudgeSpent).Tokens()
	model := c.Model()
	if trial := c.TrialToShow(); trial != nil && model == result.Unspecified {
		model = cmp.Or(trial.JudgeModel, model)
	}
	s.t.Attr("file", plain.Line(s.logger.place(c.File)))
	s.t.Attr("model", plain.Line(model))
	s.t.Attr("tokens", strconv.Itoa(tokens))
	s.t.Attr("outcome", string(c.Outcome))
}

// saveTranscript writes the case where go test -artifacts keeps it.
func (s subtest) saveTranscript(c *result.Case) {
	if !s.logger.artifacts || len(c.Trials) == 0 {
		return
	}
	// The flag and the method came together in Go 1.26, and this module builds with 1.25.
	if t, ok := any(s.t).(interface{ ArtifactDir() string }); ok {
		if err := stored.Write(filepath.Join(t.ArtifactDir(), "transcript.json"), artifact{result.Version, c}); err != nil {
			s.t.Errorf("saving the transcript: %v", err)
		}
	}
}

type artifact struct {
	Version int `json:"version"`
	*result.Case
}
