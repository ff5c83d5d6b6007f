package httptape

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/text/plain"
)

const (
	missing = "a model request is not in the recording"
	differs = "a model request differs from the recorded one"
	// Recording again cannot help with this one.
	unsteady = differs + " only in a date or a UUID; leave those out with agent.Ignore, or take the time from agent.Now"
)

// Explain implements [tape.Content].
func (c *content) Explain(stored []json.RawMessage) *tape.Stale {
	loose := c.loosened()
	stale := &tape.Stale{Changes: []string{missing}}
	for _, raw := range nearest(stored, c.stored) {
		var old storedRequest
		if json.Unmarshal(raw, &old) != nil {
			continue
		}
		version1 := old.Headers == nil
		diff := udiff.Unified("recorded", "now", readable(c.compared(old, version1)), readable(c.compared(c.storedRequest, version1)))
		switch {
		case diff == "": // another run's answer to a request that this one has repeated
		case readable(loose.compared(old, version1)) == readable(loose.compared(c.storedRequest, version1)):
			return &tape.Stale{Changes: []string{unsteady}, Detail: shortened(diff)}
		case stale.Detail == "" || len(diff) < len(stale.Detail):
			stale = &tape.Stale{Changes: []string{differs}, Detail: diff}
		}
	}
	stale.Detail = shortened(stale.Detail)
	return stale
}

// loosened returns c's rules with dates and UUIDs left out as well.
func (c *content) loosened() rules {
	usual := patterns{UUIDs, Timestamps}
	loose := rules{slices.Concat(c.ignore, usual), slices.Clone(c.skip)}
	for name, value := range headersOf(c.req) {
		if usual.replace(value, "") != value {
			loose.skip = append(loose.skip, name)
		}
	}
	return loose
}

// nearest picks the few requests that are worth a diff: the next that was
// recorded, and of those after it the ones that start and end most like now.
func nearest(stored []json.RawMessage, now []byte) []json.RawMessage {
	const measured, picked = 256, 4
	if len(stored) <= picked {
		return stored
	}
	distances := make([]int, min(len(stored), measured))
	order := make([]int, len(distances))
	for i := 1; i < len(order); i++ {
		order[i], distances[i] = i, distance(stored[i], now)
	}
	slices.SortStableFunc(order, func(a, b int) int { return distances[a] - distances[b] })
	few := make([]json.RawMessage, picked)
	for i := range few {
		few[i] = stored[order[i]]
	}
	return few
}

// distance counts the bytes between what a and b both start and end with.
func distance(a, b []byte) int {
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for len(a) > 0 && len(b) > 0 && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return len(a) + len(b)
}

// readable breaks a request into lines. A prompt is one JSON string, and its
// lines are what a reader wants compared.
func readable(head, body string) string {
	var indented bytes.Buffer
	if json.Indent(&indented, []byte(body), "", "  ") == nil {
		body = strings.ReplaceAll(indented.String(), `\n`, "\\n\n")
	}
	return head + body + "\n"
}

func shortened(diff string) string {
	const limit = 4000
	if len(diff) <= limit {
		return diff
	}
	return plain.Cut(diff, limit) + fmt.Sprintf("\n(and %d more bytes)", len(diff)-limit)
}
