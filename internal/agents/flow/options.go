package flow

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/evals/evals/internal/text/lazyregexp"
	"github.com/evals/evals/internal/text/suggest"
)

const (
	maxRetries   = 5
	maxDelegates = 5
)

var (
	optionLine = lazyregexp.New(`^([-*+]\s+)?([A-Za-z][A-Za-z_-]*)\s*:(.*)$`)

	// Losing one of these would change a verdict unseen, so they are read in any
	// spelling. The rest are common words, and are options only as written here.
	guardedOptions = []string{"verify", "retry", "on-fail", "delegate", "timeout"}
	plainOptions   = []string{"model", "effort", "preview"}
	gateOptions    = []string{"approve", "ask"}
	otherOptions   = []string{"when", "case", "else", "loop", "until", "each", "max", "parallel", "output", "schema", "wait", "max_turns", "limits"}
)

// option reports whether the line is an option of the latest step, or was meant as one.
func (s *scanner) option(text string, indented bool, line int) bool {
	m := optionLine.FindStringSubmatch(text)
	if m == nil {
		return false
	}
	bulleted, key, value := m[1] != "", m[2], word{unquote(m[3]), line}
	nearest, distance := suggest.Nearest(key, guardedOptions)
	switch {
	case !indented && slices.Contains(guardedOptions, key):
		s.errorf(line, "indent %s: to make it an option of the step above", key)
	case !indented:
		return false
	case distance == 0 && nearest == "verify" && (bulleted || key != nearest) && !verifyPrefix.MatchString(value.text):
		s.errorf(line, `this may be a note or a command; write "verify: run:" or "verify: judge:", or reword it`)
	case distance == 0:
		s.set(nearest, value)
	case distance <= len(nearest)/3 && !strings.EqualFold(key, "delete"), key == "retries":
		s.errorf(line, "unknown option %q; did you mean %q?", key, nearest)
	case bulleted:
		return false
	case slices.Contains(plainOptions, key):
		s.set(key, value)
	case slices.Contains(gateOptions, key):
		if !strings.EqualFold(value.text, "false") {
			s.refuse(line, "a human gate")
		}
	case slices.Contains(otherOptions, key):
		s.refuse(line, "the option "+key+":")
	default:
		return false
	}
	return true
}

func (s *scanner) set(key string, value word) {
	st := s.step
	if earlier := st.set[key]; earlier > 0 {
		s.warnf(value.line, "this %s replaces the one on line %d; a step has only one", key, earlier)
	}
	st.set[key], s.inOption = value.line, key
	if value.text == "" && key != "preview" {
		s.errorf(value.line, "%s has no value; write it on the same line", key)
		s.inOption = ""
		return
	}
	switch key {
	case "model":
		st.model = value.text
	case "effort":
		st.effort = s.document.effort(value)
	case "verify":
		st.verify = s.parseVerify(value, st.agent.text)
	case "retry":
		st.retries = s.parseRetries(value)
	case "on-fail":
		name, _ := unlink(value.text)
		st.onFail = word{name, value.line}
	case "delegate":
		st.delegates = s.parseDelegates(value)
	case "timeout":
		st.timeout = s.parseTimeout(value)
	}
}

// unquote removes one pair of quotes that wraps the whole of text.
func unquote(text string) string {
	text = strings.TrimSpace(text)
	for _, quote := range []string{`"`, `'`} {
		if inner, ok := strings.CutPrefix(text, quote); ok && inner != "" && strings.Index(inner, quote) == len(inner)-1 {
			return inner[:len(inner)-1]
		}
	}
	return text
}

func (d *document) parseRetries(value word) int {
	n, err := strconv.Atoi(value.text)
	if err != nil || n < 0 || n > maxRetries {
		d.errorf(value.line, "retry is %q: want a whole number from 0 to %d", value.text, maxRetries)
		return 0
	}
	return n
}

func (d *document) parseDelegates(value word) []word {
	var names []word
	for _, item := range listItem.FindAllString(value.text, -1) {
		if name, _ := unlink(item); name != "" {
			names = append(names, word{unquote(name), value.line})
		}
	}
	if len(names) == 0 || len(names) > maxDelegates {
		d.errorf(value.line, "delegate names %d agents: want 1 to %d", len(names), maxDelegates)
	}
	return names
}

func (d *document) parseTimeout(value word) time.Duration {
	text := strings.ToLower(strings.ReplaceAll(value.text, " ", ""))
	if days, err := strconv.ParseFloat(strings.TrimSuffix(text, "d"), 64); err == nil && strings.HasSuffix(text, "d") {
		text = strconv.FormatFloat(days*24, 'f', -1, 64) + "h"
	} else if err == nil {
		text += "s"
	}
	limit, err := time.ParseDuration(text)
	if err != nil || limit <= 0 {
		d.errorf(value.line, "timeout is %q: want seconds, or a number with s, m, h or d", value.text)
		return 0
	}
	return limit
}
