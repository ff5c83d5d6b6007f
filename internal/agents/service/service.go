// Package service runs a service that is reachable only by URL as an agent.
package service

import (
	"context"
	"errors"
	"fmt"
	"maps"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/agents"
	"github.com/evals/evals/internal/project/config"
)

// A service is a definition, ready to use.
type service struct {
	request request
	reader  reader
}

// A Mistake is what is wrong with one key of a definition.
type Mistake struct {
	Key string // as in the settings: "reply", "headers.Accept"
	Err error
}

type mistakes []Mistake

func (m *mistakes) add(key string, err error) {
	if err != nil {
		*m = append(*m, Mistake{key, err})
	}
}

func compile(d config.Service) (*service, mistakes) {
	var wrong mistakes
	s := &service{request: newRequest(d, &wrong), reader: newReader(d, &wrong)}
	if d.Session != "" && !s.request.uses("session") {
		wrong.add("session", errors.New("the request has no {{session}} to send it back in"))
	}
	return s, wrong
}

// Check returns the mistakes in d. It reads no variable.
func Check(d config.Service) []Mistake {
	_, wrong := compile(d)
	return wrong
}

// New returns the service as a paid agent.
func New(d config.Service) *agents.Known {
	s, wrong := compile(d)
	if len(wrong) > 0 { // not paid, so that it is an error where the gate is shut too
		return &agents.Known{Spec: agents.Spec{Name: "service"}, Answer: func(context.Context, agents.Task) (assert.Output, error) {
			return assert.Output{}, fmt.Errorf("the service's %s: %w", wrong[0].Key, wrong[0].Err)
		}}
	}
	settings := map[string]string{
		"reply": s.reader.reply.query, "toolCalls": d.ToolCalls, "usage": d.Usage, "session": d.Session,
		"event": d.Event, "done": d.Done, "version": d.Version, "context": d.Context,
	}
	maps.Copy(settings, s.request.settings())
	hideKeys(d) // now, since another agent may run first
	spec := agents.Spec{Name: "service", Paid: true, Asks: s.model, Settings: settings, Files: d.Files, Vars: s.request.vars()}
	spec.NoTools, spec.NoHistory = true, !s.request.uses("history") && !s.request.uses("messages")
	spec.NoModel, spec.NoInstructions = !s.request.uses("model"), !s.request.uses("instructions") && !s.request.uses("messages")
	return &agents.Known{Spec: spec, Answer: func(ctx context.Context, task agents.Task) (assert.Output, error) {
		c, err := s.begin(d, task)
		if err != nil {
			return assert.Output{}, err
		}
		return agents.Converse(ctx, task, c.turn)
	}}
}

// model returns the model that the service is asked for. One that it is never
// told of is not held against a recording.
func (s *service) model(task agents.Task) string {
	if s.request.uses("model") {
		return task.Model
	}
	return ""
}
