package report

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"strings"

	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/text/plain"
)

type junitRoot struct {
	XMLName xml.Name `xml:"testsuites"`
	Name    string   `xml:"name,attr"`
	junitCounts
	Suites []junitSuite `xml:"testsuite"`
}

type junitCounts struct {
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	Skipped  int    `xml:"skipped,attr"`
	Time     string `xml:"time,attr"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Timestamp  string          `xml:"timestamp,attr"`
	Properties []junitProperty `xml:"properties>property"`
	Cases      []junitCase     `xml:"testcase"`
	Out        string          `xml:"system-out,omitempty"`
}

type junitProperty struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	File    string        `xml:"file,attr,omitempty"`
	Line    int           `xml:"line,attr,omitempty"`
	Time    string        `xml:"time,attr"`
	Failure *junitMessage `xml:"failure"`
	Error   *junitMessage `xml:"error"`
	Skipped *junitMessage `xml:"skipped"`
}

type junitMessage struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// junit adds a failed case for a stage or suite that fails as a whole, and a skipped
// one for a partial run. A tolerated miss is skipped, so the suite's properties have
// the true rate.
func (r *Report) junit() ([]byte, error) {
	root := junitRoot{Name: plain.Line(r.Identity().String()), junitCounts: junitCounts{Time: junitTime(r.Seconds)}}
	var properties []junitProperty
	for _, f := range r.facts() {
		properties = append(properties, junitProperty{f.Name, plain.Line(f.Value)})
	}
	if r.Partial != "" {
		properties = append(properties, junitProperty{"partial", plain.Line(r.Partial)})
	}
	var suites []junitSuite
	measured := map[string]*result.Suite{}
	for _, s := range r.Suites() {
		measured[s.Name] = s
	}
	for _, g := range r.groups() {
		suite := r.junitSuite(g)
		if s := measured[g.Name]; s != nil { // JUnit can count a tolerated miss only as skipped
			suite.Properties, suite.Out = []junitProperty{{"pass rate", s.Count()}}, strings.Join(s.Lines(), "\n")
		}
		suites = append(suites, suite)
	}
	// Test tabs do not show properties, and would be all green with a shard missing.
	if r.Partial != "" {
		rest := r.junitSuite(&group{Name: "partial run"})
		rest.Cases = []junitCase{{Name: "cases left out", Class: rest.Name, Time: junitTime(0), Skipped: &junitMessage{Message: plain.Line(r.Partial)}}}
		suites = append(suites, rest)
	}
	if len(r.Lost) > 0 {
		lost := r.junitSuite(&group{Name: "baseline"})
		for _, id := range r.Lost {
			lost.Cases = append(lost.Cases, junitCase{Name: plain.Line(id), Class: lost.Name, Time: junitTime(0), Failure: &junitMessage{Message: "it passes in the baseline, and is missing"}})
		}
		suites = append(suites, lost)
	}
	for _, suite := range suites {
		suite.Properties = append(suite.Properties, properties...)
		for _, c := range suite.Cases {
			suite.count(c)
			root.count(c)
		}
		root.Suites = append(root.Suites, suite)
	}
	data, err := xml.MarshalIndent(root, "", "  ")
	return []byte(xml.Header + string(data) + "\n"), err
}

func (r *Report) junitSuite(g *group) junitSuite {
	suite := junitSuite{Name: plain.Line(g.Name), Timestamp: r.Started.UTC().Format("2006-01-02T15:04:05")}
	var took float64
	for _, c := range g.Cases {
		took += c.Seconds
		suite.Cases = append(suite.Cases, r.junitCase(c))
	}
	suite.Time = junitTime(took)
	// A stage or a suite can fail though no case does, and readers look only at cases.
	for _, note := range g.Notes {
		if note.Failed {
			text := plain.Line(strings.Join(note.Lines, "; "))
			whole := junitCase{Name: plain.Line(note.ID()), Class: suite.Name, Time: junitTime(0), Failure: &junitMessage{text, text}}
			if note.Bar != nil {
				whole.File = plain.Line(r.place(note.Bar.File))
				whole.Name += ": the minimum pass rate of " + whole.File
			}
			suite.Cases = append(suite.Cases, whole)
		}
	}
	return suite
}

func (r *Report) junitCase(c *result.Case) junitCase {
	j := junitCase{Name: plain.Line(c.ID), Class: plain.Line(c.Group), File: plain.Line(r.place(c.Place().File)), Line: c.Place().Line, Time: junitTime(c.Seconds)}
	message := &junitMessage{plain.Line(cmp.Or(c.Summary, string(c.Outcome))), c.Describe(r.place)}
	switch {
	case c.Outcome == result.Fail:
		j.Failure = message
	case c.Outcome == result.Error:
		j.Error = message
	case c.Outcome == result.Skip:
		j.Skipped = message
	case r.AdHoc:
		j.Skipped = &junitMessage{Message: "a single task, which nothing graded"}
	}
	return j
}

func (n *junitCounts) count(c junitCase) {
	n.Tests++
	switch {
	case c.Failure != nil:
		n.Failures++
	case c.Error != nil:
		n.Errors++
	case c.Skipped != nil:
		n.Skipped++
	}
}

func junitTime(seconds float64) string { return fmt.Sprintf("%.3f", seconds) }
