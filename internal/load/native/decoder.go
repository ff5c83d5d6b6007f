// Package native decodes what our own two formats, markdown and *.eval.yaml,
// have in common: values, settings and checks.
package native

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"gopkg.in/yaml.v3"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/agents/mock"
	"github.com/evals/evals/internal/load/needle"
	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/load/source"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/text/number"
	"github.com/evals/evals/internal/text/order"
	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/text/suggest"
)

// A Decoder reads the values of our own two formats, markdown and
// *.eval.yaml. Its methods note a mistake and carry on, so that one pass
// reports them all.
type Decoder struct {
	Source   *source.File
	Checks   *Checks
	patterns map[string]assert.Matcher
	needles  needle.Memo
	results  map[string]mock.Result // by the file that a tool's answer names
	bangs    map[position]bool      // where the text has a "!"
	Turn     int                    // the one reply that the checks being read are about, or 0
	Problems []spec.Problem
	// Verbatim is set for values from a host's reader, which has no quotes of ours.
	Verbatim bool
	negated  bool // the check being read is under a "not-"

	scope    *scope // nil in a case with no dataset and no vars
	inJSON   bool   // the value being read is JSON, in which null is a value
	expanded int    // the bytes that the file's templates have given
}

// NewDecoder returns a decoder of one file.
func NewDecoder(s *source.File, checks *Checks) *Decoder {
	return &Decoder{Source: s, Checks: checks, needles: needle.Memo{}, patterns: map[string]assert.Matcher{}, results: map[string]mock.Result{}}
}

// Errorf notes an error.
func (r *Decoder) Errorf(line int, format string, args ...any) {
	r.Problems = append(r.Problems, r.Source.Errorf(line, "%s", plain.Line(fmt.Sprintf(format, args...))))
}

// Warn notes a warning.
func (r *Decoder) Warn(line int, message string) {
	r.Problems = append(r.Problems, r.Source.Warnf(line, "%s", message))
}

// Take returns the problems since the last call, by line. Of two errors on one
// line the second is a consequence, and is left out.
func (r *Decoder) Take() []spec.Problem {
	problems := r.Problems
	r.Problems = nil
	order.By(problems, func(p spec.Problem) int { return p.Line })
	return slices.CompactFunc(problems, func(a, b spec.Problem) bool { return a.Path == b.Path && a.Line == b.Line && a.Severity == b.Severity })
}

func isBlankNode(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.Value == "" }

// isLeftOut reports whether a key is missing or has nothing after it, not even empty quotes.
func isLeftOut(n *yaml.Node) bool { return n == nil || isBlankNode(n) && n.Style == 0 }

// Text returns a scalar with its placeholders filled in.
func (r *Decoder) Text(key string, n *yaml.Node) string {
	return r.fill(key, n, r.template(key, n, r.typed(key, n)), asIs)
}

// typed returns a scalar as it was typed, so that 007 and no keep their
// spelling. It refuses one that YAML has silently cut.
func (r *Decoder) typed(key string, n *yaml.Node) string {
	switch {
	case n.Kind != yaml.ScalarNode:
		r.Errorf(n.Line, `%s takes text, not a list or a map; quote text that starts with [ or {, or holds ": "`, key)
	case (n.Style&yaml.TaggedStyle == 0 && r.bangs[position{n.Line, n.Column}]) || (n.Style&yaml.TaggedStyle != 0 && n.Tag != "!!str"):
		r.Errorf(n.Line, `%s: YAML drops a first word that starts with "!"; quote the value`, key)
	case n.Style == 0 && len(n.LineComment) > 1 && n.LineComment[1] != ' ':
		r.Errorf(n.Line, `%s: YAML drops %s as a comment; quote the value, or put a space after a comment's "#"`, key, plain.Word(n.LineComment))
	}
	return n.Value
}

