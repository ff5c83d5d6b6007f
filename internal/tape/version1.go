package tape

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/evals/evals/internal/text/jsonenc"
	"github.com/evals/evals/internal/text/lazyregexp"
)

// The variants that version 1 knew.
const (
	SkillAlone = "with the skill alone"
	NoSkill    = "without the skill"
)

var version1Name = lazyregexp.New(`^trial (\d+) ?(.*)$`)

// migrate reads a recording of version 1. An answer there is one object, whose
// other members are what version 2 keeps as its value.
func migrate(data []byte) (*file, error) {
	var old struct {
		Header
		Takes map[string]struct {
			Run                map[string]json.RawMessage
			Requests, Gradings []map[string]json.RawMessage
		}
	}
	if err := json.Unmarshal(data, &old); err != nil {
		return nil, err
	}
	if len(old.Takes) == 0 {
		return nil, errors.New("it has no trials")
	}
	f := &file{Version: version, Header: old.Header}
	for _, name := range slices.Sorted(maps.Keys(old.Takes)) {
		trial, parts := old.Takes[name], version1Name.FindStringSubmatch(name)
		if parts == nil {
			return nil, fmt.Errorf("%q names no trial", name)
		}
		r := &run{identity: identity{Variant: parts[2]}}
		r.Trial, _ = strconv.Atoi(parts[1])
		var errs []error
		add := func(role Role, objects ...map[string]json.RawMessage) {
			for _, members := range objects {
				a, err := migrateAnswer(role, members)
				r.Answers, errs = append(r.Answers, a), append(errs, err)
			}
		}
		if trial.Run != nil && trial.Run["turns"] == nil {
			return nil, fmt.Errorf("%q has no turns", name)
		} else if trial.Run != nil {
			add(Agent, trial.Run)
			f.Prompt = r.Answers[0].Inputs[Prompt]
		}
		add(Request, trial.Requests...)
		add(Judge, trial.Gradings...)
		if err := errors.Join(errs...); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		f.Runs = append(f.Runs, r)
	}
	return f, nil
}

func migrateAnswer(role Role, members map[string]json.RawMessage) (*answer, error) {
	a := &answer{Role: role, Version1: true}
	var labelled map[string]string
	fields := map[string]any{
		"by": &a.By, "model_asked": &a.Asked, "model": &a.Model, "inputs": &labelled, "request": &a.Request,
		"usage": &a.Usage, "input_tokens": &a.Usage.InputTokens, "output_tokens": &a.Usage.OutputTokens,
		"date": &a.Date, "millis": &a.Millis, "failure": &a.Failure,
	}
	for name, field := range fields {
		if raw, ok := members[name]; ok {
			if err := json.Unmarshal(raw, field); err != nil {
				return a, fmt.Errorf("%s: %w", name, err)
			}
			delete(members, name)
		}
	}
	if role == Request {
		a.By, a.Asked, a.Usage.Calls = HTTP, gjson.GetBytes(a.Request, "body.json.model").Str, 1
	}
	if a.Date.IsZero() {
		a.Date = time.Unix(0, 0).UTC()
	}
	a.Private, a.Inputs = a.By == "host" || a.By == "command", migrateInputs(labelled)
	var err error
	a.Value, err = jsonenc.Marshal(members, "")
	return a, err
}

func migrateInputs(labelled map[string]string) Inputs {
	in, lists := Inputs{}, map[Kind]Listing{}
	for label, sum := range labelled {
		kind, name := Kind(label), ""
		for k, about := range kinds {
			if rest, ok := strings.CutPrefix(label, about.label); ok && about.version1 && (rest != "") == k.listed() {
				kind, name = k, rest
			}
		}
		if name == "" {
			in[kind] = sum
			continue
		}
		if lists[kind] == nil {
			lists[kind] = Listing{}
		}
		lists[kind][name] = sum
	}
	for kind, l := range lists {
		in.List(kind, l)
	}
	return in
}
