package evaltest

import (
	"strings"
	"testing"

	"github.com/evals/evals/internal/calibration"
	"github.com/evals/evals/internal/project"
)

// A Calibration says how far one judge agrees with a file of labels.
//
// Of its Labels, Graded were answered, and each of those is among Agreed,
// FalsePasses, FalseFailures or Undecided. Agreement is Agreed over Graded, with
// the 95% interval Low to High. Kappa is Cohen's, or nil where it is undefined.
// OrderChanged counts the verdicts that differed, of the Reordered that were
// asked for in two orders. Disagreements has each label that the judge did not give.
type Calibration = calibration.Figures

// A Disagreement is a label's File, Line, ID and Criterion, with the Label
// itself and the judge's Verdict and Reason.
type Disagreement = calibration.Disagreement

// Calibrate measures the judge against the labels in file, each a line such as
//
//	{"prompt": "...", "reply": "...", "criterion": "...", "pass": true}
//
// Each output is a subtest, recorded beside the file. A disagreement is a skip,
// and t fails on an error or if agreement is under [WithMinPassRate]. Options
// about agents, trials, tags and the baseline change nothing.
//
// It logs the figures and returns them, once for each [WithVariant] that ran.
//
// The file may also be a JSON list, and keys that start with "_" are ignored.
// The criteria on one output are asked together, so changing one asks about that
// output again.
func Calibrate(t *testing.T, file string, opts ...Option) (all []Calibration) {
	t.Helper()
	labels, err := calibration.Read(file)
	if err != nil {
		t.Fatal(err)
	}
	c := call{load: calibration.Open, dir: file, opts: opts}
	c.file, c.line = callSite()
	c.prepare = func(t *testing.T, p *project.Project, o *options) func() {
		run := labels.Prepare(p, &o.runner)
		return func() {
			figures := run.Figures()
			all = append(all, figures)
			newLogger(t, p, 0, c.file, c.line).log(t, strings.Join(calibration.Describe(figures), "\n"+indent))
			if calibration.Missed(figures) {
				t.Fail()
			}
		}
	}
	c.run(t)
	return all
}