// nonEmpty is text as typed that is not empty, though it may be white space.
func (r *Decoder) nonEmpty(key string, n *yaml.Node) string {
	switch {
	case !isBlankNode(n):
	case n.Tag == "!!null":
		r.Errorf(n.Line, `%s has no value; quote one that starts with "#"`, key)
	default:
		r.Errorf(n.Line, "%s has no value", key)
	}
	return r.typed(key, n)
}

// sought is what a check looks for. Only what was typed can be a slip.
func (r *Decoder) sought(kind needle.Kind, key string, n *yaml.Node) template {
	t, typed := r.template(key, n, needle.Unwrap(n)), *n
	r.nonEmpty(key, n)
	typed.Value = t.join(func(i int) string { return t.names[i] })
	if err := r.needles.Check(&typed, needle.Use{Kind: kind, Negated: r.negated, Quotable: !r.Verbatim}); err != nil {
		r.Errorf(n.Line, "%s: %v", key, err)
	}
	return t
}

// needle is text that a check looks for.
func (r *Decoder) needle(kind needle.Kind, key string, n *yaml.Node) string {
	return r.fillSought(key, n, r.sought(kind, key, n), asIs)
}

// Filled is text that is more than white space.
func (r *Decoder) Filled(key string, n *yaml.Node) string {
	text := r.fill(key, n, r.template(key, n, r.nonEmpty(key, n)), asIs)
	if n.Value != "" && strings.TrimSpace(text) == "" {
		r.blame(r.readsRow(key, n))(n.Line, "%s has no value", key)
	}
	return text
}

// Items returns the elements of a list. A missing key or value is an empty list.
func (r *Decoder) Items(key string, n *yaml.Node) []*yaml.Node {
	if (node.Value{Node: n}).IsList() {
		return n.Content
	}
	if !isLeftOut(n) {
		r.Errorf(n.Line, `%s takes a list; start each item on its own line, with "- "`, key)
	}
	return nil
}

// words is like Items, and also reads text with commas between the elements.
func (r *Decoder) words(key string, n *yaml.Node) []*yaml.Node {
	if isLeftOut(n) || n.Kind != yaml.ScalarNode || n.Value == "" {
		return r.Items(key, n)
	}
	var words []*yaml.Node
	for word := range strings.SplitSeq(r.typed(key, n), ",") {
		words = append(words, node.Literal(strings.TrimSpace(word), n.Line))
	}
	return words
}

// Fields are the values of a map, under the usual spelling of their keys.
type Fields map[string]*yaml.Node

// Fields reads a map that may have the known keys, in any letter case and with - or _.
// n may be nil.
func (r *Decoder) Fields(what string, n *yaml.Node, known ...string) Fields {
	f := Fields{}
	if !isLeftOut(n) && n.Kind != yaml.MappingNode {
		r.Errorf(n.Line, "%s takes keys and values; the keys are %s", what, strings.Join(known, ", "))
	}
	for key, value := range (node.Value{Node: n}).Pairs() {
		switch i := suggest.Index(known, key.Value); {
		case key.IsMap():
			r.Errorf(key.Line, `%s: YAML reads {{ as a map; quote a placeholder, as in "{{name}}"`, what)
		case i < 0:
			r.Errorf(key.Line, "unknown key %s in %s%s", plain.Word(key.Value), what, suggest.Hint(key.Value, known))
		case f[known[i]] != nil:
			r.Errorf(key.Line, "%s has %s twice; keep one", what, known[i])
		default:
			f[known[i]] = value.Node
		}
	}
	return f
}

// Required returns the text of a field that the map n must have.
func (r *Decoder) Required(what string, n *yaml.Node, f Fields, name string) string {
	if f[name] == nil {
		r.Errorf(n.Line, "%s has no %s", what, name)
		return ""
	}
	return r.Filled(name, f[name])
}

// Optional returns the text of a field that may be missing, but not empty.
func (r *Decoder) Optional(f Fields, name string) string {
	if f[name] == nil {
		return ""
	}
	return strings.TrimSpace(r.Filled(name, f[name]))
}

