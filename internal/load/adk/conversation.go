package adk

import (
	"strings"

	"github.com/evals/evals/internal/load/node"
)

// A conversation is a case in any of the three shapes.
type conversation struct {
	id    string
	line  int
	turns []turn
	// plan is set if a simulated user writes the turns after the first.
	plan    string
	state   map[string]string
	rubrics []rubric // for every turn
}

// A turn is a message from the user, and what is expected of the agent.
type turn struct {
	line              int
	prompt, reference string
	calls             []call
	rubrics           []rubric
}

func (d *decoder) evalCase(v node.Value) conversation {
	d.allow(v, "a case", "eval_id conversation conversation_scenario session_input rubrics creation_timestamp")
	c := conversation{id: d.required(v, "a case", "eval_id"), line: v.Line, state: d.state(v.Get("sessioninput")), rubrics: d.ownRubrics(v)}
	for _, item := range d.list(v.Get("conversation"), "conversation") {
		c.turns = append(c.turns, d.invocation(item))
	}
	if scenario := v.Get("conversationscenario"); !scenario.IsNull() {
		if len(c.turns) > 0 {
			d.errorf(scenario.Line, "a case has a conversation or a conversation_scenario, and not both")
		}
		d.allow(scenario, "a scenario", "starting_prompt conversation_plan")
		c.turns = []turn{{line: scenario.Line, prompt: d.required(scenario, "a scenario", "starting_prompt")}}
		c.plan = d.required(scenario, "a scenario", "conversation_plan")
	}
	return c
}

func (d *decoder) invocation(v node.Value) turn {
	d.allow(v, "a turn", "user_content final_response intermediate_data rubrics invocation_id creation_timestamp app_details duration")
	message := v.Get("usercontent")
	for part := range message.Get("parts").Items() {
		d.allow(part, "a user's message", "text thought")
	}
	t := turn{line: v.Line, prompt: d.content(message), reference: d.content(v.Get("finalresponse")), rubrics: d.ownRubrics(v)}
	if strings.TrimSpace(t.prompt) == "" {
		d.errorf(v.Line, "a turn needs text in user_content.parts")
	}

	data := v.Get("intermediatedata")
	d.allow(data, "intermediate_data", "tool_uses invocation_events tool_responses intermediate_responses")
	uses := d.list(data.Get("tooluses"), "tool_uses")
	for _, event := range d.list(data.Get("invocationevents"), "invocation_events") {
		for _, part := range d.parts(event.Get("content")) {
			if use := part.Get("functioncall"); !use.IsNull() {
				uses = append(uses, use)
			}
		}
	}
	for _, use := range uses {
		d.allow(use, "a tool call", "name args id")
		t.calls = append(t.calls, d.call(use, "name", use.Get("args")))
	}
	return t
}

func (d *decoder) parts(content node.Value) []node.Value {
	d.allow(content, "a message", "parts role")
	return d.list(content.Get("parts"), "parts")
}

// content returns the text of a message.
func (d *decoder) content(v node.Value) string {
	var texts []string
	for _, part := range d.parts(v) {
		if text := d.text(part.Get("text"), "a part's text"); text != "" {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, "\n")
}

// oldTest reads a file that is the turns of one conversation.
func (d *decoder) oldTest(v node.Value) conversation {
	return conversation{id: baseName(d.file.Path), line: v.Line, turns: d.oldTurns(v)}
}

func (d *decoder) oldCase(v node.Value) conversation {
	d.allow(v, "a case", "name data initial_session initial_state") // ADK wrote the last, and does not read it
	return conversation{id: d.required(v, "a case", "name"), line: v.Line, turns: d.oldTurns(v.Get("data")), state: d.state(v.Get("initialsession"))}
}

func (d *decoder) oldTurns(list node.Value) (turns []turn) {
	for _, v := range d.list(list, "data") {
		d.allow(v, "a turn", "query reference expected_tool_use expected_intermediate_agent_responses")
		t := turn{line: v.Line, prompt: d.required(v, "a turn", "query"), reference: d.text(v.Get("reference"), "the reference")}
		for _, use := range d.list(v.Get("expectedtooluse"), "expected_tool_use") {
			d.allow(use, "a tool call", "tool_name tool_input")
			t.calls = append(t.calls, d.call(use, "tool_name", use.Get("toolinput")))
		}
		turns = append(turns, t)
	}
	return turns
}

func (d *decoder) call(use node.Value, nameKey string, args node.Value) call {
	if !args.IsMap() && !args.IsNull() {
		d.errorf(args.Line, "a tool call's arguments must be an object")
	}
	return call{d.required(use, "a tool call", nameKey), canonical(args.JSON())}
}

// state returns a session's state, with JSON for each value that is not a string.
func (d *decoder) state(session node.Value) map[string]string {
	d.allow(session, "a session", "state app_name user_id session_id")
	state := session.Get("state")
	if !state.IsMap() && !state.IsNull() {
		d.errorf(state.Line, "the state must be an object")
	}
	var vars map[string]string
	for key, value := range state.Pairs() {
		if vars == nil {
			vars = map[string]string{}
		}
		if vars[key.Value] = value.Text(); !value.IsText() {
			vars[key.Value] = value.JSON()
		}
	}
	return vars
}
