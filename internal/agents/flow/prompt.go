package flow

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/evals/evals/internal/text/lazyregexp"
	"github.com/evals/evals/internal/text/plain"
)

// How many bytes of earlier work a prompt carries.
const (
	resultsLimit = 30_000
	rescueLimit  = 4_000
)

// prompt returns what a step is asked. Only the flow's first step gets the task.
func (r *run) prompt(st *step, earlier [][]outcome) string {
	parts := []string{st.instruction}
	if st == r.flow.steps[0] {
		parts = append(parts, tagged("run_task", r.task.Prompt))
	}
	parts = append(parts, tagged("previous_step_results", results(earlier)))
	if len(st.delegates) > 0 {
		var names []string
		for _, to := range st.delegates {
			names = append(names, to.text)
		}
		parts = append(parts, fmt.Sprintf(`You may hand work to any of: %s. For each one that you need, write one line as "name: instruction".`,
			strings.Join(names, ", ")))
	}
	if prompt := paragraphs(parts...); prompt != "" {
		return prompt
	}
	return "Do your part, as your instructions describe it."
}

// tagged wraps text, in which a closing tag of the same name stays text.
func tagged(name, text string) string {
	if strings.TrimSpace(text) == "" {
		return ""
	}
	return "<" + name + ">\n" + strings.ReplaceAll(text, "</"+name, "&lt;/"+name) + "\n</" + name + ">"
}

// results returns the earlier groups' replies. Past the limit, the oldest go first.
func results(groups [][]outcome) string {
	var kept []string
	room := resultsLimit
	for _, group := range slices.Backward(groups) {
		text := groupResult(group)
		if len(text) > room && room < resultsLimit {
			kept = append(kept, "[Earlier results are left out for length.]")
			break
		}
		kept, room = append(kept, shortened(text, room)), max(0, room-len(text))
	}
	slices.Reverse(kept)
	return paragraphs(kept...)
}

func groupResult(group []outcome) string {
	var parts []string
	for _, o := range group {
		if len(group) > 1 {
			parts = append(parts, "## "+o.agent)
		}
		if o.failure != nil {
			parts = append(parts, "[The optional step by "+o.agent+" failed.]")
		}
		parts = append(parts, o.text())
	}
	return paragraphs(parts...)
}

func shortened(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return plain.Cut(text, limit) + "\n[The rest is left out for length.]"
}

// rescueNote tells an on-fail agent what went wrong. It names no line, so that
// moving a step does not change the prompt.
func rescueNote(o *outcome) string {
	why := "It ran out of time."
	if failed := (*verifyError)(nil); errors.As(o.failure, &failed) {
		why = fmt.Sprintf("The check was: %s\nIt found: %s", failed.Verify, failed.Found)
	}
	return tagged("rescue", shortened(paragraphs(o.agent+" failed at this step, and you are taking it over. "+why, o.text()), rescueLimit))
}

// pick matches "name: instruction", behind a bullet or in brackets or emphasis.
var pick = lazyregexp.New("^\\s*(?:[-*+•]\\s+|\\d+[.)]\\s+)?[\\[*`]*([\\w-]+)[\\]*`]*\\s*:(?:\\*\\*)?(.*)")

// delegated returns the steps that a group's replies hand on: the first line for each name.
func delegated(group []outcome) (steps []*step) {
	for _, o := range group {
		if o.failure != nil || len(o.step.delegates) == 0 {
			continue
		}
		open := slices.Clone(o.step.delegates)
		for line := range strings.Lines(o.text()) {
			m := pick.FindStringSubmatch(line)
			if m == nil || strings.TrimSpace(m[2]) == "" {
				continue
			}
			named := func(to word) bool { return strings.EqualFold(to.text, m[1]) }
			if i := slices.IndexFunc(open, named); i >= 0 {
				steps = append(steps, &step{agent: open[i], instruction: strings.TrimSpace(m[2])})
				open = slices.DeleteFunc(open, named)
			}
		}
	}
	return steps
}
