package native

import (
	"math"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/load/needle"
	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/text/lazyregexp"
	"github.com/evals/evals/internal/text/number"
	"github.com/evals/evals/internal/text/suggest"
)

var thresholdKeys = []string{"min", "max", "metric"}

// valued reads a check's value and its other fields. The value alone may stand for the map.
func (r *Decoder) valued(key string, n *yaml.Node, others ...string) Fields {
	if n.Kind == yaml.ScalarNode {
		return Fields{"value": n}
	}
	f := r.Fields(key, n, append([]string{"value"}, others...)...)
	if f["value"] == nil {
		r.Errorf(n.Line, "%s has no value", key)
		f["value"] = node.Literal("", n.Line)
	}
	return f
}

// ofReference makes a check of a scorer that compares the reply with a text.
func ofReference(build func(r *Decoder, reference string, f Fields) assert.Scorer, options ...string) buildCheck {
	return func(r *Decoder, key string, value *yaml.Node) assert.Matcher {
		f := r.valued(key, value, slices.Concat(thresholdKeys, options)...)
		return r.threshold(build(r, r.needle(needle.Whole, key, f["value"]), f), f)
	}
}

func editDistance(_ *Decoder, reference string, _ Fields) assert.Scorer {
	return assert.EditDistance(reference)
}

func similarTo(r *Decoder, reference string, f Fields) assert.Scorer {
	return assert.SimilarTo(reference, assert.EmbeddingModel(r.Optional(f, "model")))
}

func ofRouge(rouge func(string, ...assert.RougeOption) assert.Scorer) buildCheck {
	return ofReference(func(r *Decoder, reference string, f Fields) assert.Scorer {
		if f["stem"] != nil && r.Bool("stem", f["stem"]) {
			return rouge(reference, assert.Stemmed())
		}
		return rouge(reference)
	}, "stem")
}

// buildScore reads a map of a threshold and one check.
func buildScore(r *Decoder, key string, value *yaml.Node) assert.Matcher {
	var inner []assert.Matcher
	rest := &yaml.Node{Kind: yaml.MappingNode, Line: value.Line}
	for name, field := range (node.Value{Node: value}).Pairs() {
		if suggest.Index(thresholdKeys, name.Value) >= 0 {
			rest.Content = append(rest.Content, name.Node, field.Node)
		} else {
			inner = append(inner, r.matcher(name.Node, field.Node))
		}
	}
	if len(inner) != 1 {
		r.Errorf(value.Line, "%s needs one check, and a min, max or metric, as in {x-tone: warm, min: 0.8}", key)
		return nil
	}
	return r.threshold(assert.Score(inner[0]), r.Fields(key, rest, thresholdKeys...))
}

// buildMean reads a map of a threshold and a list of checks, which may have weights.
func buildMean(r *Decoder, key string, value *yaml.Node) assert.Matcher {
	var f Fields
	if value.Kind == yaml.MappingNode {
		f = r.Fields(key, value, append([]string{"of"}, thresholdKeys...)...)
	}
	if f["of"] == nil {
		r.Errorf(value.Line, "%s needs checks and a threshold, as in {of: [contains: a, contains: b], min: 0.5}", key)
		return nil
	}
	var members []assert.Matcher
	for _, item := range r.Items("of", f["of"]) {
		name, inner, weight := r.CheckItem(item)
		if name == nil {
			continue
		}
		m := r.matcher(name, inner)
		if weight != nil {
			m = assert.Weight(r.weight(weight), m)
		}
		members = append(members, m)
	}
	return r.threshold(assert.Mean(members...), f)
}

func (r *Decoder) threshold(s assert.Scorer, f Fields) assert.Scorer {
	if n := f["min"]; n != nil {
		least, _ := r.amount("min", n)
		s = s.AtLeast(least)
	}
	if n := f["max"]; n != nil {
		most, _ := r.amount("max", n)
		s = s.AtMost(most)
	}
	if metric := r.Optional(f, "metric"); metric != "" {
		s = s.As(metric)
	}
	return s
}

// amount reads a number, or a percentage as a share.
func (r *Decoder) amount(key string, n *yaml.Node) (amount float64, percent bool) {
	amount, percent, ok := number.Amount(r.Text(key, n))
	if !ok {
		r.Mismatch(key, n, "a number, such as 0.8 or 80%")
	}
	return amount, percent
}

// beyondNumber finds what makes more than a number of a value, such as "<5", "..5"
// or "over 5", and a ledger's minus, as in "(5)" and "5-".
var beyondNumber = lazyregexp.New(`[<>~≤≥≠!(]|\.\.|[+-]$|\pL\pL|^\pL `)

func buildNumber(r *Decoder, key string, value *yaml.Node) assert.Matcher {
	f := r.valued(key, value, "within")
	text := strings.TrimSpace(r.Filled(key, f["value"]))
	exact, err := number.Only(text)
	if err != nil || beyondNumber.MatchString(text) {
		r.Mismatch(key, f["value"], "one number, such as 42 or {value: 42, within: 5%}")
		return nil
	}
	want, _ := exact.Float64()
	if f["within"] == nil {
		if math.IsInf(want, 0) || number.Decimal(want).Cmp(exact) != 0 {
			r.Errorf(value.Line, "%s has too many digits to be compared exactly; add within, or use equals", key)
		}
		return assert.Number(want, 0)
	}
	tolerance, relative := r.amount("within", f["within"])
	if relative {
		return assert.NumberRelative(want, tolerance)
	}
	return assert.Number(want, tolerance)
}
