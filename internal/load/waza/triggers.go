package waza

import (
	"slices"

	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/load/source"
)

const triggerFile = "trigger_tests.yaml"

// readTriggers holds the file to the trigger_accuracy of the suite beside it.
func (r *Reader) readTriggers(file *source.File) source.Result {
	beside := r.suiteIn(file, file.Catalog.FolderOf(file.Path))
	if beside == nil {
		return source.Result{}
	}
	settings := &decoder{File: beside}
	threshold := settings.triggerAccuracy()
	file.Likelihood = source.Certain
	result := r.Triggers.Read(file)
	for _, suite := range result.Suites {
		d := &decoder{File: file}
		if weights := d.confidences(); threshold > 0 && len(weights) > 0 && len(weights) == len(suite.Cases) {
			suite.MinPassRate = passRate(weights, threshold)
		}
		source.AddToCases(suite, slices.Concat(settings.problems, d.problems))
	}
	return result
}

// top returns the file's value. Its syntax errors are reported where its cases are read.
func (d *decoder) top() node.Value {
	root, _ := node.ParseYAML(d.Text)
	return node.Value{Node: root}
}

func (d *decoder) triggerAccuracy() float64 {
	for metric := range d.top().Get("metrics").Items() {
		if threshold := metric.Get("threshold"); metric.Get("name").Word() == "trigger_accuracy" && !threshold.IsNull() {
			if share, ok := threshold.Number(); ok && share >= 0 && share <= 1 {
				return share
			}
			d.fail(threshold.Line, "the threshold of trigger_accuracy takes a number from 0 to 1")
		}
	}
	return 0
}

// confidences returns the weight of each prompt.
func (d *decoder) confidences() (weights []float64) {
	top := d.top()
	for _, list := range []string{"shouldtriggerprompts", "shouldnottriggerprompts"} {
		for prompt := range top.Get(list).Items() {
			weight := 1.0
			switch confidence := prompt.Get("confidence"); confidence.Word() {
			case "", "high":
			case "medium":
				weight = 0.5
			default:
				d.warn(confidence.Line, "confidence is high or medium, so this counts as high")
			}
			weights = append(weights, weight)
		}
	}
	return weights
}

// passRate returns the share of prompts that meets a weighted threshold
// whichever of them miss, since a suite's pass rate has no weights.
func passRate(weights []float64, threshold float64) float64 {
	var total float64
	for _, weight := range weights {
		total += weight
	}
	var passed float64
	for i, weight := range slices.Sorted(slices.Values(weights)) {
		if passed += weight; passed/total >= threshold {
			return float64(i+1) / float64(len(weights))
		}
	}
	return 1
}
