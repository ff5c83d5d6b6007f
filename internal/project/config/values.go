package config

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/evals/evals/internal/model/chat"
	"github.com/evals/evals/internal/text/number"
	"github.com/evals/evals/internal/text/suggest"
)

// version is the newest layout of the file that this package reads.
const version = 1

// judges are the built-in judges.
var judges = []string{"openai", "claude", "codex", "gemini"}

// A rule reads a setting's text into a value of its field's type.
type rule func(text string) (any, error)

// rules holds the settings that take less than any text, boolean or count.
var rules = map[string]rule{
	"version":                          parseVersion,
	"judge":                            parseJudge,
	"effort":                           parseEffort,
	"variant.judge":                    parseJudge,
	"variant.effort":                   parseEffort,
	"cachedInput":                      parseOptionalPrice,
	"cacheWrite":                       parseOptionalPrice,
	"ignore":                           parseGlob,
	"passEnv":                          parseVariableName,
	"definition.passEnv":               parseVariableName,
	"definition.use":                   parseUse,
	"timeout":                          parseDuration,
	"passRate":                         parseRate,
	"triggerAccuracy":                  parseRate,
	"triggerPassRate":                  parseRate,
	"budget.dollars":                   parseLimit,
	"input":                            parsePrice,
	"output":                           parsePrice,
	"concurrency":                      countUpTo(1024),
	"trials":                           countUpTo(1000),
	"analyser.concurrency":             countUpTo(32),
	"analyser.maxCallsPerInvocation":   countUpTo(1000),
	"update.preserveUserAuthoredCases": alwaysOn("cases that people wrote are never rewritten"),
	"update.writeMetaMarker":           alwaysOn("the marker is what tells generated cases from yours"),
}

var rulesByKind = map[reflect.Kind]rule{
	reflect.String: func(text string) (any, error) { return text, nil },
	reflect.Bool:   func(text string) (any, error) { return parseBool(text) },
	reflect.Int:    countUpTo(math.MaxInt),
}

// set gives field the value that text spells, by the named rule.
func set(field reflect.Value, name, text string) error {
	parse, ok := rules[name]
	if !ok {
		parse = rulesByKind[field.Kind()]
	}
	value, err := parse(strings.TrimSpace(text))
	if err == nil {
		field.Set(reflect.ValueOf(value))
	}
	return err
}

// ParseTrials reads a number of trials, as the setting does.
func ParseTrials(text string) (n int, err error) {
	err = set(reflect.ValueOf(&n).Elem(), "trials", text)
	return n, err
}

func parseBool(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "1", "true", "t", "yes", "y", "on":
		return true, nil
	case "0", "false", "f", "no", "n", "off":
		return false, nil
	}
	return false, errors.New("want true or false")
}

func alwaysOn(why string) rule {
	return func(text string) (any, error) {
		if on, _ := parseBool(text); !on {
			return nil, fmt.Errorf("it cannot be turned off, because %s; remove the line", why)
		}
		return true, nil
	}
}

func countUpTo(most int) rule {
	return func(text string) (any, error) {
		n, err := strconv.Atoi(strings.ReplaceAll(text, "_", ""))
		switch {
		case err == nil && n >= 1 && n <= most:
			return n, nil
		case most == math.MaxInt:
			return nil, errors.New("want a whole number above 0")
		}
		return nil, fmt.Errorf("want a whole number from 1 to %d", most)
	}
}

func parseVersion(text string) (any, error) {
	n, err := strconv.Atoi(strings.TrimSuffix(text, ".0"))
	switch {
	case err != nil || n < 1:
		return nil, fmt.Errorf("want %d", version)
	case n > version:
		return nil, fmt.Errorf("this release reads version %d; upgrade the module and the evals command", version)
	}
	return n, nil
}

func parseJudge(text string) (any, error) {
	if name := strings.ToLower(text); slices.Contains(judges, name) {
		return name, nil
	}
	return nil, fmt.Errorf("no built-in judge has that name%s", suggest.Hint(text, judges))
}

// parseUse takes the built-in agents that have options, which are those that can judge.
func parseUse(text string) (any, error) {
	if name := strings.ToLower(text); slices.Contains(judges, name) {
		return name, nil
	}
	return nil, fmt.Errorf("want one of %s", strings.Join(judges, ", "))
}

func parseEffort(text string) (any, error) {
	if level := chat.Effort(text); level != "" {
		return level, nil
	}
	return nil, fmt.Errorf("want one of %s", strings.Join(chat.Efforts(), ", "))
}

func parseGlob(text string) (any, error) {
	switch {
	case text == "" || !doublestar.ValidatePattern(text):
		return nil, errors.New(`want a glob such as "drafts/**", with every bracket closed`)
	case strings.HasPrefix(text, "!"):
		return nil, errors.New(`a glob cannot be negated with "!"; list only what to leave out`)
	}
	// "./drafts/" and "/drafts" are how the same folder is written in other tools.
	return strings.Trim(strings.TrimPrefix(text, "./"), "/"), nil
}

func parseVariableName(text string) (any, error) {
	if text == "" || strings.ContainsAny(text, "=$, \t") {
		return nil, errors.New("want the name of one environment variable, without its value")
	}
	return text, nil
}

func parseDuration(text string) (any, error) {
	text = strings.ToLower(strings.ReplaceAll(text, " ", ""))
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	if d, err := time.ParseDuration(text); err == nil && d > 0 {
		return d, nil
	}
	return nil, errors.New("want a time above 0, such as 90s or 5m")
}

func parseRate(text string) (any, error) {
	if rate, ok := number.Share(text); ok {
		return rate, nil
	}
	return nil, errors.New("want a rate above 0 and up to 1, such as 0.9 or 90%")
}

func dollars(text string) (float64, bool) {
	n, err := strconv.ParseFloat(strings.TrimPrefix(text, "$"), 64)
	return n, err == nil && n >= 0 && !math.IsInf(n, 0)
}

func parsePrice(text string) (any, error) {
	if n, ok := dollars(text); ok {
		return n, nil
	}
	return nil, errors.New("want dollars for a million tokens, such as 2.50")
}

// parseOptionalPrice is for a price where 0 is not the same as none.
func parseOptionalPrice(text string) (any, error) {
	_, err := parsePrice(text)
	n, _ := dollars(text)
	return &n, err
}

func parseLimit(text string) (any, error) {
	if n, ok := dollars(text); ok && n > 0 {
		return n, nil
	}
	return nil, errors.New("want dollars above 0, such as 2.50")
}
