package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/evals/evals/cmd/evals/internal/trend"
	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/result/runs"
)

// The edges of the plot, in the units of the SVG's view box.
const plotLeft, plotRight, plotTop, plotBottom = 44, 540, 12, 212

const chartedRuns = 40

// A chart plots the runs of one folder and test from left to right.
type chart struct {
	Name    string
	StandIn bool
	Points  []trend.Point
	Lines   []chartLine
	Levels  []chartLabel // up the side
	Dates   []chartLabel // along the bottom
	floor   int          // the percentage at the bottom edge
}

type chartLine struct {
	Name, Class, Path string
	Marks             []chartMark
}

type chartMark struct {
	X, Y    int
	Partial bool
	Title   string
}

type chartLabel struct {
	At   int
	Text string
}

// newChart plots only runs of the latest one's kind: a model's, or a stand-in's.
func newChart(history []runs.Entry) *chart {
	if len(history) == 0 {
		return nil
	}
	latest := history[len(history)-1]
	c := &chart{Name: latest.String(), StandIn: latest.Total().StandIn, floor: 80}
	for _, entry := range history {
		if total := entry.Total(); total.StandIn == c.StandIn && total.PassRate().Whole > 0 {
			c.Points = append(c.Points, trend.NewPoint(entry, total))
		}
	}
	if len(c.Points) == 0 {
		return nil
	}
	c.Points = c.Points[max(0, len(c.Points)-chartedRuns):]
	c.addAxes()
	c.addLine("trigger accuracy", "accuracy", runs.Figures.Accuracy)
	c.addLine("pass rate", "rate", runs.Figures.PassRate)
	return c
}

func (c *chart) addAxes() {
	under := func(p trend.Point) bool {
		return p.PassRate().Under(float64(c.floor)/100) || p.Accuracy().Under(float64(c.floor)/100)
	}
	for c.floor > 0 && slices.ContainsFunc(c.Points, under) {
		c.floor -= 20
	}
	const steps = 4
	for step := range steps + 1 {
		percent := c.floor + step*(100-c.floor)/steps
		c.Levels = append(c.Levels, chartLabel{c.y(float64(percent) / 100), fmt.Sprintf("%d%%", percent)})
	}
	last, layout := len(c.Points)-1, "Jan 2"
	if c.Points[last].Date.Sub(c.Points[0].Date).Hours() < 24 {
		layout = "15:04"
	}
	for i := last; i >= 0; i -= last/5 + 1 {
		c.Dates = append(c.Dates, chartLabel{c.x(i), c.Points[i].Date.UTC().Format(layout)})
	}
}

// addLine marks every run, and joins those that can be compared.
func (c *chart) addLine(name, class string, ratio func(runs.Figures) result.Ratio) {
	line := chartLine{Name: name, Class: class}
	var path []string
	for i, p := range c.Points {
		value := ratio(p.Figures)
		if value.Whole == 0 {
			continue
		}
		title := fmt.Sprintf("%s %v, %s %s", name, value, p.Date.UTC().Format("2006-01-02 15:04"), trend.ShortCommit(p.Commit, p.Dirty))
		mark := chartMark{c.x(i), c.y(value.Share()), p.Partial != "", strings.TrimSpace(title)}
		if mark.Partial {
			mark.Title += ", partial: " + p.Partial
		} else {
			path = append(path, fmt.Sprintf("%d,%d", mark.X, mark.Y))
		}
		line.Marks = append(line.Marks, mark)
	}
	if line.Path = strings.Join(path, " "); len(line.Marks) > 0 {
		c.Lines = append(c.Lines, line)
	}
}

func (c *chart) x(i int) int {
	const left = plotLeft + 12
	if len(c.Points) == 1 {
		return (left + plotRight) / 2
	}
	return left + i*(plotRight-left)/(len(c.Points)-1)
}

func (c *chart) y(share float64) int {
	return plotBottom - int((100*share-float64(c.floor))/float64(100-c.floor)*(plotBottom-plotTop)+0.5)
}