// Mismatch notes a value of the wrong sort.
func (r *Decoder) Mismatch(key string, n *yaml.Node, wanted string) {
	text := r.fill(key, n, r.template(key, n, n.Value), asIs)
	r.blame(r.readsRow(key, n))(n.Line, "%s takes %s, not %s", key, wanted, plain.Word(text))
}

// Choice reads one of a few words, in any letter case.
func (r *Decoder) Choice(key string, n *yaml.Node, choices ...string) string {
	word := strings.ToLower(r.Text(key, n))
	if !slices.Contains(choices, word) {
		r.Errorf(n.Line, "unknown %s %s%s", key, plain.Word(n.Value), suggest.Hint(word, choices))
	}
	return word
}

// parseBool reads true, false, yes and no.
func parseBool(text string) (value, ok bool) {
	switch strings.ToLower(text) {
	case "true", "yes":
		return true, true
	case "false", "no":
		return false, true
	}
	return false, false
}

// Bool is [parseBool] that notes any other value.
func (r *Decoder) Bool(key string, n *yaml.Node) bool {
	defer r.reading(inSetting)()
	value, ok := parseBool(r.Text(key, n))
	if !ok {
		r.Mismatch(key, n, "true or false")
	}
	return value
}

func (r *Decoder) count(key string, n *yaml.Node) int {
	count, err := strconv.Atoi(r.Text(key, n))
	if err != nil || count < 0 {
		r.Mismatch(key, n, "a whole number")
	}
	return count
}

func (r *Decoder) duration(key string, n *yaml.Node) time.Duration {
	d, err := time.ParseDuration(strings.ReplaceAll(r.Text(key, n), " ", ""))
	if err != nil || d <= 0 {
		r.Mismatch(key, n, "a time with its unit, such as 30s or 2m")
	}
	return d
}

func (r *Decoder) dollars(key string, n *yaml.Node) float64 {
	amount, err := strconv.ParseFloat(strings.TrimSpace(strings.TrimPrefix(r.Text(key, n), "$")), 64)
	if err != nil || math.IsNaN(amount) || math.IsInf(amount, 0) || amount <= 0 {
		r.Mismatch(key, n, "dollars above 0, such as 0.05 or $0.05")
	}
	return amount
}

func (r *Decoder) share(key string, n *yaml.Node) float64 {
	share, ok := number.Share(r.Text(key, n))
	if !ok {
		r.Mismatch(key, n, "a share above 0 and up to 1, such as 0.8 or 80%")
		return 0
	}
	return share
}

func (r *Decoder) weight(n *yaml.Node) float64 {
	weight, err := strconv.ParseFloat(r.Text("weight", n), 64)
	if err != nil || math.IsNaN(weight) || math.IsInf(weight, 0) || weight <= 0 {
		r.Mismatch("weight", n, "a number above 0")
		return 0
	}
	return weight
}

// span reads "2", "2..5", "2..", "..5" or a map of min and max. most is
// negative where there is no upper limit.
func (r *Decoder) span(key string, n *yaml.Node) (least, most int) {
	if n.Kind != yaml.ScalarNode {
		return r.bounds(r.Fields(key, n, "min", "max"))
	}
	low, high, isRange := strings.Cut(r.Filled(key, n), "..")
	if !isRange {
		high = low
	}
	bound := func(text string, none int) int {
		if text = strings.TrimSpace(text); text == "" {
			return none
		}
		count, err := strconv.Atoi(text)
		if err != nil || count < 0 {
			r.Mismatch(key, n, "a count or a range, such as 3, 2..5, 2.. or ..5")
		}
		return count
	}
	return bound(low, 0), bound(high, -1)
}

func (r *Decoder) bounds(f Fields) (least, most int) {
	most = -1
	if n := f["min"]; n != nil {
		least = r.count("min", n)
	}
	if n := f["max"]; n != nil {
		most = r.count("max", n)
	}
	return least, most
}
