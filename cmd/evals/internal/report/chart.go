package report

import (
	"fmt"
	"math"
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
	// Metric is set on a chart of one metric's means, in place of the rates.
	Metric string
	// low and high are the values at the bottom and top edges.
	low, high float64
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
	c := &chart{Name: latest.String(), StandIn: latest.Total().StandIn}
	for _, entry := range history {
		if total := entry.Total(); total.StandIn == c.StandIn && total.PassRate().Whole > 0 {
			c.Points = append(c.Points, trend.NewPoint(entry, runs.Group{Figures: total}))
		}
	}
	if len(c.Points) == 0 {
		return nil
	}
	c.Points = c.Points[max(0, len(c.Points)-chartedRuns):]
	floor := 80
	under := func(p trend.Point) bool {
		return p.PassRate().Under(float64(floor)/100) || p.Accuracy().Under(float64(floor)/100)
	}
	for floor > 0 && slices.ContainsFunc(c.Points, under) {
		floor -= 20
	}
	c.addAxes(float64(floor), 100, func(percent float64) string { return fmt.Sprintf("%.0f%%", percent) })
	c.addLine("trigger accuracy", "accuracy", percentOf(runs.Figures.Accuracy))
	c.addLine("pass rate", "rate", percentOf(runs.Figures.PassRate))
	return c
}

// A reading gives a point's value and its text, which is empty if it has none.
type reading func(trend.Point) (value float64, text string)

func percentOf(ratio func(runs.Figures) result.Ratio) reading {
	return func(p trend.Point) (float64, string) {
		if value := ratio(p.Figures); value.Whole > 0 {
			return 100 * value.Share(), value.String()
		}
		return 0, ""
	}
}

// newScoreCharts gives each metric of each suite a chart, since their scales differ.
// It leaves out those that the latest run lacks, and those with no earlier run.
func newScoreCharts(history []runs.Entry, several bool) (charts []*chart) {
	for _, s := range trend.Of(history, func(string) float64 { return 0 }) {
		latest, name := s.Points[len(s.Points)-1], s.Name
		if latest.Run != history[len(history)-1].ID {
			continue
		}
		if several {
			name = brief(s.Identity) + name
		}
		for _, metric := range latest.Scores.Metrics() {
			points := slices.DeleteFunc(slices.Clone(s.Points), func(p trend.Point) bool { return p.Scores[metric].Count == 0 })
			if len(points) > 1 {
				c := &chart{Name: name, Metric: metric, StandIn: s.StandIn, Points: points[max(0, len(points)-chartedRuns):]}
				c.plotMeans()
				charts = append(charts, c)
			}
		}
	}
	return charts
}

func (c *chart) plotMeans() {
	low, high := 0.0, 1.0
	for _, p := range c.Points {
		low, high = min(low, math.Floor(p.Scores[c.Metric].Value)), max(high, math.Ceil(p.Scores[c.Metric].Value))
	}
	c.addAxes(low, high, result.FormatScore)
	c.addLine(c.Metric, "rate", func(p trend.Point) (float64, string) { return p.Scores[c.Metric].Value, p.Scores[c.Metric].String() })
}

func (c *chart) addAxes(low, high float64, label func(float64) string) {
	c.low, c.high = low, high
	const steps = 4
	for step := range steps + 1 {
		value := low + float64(step)*(high-low)/steps
		c.Levels = append(c.Levels, chartLabel{c.y(value), label(value)})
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
func (c *chart) addLine(name, class string, read reading) {
	line := chartLine{Name: name, Class: class}
	var path []string
	for i, p := range c.Points {
		value, text := read(p)
		if text == "" {
			continue
		}
		title := fmt.Sprintf("%s %v, %s %s", name, text, p.Date.UTC().Format("2006-01-02 15:04"), trend.ShortCommit(p.Commit, p.Dirty))
		mark := chartMark{c.x(i), c.y(value), p.Partial != "", strings.TrimSpace(title)}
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

func (c *chart) y(value float64) int {
	return plotBottom - int((value-c.low)/(c.high-c.low)*(plotBottom-plotTop)+0.5)
}
