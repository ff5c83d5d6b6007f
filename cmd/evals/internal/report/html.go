package report

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"slices"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/evals/evals/cmd/evals/internal/trend"
	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/result/runs"
	"github.com/evals/evals/internal/text/plain"
)

var (
	//go:embed page/*.html
	templates embed.FS
	//go:embed page/page.css
	style string
	//go:embed page/page.js
	script string
)

// A page is what the templates show. All of it is rendered here, so that it
// reads without JavaScript; the script only filters and moves the focus.
type page struct {
	*Report
	Subject, Verdict, Shortfalls string
	Outcome                      result.Outcome
	Facts                        []fact
	Totals                       result.Totals
	Figures                      runs.Figures
	Triggers                     result.TriggerStats
	Columns                      []result.Stage
	Groups                       []*group
	Charts, ScoreCharts          []*chart
	Measured                     []*result.Suite
	Matrices                     []matrix
	Variants                     []variant
	FailedStages                 []result.StageNote
	Listed                       []*result.Case // those that need attention first
	// Blamed are the cases that fail the run, alone or by their number. The page opens on them.
	Blamed map[*result.Case]bool

	Policy string
	Style  template.CSS
	Script template.JS
}

func (r *Report) html() ([]byte, error) {
	style, script := style+marksStyle, script+marksScript
	p := page{
		Report: r, Facts: r.facts(), Totals: result.Total(r.Cases), Figures: runs.Count(r.Cases...),
		Triggers: result.CountTriggers(r.Cases),
		Columns:  r.stages(), Groups: failingFirst(r.groups()), Charts: r.charts, ScoreCharts: r.scoreCharts, Measured: r.Suites(), Matrices: r.matrices(),
		Listed: r.byUrgency(), Blamed: r.blamed(), Variants: r.variants, Subject: r.subject(), Shortfalls: Shortfalls(plain.Line, r.Run),
		FailedStages: slices.DeleteFunc(slices.Clone(r.Stages), func(n result.StageNote) bool { return !n.Failed }),
		// Should escaping ever fail, the browser still runs and loads nothing else.
		Policy: fmt.Sprintf("default-src 'none'; img-src data:; style-src '%s'; script-src '%s'; base-uri 'none'; form-action 'none'", hash(style), hash(script)),
		Style:  template.CSS(style), Script: template.JS(script),
	}
	p.Verdict, p.Outcome = r.verdict()
	t, err := template.New("page.html").Funcs(r.templateFuncs()).ParseFS(templates, "page/*.html")
	if err != nil {
		return nil, err
	}
	var b bytes.Buffer
	if err := t.Execute(&b, p); err != nil {
		return nil, err
	}
	// The page may be printed to a CI log. Our own markup has none of these.
	return []byte(strings.NewReplacer("##[", "##&#91;", "##vso[", "##vso&#91;", "##teamcity[", "##teamcity&#91;").Replace(b.String())), nil
}

func (r *Report) templateFuncs() template.FuncMap {
	anchors := map[string]int{}
	for i, c := range r.Cases {
		anchors[c.ID] = i + 1
	}
	printer := message.NewPrinter(language.English)
	return template.FuncMap{
		"line":      plain.Line,
		"text":      textBlock,
		"folded":    foldedBlock,
		"diff":      diffLines,
		"count":     plain.Count,
		"number":    func(n int) string { return printer.Sprint(n) },
		"percent":   result.Ratio.Percent,
		"seconds":   seconds,
		"title":     title,
		"commit":    trend.ShortCommit,
		"at":        r.at,
		"anchor":    func(id string) int { return anchors[id] },
		"cell":      (*group).cell,
		"column":    column,
		"bar":       bar,
		"agentName": agentName,
		"wanted":    wanted,
		"loaded":    loaded,
		"trials":    trialsOf,
		"marks":     marksOf,
		"embed":     new(embedder).embed,
		"prefix":    func(id string) string { return id[:strings.LastIndex(id, "/")+1] },
		"leaf":      func(id string) string { return id[strings.LastIndex(id, "/")+1:] },
	}
}

func hash(source string) string {
	sum := sha256.Sum256([]byte(source))
	return "sha256-" + base64.StdEncoding.EncodeToString(sum[:])
}

