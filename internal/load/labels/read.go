package labels

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/text/order"
	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/text/secret"
	"github.com/evals/evals/internal/text/suggest"
	"github.com/evals/evals/internal/text/textfile"
)

const (
	maxErrors = 20
	example   = `{"prompt": "...", "reply": "...", "criterion": "...", "pass": true}`
)

// Read returns the labels in a JSON list, or one on each line. With any mistake
// it returns none, since figures on the rest would be another measure.
func Read(path string) ([]Label, error) {
	text, err := textfile.Read(path)
	if err != nil {
		return nil, err
	}
	labels, mistakes := parse(text)
	if len(mistakes) == 0 {
		return labels, nil
	}
	order.By(mistakes, func(e node.Error) int { return e.Line })
	var lines []string
	for _, m := range mistakes[:min(len(mistakes), maxErrors)] {
		lines = append(lines, plain.Line(secret.Mask(fmt.Sprintf("%s:%d: %s", path, m.Line, m.Message))))
	}
	if more := len(mistakes) - len(lines); more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	return nil, errors.New(strings.Join(lines, "\n"))
}

func parse(text string) (labels []Label, mistakes []node.Error) {
	syntax := node.ParseJSONLines
	if strings.HasPrefix(strings.TrimSpace(text), "[") || json.Valid([]byte(text)) {
		syntax = node.ParseJSON
	}
	root, mistakes := syntax(text)
	for item := range (node.Value{Node: root}).Items() {
		label, err := decode(item)
		switch {
		case err != nil:
			mistakes = append(mistakes, node.Error{Line: item.Line, Message: err.Error()})
		case len(labels) > 0 && label.Pair != labels[0].Pair:
			mistakes = append(mistakes, node.Error{Line: item.Line, Message: "pairs and labels of one reply are measured apart; give each sort its own file"})
		default:
			labels = append(labels, label)
		}
	}
	if len(labels)+len(mistakes) == 0 {
		mistakes = []node.Error{{Line: 1, Message: "the file holds no labels; write one on each line, as " + example}}
	}
	return labels, mistakes
}

// A field reads the value of one key.
type field func(node.Value) error

// A shape is the keys of one sort of label.
type shape struct {
	required []string
	fields   map[string]field
}

func (l *Label) shape() shape {
	fields := map[string]field{"id": text(&l.ID), "criterion": text(&l.Criterion), "note": func(node.Value) error { return nil }}
	if l.Pair {
		maps.Copy(fields, map[string]field{"input": text(&l.Prompt), "output_1": text(&l.Reply), "output_2": text(&l.Rival), "label": isFirst(&l.Pass)})
		return shape{[]string{"input", "output_1", "output_2", "label"}, fields}
	}
	maps.Copy(fields, map[string]field{
		"prompt": text(&l.Prompt), "reply": text(&l.Reply), "pass": boolean(&l.Pass), "reference": text(&l.Reference),
		"guidance": text(&l.Guidance), "context": texts(&l.Context), "skills": texts(&l.Skills), "text_only": boolean(&l.TextOnly),
		"follow_ups": structured(&l.FollowUps, `[{"prompt": "...", "reply": "..."}]`),
		"user_end":   structured(&l.UserEnd, `"done"`),
		"tool_calls": structured(&l.ToolCalls, `[{"name": "...", "args": {}, "result": "...", "failed": false}]`),
		"changes":    structured(&l.Changes, `[{"path": "...", "kind": "modified", "diff": "..."}]`),
		"traffic":    structured(&l.Traffic, `{"observed": true}`),
	})
	return shape{[]string{"prompt", "reply", "criterion", "pass"}, fields}
}

func decode(item node.Value) (Label, error) {
	l := Label{Line: item.Line, Pair: count(item, "output1", "output2") > 0}
	if !item.IsMap() {
		return l, errors.New("a label is an object, such as " + example)
	}
	s := l.shape()
	known := slices.Sorted(maps.Keys(s.fields))
	var seen []string
	for key, value := range item.Pairs() {
		i := suggest.Index(known, key.Value)
		switch {
		case strings.HasPrefix(key.Value, "_"):
		case i < 0:
			return l, fmt.Errorf("unknown key %s%s (a key that starts with _ is ignored)", plain.Word(key.Value), suggest.Hint(key.Value, known))
		case slices.Contains(seen, known[i]):
			return l, fmt.Errorf("%q is given twice", known[i])
		case !value.IsNull():
			if err := s.fields[known[i]](value); err != nil {
				return l, fmt.Errorf("%q %w", known[i], err)
			}
			seen = append(seen, known[i])
		}
	}
	for _, key := range s.required {
		if !slices.Contains(seen, key) {
			return l, fmt.Errorf("the label has no %q", key)
		}
	}
	if !l.Pair && strings.TrimSpace(l.Criterion) == "" {
		return l, errors.New(`"criterion" is empty`)
	}
	return l, nil
}

func text(to *string) field {
	return func(v node.Value) error {
		if *to = v.Text(); !v.IsText() {
			return errors.New("takes text")
		}
		return nil
	}
}

func texts(to *[]string) field {
	return func(v node.Value) error {
		for item := range v.Items() {
			if *to = append(*to, item.Text()); !item.IsText() {
				return errors.New("takes a list of texts")
			}
		}
		return nil
	}
}

func boolean(to *bool) field {
	return func(v node.Value) (err error) {
		if *to, err = strconv.ParseBool(v.Word()); err != nil {
			return fmt.Errorf("is %s; write true or false", plain.Cut(v.JSON(), 60))
		}
		return nil
	}
}

func isFirst(to *bool) field {
	return func(v node.Value) error {
		n, _ := v.Number()
		if *to = n == 1; n != 1 && n != 2 {
			return fmt.Errorf("is %s; write 1 or 2, for the better output", plain.Cut(v.JSON(), 60))
		}
		return nil
	}
}

func structured[T any](to *T, form string) field {
	return func(v node.Value) error {
		decoder := json.NewDecoder(strings.NewReader(v.JSON()))
		decoder.DisallowUnknownFields()
		if decoder.Decode(to) != nil {
			return errors.New("is not of the form " + form)
		}
		return nil
	}
}