// byUrgency returns the cases that fail the run, then those that are excused, and then the rest.
func (r *Report) byUrgency() []*result.Case {
	blamed := r.blamed()
	urgency := func(c *result.Case) int {
		return slices.Index([]bool{c.Outcome.Bad(), blamed[c], c.Failing(), true}, true)
	}
	return slices.SortedStableFunc(slices.Values(r.Cases), func(a, b *result.Case) int { return urgency(a) - urgency(b) })
}

func (r *Report) blamed() map[*result.Case]bool {
	blamed := map[*result.Case]bool{}
	for _, g := range r.groups() {
		for _, c := range g.Cases {
			if c.Outcome.Bad() || c.Failing() && slices.ContainsFunc(g.Notes, func(n result.StageNote) bool { return fails(n, c) }) {
				blamed[c] = true
			}
		}
	}
	return blamed
}

// fails reports whether n fails the stage or the suite that c is in.
func fails(n result.StageNote, c *result.Case) bool {
	if n.Bar != nil {
		return n.Failed && n.Bar.File == c.File
	}
	return n.Failed && n.Stage == c.Stage
}

// A text longer than this shows its beginning, and the rest on request.
const foldLines, foldBytes = 14, 1200

// foldedBlock is [textBlock] for text of any length, inside an element that may hold blocks.
func foldedBlock(s string) template.HTML {
	lines := strings.SplitAfterN(plain.Cut(s, foldBytes), "\n", foldLines+1)
	head := strings.Join(lines[:min(len(lines), foldLines)], "")
	rest := s[len(head):]
	if len(rest) < foldBytes/4 && strings.Count(rest, "\n") < foldLines/4 {
		return textBlock(s)
	}
	return textBlock(head) + `<details class="rest"><summary></summary>` + textBlock(rest) + `</details>`
}

// textBlock keeps line ends and tabs, and makes other control characters visible.
// Line ends become entities, so that no line of the file starts with an agent's words.
func textBlock(s string) template.HTML {
	lines := strings.Split(strings.ReplaceAll(s, "\r\n", "\n"), "\n")
	for i, line := range lines {
		fields := strings.Split(line, "\t")
		for j, field := range fields {
			fields[j] = template.HTMLEscapeString(plain.Line(field))
		}
		lines[i] = strings.Join(fields, "\t")
	}
	return template.HTML(strings.Join(lines, "&#10;"))
}

type diffLine struct{ Class, Text string }

func diffLines(diff string) []diffLine {
	var lines []diffLine
	inHunk := false
	for text := range strings.Lines(diff) {
		line := diffLine{Text: strings.TrimRight(text, "\r\n")}
		switch {
		case strings.HasPrefix(text, "@@"):
			line.Class, inHunk = "hunk", true
		case !inHunk:
			line.Class = "hunk"
		case text[0] == '+':
			line.Class = "add"
		case text[0] == '-':
			line.Class = "del"
		}
		lines = append(lines, line)
	}
	return lines
}

// A segment is one outcome's part of a bar, in percent.
type segment struct {
	Outcome  result.Outcome
	X, Width float64
}

func bar(f runs.Figures) []segment {
	var segments []segment
	x, all := 0.0, float64(f.PassRate().Whole+f.Skipped)
	counts := []int{f.Passed, f.Failed, f.Errors, f.Skipped}
	for i, outcome := range []result.Outcome{result.Pass, result.Fail, result.Error, result.Skip} {
		if counts[i] > 0 {
			width := float64(int(1000*float64(counts[i])/all+0.5)) / 10
			segments, x = append(segments, segment{outcome, x, width}), x+width
		}
	}
	return segments
}

// A shownTrial is a trial under its heading. The one that explains the outcome starts open.
type shownTrial struct {
	result.Trial
	Label string
	Open  bool
}

func trialsOf(c *result.Case) []shownTrial {
	var shown []shownTrial
	add := func(label string, trials []result.Trial) {
		for i := range trials {
			shown = append(shown, shownTrial{trials[i], fmt.Sprintf(label, i+1), &trials[i] == c.TrialToShow()})
		}
	}
	add("Trial %d", c.Trials)
	add("Trial %d with no other skill", c.SkillAlone)
	add("Trial %d without the skill", c.NoSkill)
	return shown
}
