package flow

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const sample = `---
name: publish
---
Commentary.

2? [[editor]] — Tighten it.
   Output: one paragraph.
   - a note, which is commentary

   Retry: 2
   - verify: "contains: 'RG-40'"
1. [[writer]] - Draft
	the post.
   timeout: 1.5d
   onfail: [[fixer]]
   delegate: editor, [[fixer]]

~~~
3. [[example]]
~~~
`

func TestParseFlow(t *testing.T) {
	for _, text := range []string{sample, "\ufeff" + strings.ReplaceAll(sample, "\n", " \r\n"), strings.ReplaceAll(sample, "   ", "\u00a0")} {
		p := project(t, files{"flows/f.md": text})
		assert.Empty(t, p.Check(nil))
		s, err := p.Flow("f", nil)
		require.NoError(t, err)
		for _, st := range s.flow.steps {
			st.set = nil
		}
		assert.Equal(t, []*step{
			{agent: word{"writer", 12}, group: 1, instruction: "Draft the post.", timeout: 36 * time.Hour,
				onFail: word{"fixer", 15}, delegates: []word{{"editor", 16}, {"fixer", 16}}},
			{agent: word{"editor", 6}, group: 2, optional: true, instruction: "Tighten it. Output: one paragraph.", retries: 2,
				verify: &verify{"contains", "RG-40", 11}},
		}, s.flow.steps)
	}
}

func TestFlowErrors(t *testing.T) {
	const step = "1. [[writer]] - Go.\n  "
	for text, want := range map[string]string{
		"1. [[writter]]":                    `1: the step names no agent: there is no agents/writter/agent.md; did you mean "writer"?`,
		"1. [[The Writer]]":                 `1: "The Writer" is not a name: use lower-case letters, digits and dashes`,
		"1. [[writer] - Go.":                `1: this is not quite a step; write it as "1. [[agent]] - instruction"`,
		"1. [[writer]]\n**2.** [[editor]]":  `2: this is not quite a step; write it as "1. [[agent]] - instruction"`,
		"\u200b1. [[writer]]":               `1: this is not quite a step; write it as "1. [[agent]] - instruction"`,
		"---\nname: f\n":                    `1: the frontmatter has no closing "---" line`,
		step + "```\n2. [[editor]]":         "2: this code fence is never closed, so no step after it would run",
		step + "on-fail: fixr":              `2: on-fail names no agent: there is no agents/fixr/agent.md; did you mean "fixer"?`,
		step + "delegate: editor, lawyer":   `2: delegate names no agent: there is no agents/lawyer/agent.md; the choices are editor, fixer, writer`,
		step + "delegate: ,":                "2: delegate names 0 agents: want 1 to 5",
		step + "retry: 6":                   `2: retry is "6": want a whole number from 0 to 5`,
		step + "timeout: soon":              `2: timeout is "soon": want seconds, or a number with s, m, h or d`,
		step + "verfy: contains: x":         `2: unknown option "verfy"; did you mean "verify"?`,
		step + "\nverify: contains: x":      "3: indent verify: to make it an option of the step above",
		step + "verify:":                    "2: verify has no value; write it on the same line",
		step + "- Verify: prices add up":    `2: this may be a note or a command; write "verify: run:" or "verify: judge:", or reword it`,
		step + "verify: |":                  "2: verify: there is nothing to check; write it on the same line",
		step + "verify: contans: x":         `2: unknown check "contans"; did you mean "contains"?`,
		step + "verify: contains x":         `2: verify: a colon is missing; write "contains: x"`,
		step + "verify: not-contains:":      "2: verify: the text to look for is empty",
		step + "verify: matches: (":         "2: verify: the pattern is not a regular expression: missing closing )",
		step + "verify: file: ../../../x":   `2: verify: want a path inside the project, not "../../../x"`,
		step + "verify: The post is short.": `2: verify: this would run as a shell command; put "judge:" before a sentence, or "run:" before a command`,
		step + "verify: judge: is\n  short": "3: this line would be left out of the verify above it; write that on one line",
	} {
		p := project(t, files{"flows/f.md": text})
		_, err := p.Flow("f", nil)
		var positioned *Error
		require.ErrorAs(t, err, &positioned, text)
		assert.EqualError(t, err, "flows/f.md:"+want)
		assert.Equal(t, positioned.Problems, p.Check(nil), text)
	}
}

func TestWhatOnlyLooksLikeAMistake(t *testing.T) {
	for _, line := range []string{"verify: Rscript check.R", "verify: npm run test:unit", "verify: file -b out.pdf", "Delete: the jargon", "Task: one post"} {
		assert.Empty(t, project(t, files{"flows/f.md": "1. [[writer]]\n  " + line}).Check(nil), line)
	}
}

func TestWhatOnlyProductionCanRun(t *testing.T) {
	for text, what := range map[string]string{
		"\n1! [[writer]]":                "a human gate",
		"1. [[writer]]\n  approve: true": "a human gate",
		"\n1. [[flow:other]]":            "a subflow",
		"1. [[writer]]\n  when: READY":   "the option when:",
		"1. [[writer]]\n  max_turns: 3":  "the option max_turns:",
	} {
		p := project(t, files{"flows/f.md": text, "flows/other.md": "1. [[writer]]"})
		want := "an eval cannot run " + what + `; to test this flow, register your own runner as an agent named "f"`
		_, err := p.Flow("f", nil)
		assert.EqualError(t, err, "flows/f.md:2: "+want)
		assert.Equal(t, []string{"flows/f.md:2: warning: " + want}, lines(p.Check(nil)))
		assert.Empty(t, p.Check([]string{"f"}))
	}
}

func TestFlowWarnings(t *testing.T) {
	p := project(t, files{"flows/empty.md": "Soon.", "flows/f.md": `---
trigger: schedule
shedule: "@daily"
---
1. [[writer]]
   on-fail: writer
   retry: 1
   retry: 2
1. [[writer]]
   effort: hihg
2. [editor] - Tighten it.
3. [notes](notes.md) has more.
`})
	assert.Equal(t, []string{
		`flows/empty.md:1: warning: the flow has no steps; write each as "1. [[agent]] - instruction"`,
		`flows/f.md:2: warning: the trigger is schedule, but there is no schedule; add one, such as schedule: "0 5 * * mon"`,
		`flows/f.md:3: warning: unknown key "shedule"; did you mean "schedule"?`,
		"flows/f.md:6: warning: on-fail names the step's own agent; for another attempt, use retry",
		"flows/f.md:8: warning: this retry replaces the one on line 7; a step has only one",
		"flows/f.md:9: warning: writer also runs at the same time on line 5, and the two share one folder",
		`flows/f.md:10: warning: the effort "hihg" is unknown, and is not sent; did you mean "high"?`,
		"flows/f.md:11: warning: this line is commentary; to make it a step, put two brackets around the agent's name",
	}, lines(p.Check(nil)))
	_, err := p.Flow("empty", nil)
	assert.EqualError(t, err, "flows/empty.md:1: "+noSteps)
}

func TestAgentProblems(t *testing.T) {
	for front, want := range map[string]string{
		"tools: [raed]":           `2: error: no tool is named "raed": there is no tools/raed/tool.md; did you mean "read"?`,
		"tools:\n  - [[read]]":    `3: error: no tool is named "read": there is no tools/read/tool.md`,
		"use: [crm]":              `2: error: no tool is named "crm": there is no tools/crm/tool.md; the choices are ask, code, desks, history, install, peers, read, search, text, web, write`,
		"tools: {read: true}":     "2: error: tools: want a list of names, not a map",
		"skills: [tome]":          `2: error: no skill is named "tome": there is no skills/tome/SKILL.md; did you mean "tone"?`,
		"model: [a]":              "2: error: model: want one value, not a list",
		"model: a\nmodel: b":      `3: error: bad YAML: mapping key "model" already defined at line 2`,
		"tools: bash":             `2: warning: the tool name "bash" is retired; write "code"`,
		"skill: tone":             `2: warning: unknown key "skill"; did you mean "skills"?`,
		"name: author\nhooks: []": `2: warning: the name is "author", but evals and flows know this agent by its path, as "writer"`,
	} {
		p := project(t, files{"agents/writer/agent.md": "---\n" + front + "\n---\nwriter", "skills/tone.md": ""})
		assert.Equal(t, []string{"agents/writer/agent.md:" + want}, lines(p.Check(nil)))
		_, err := p.Agent("writer")
		assert.Equal(t, strings.Contains(want, " error: "), err != nil, front)
	}
	_, err := project(t, files{"agents/writer/agent.md": "---\nname: writer\n---\n"}).Agent("writer")
	assert.EqualError(t, err, "agents/writer/agent.md:1: the agent has no prompt; write it below the frontmatter")
}

func TestSchedules(t *testing.T) {
	const either = " times a month: with both day fields set, a day that matches either one counts; set one of them to *"
	const fields = "error does not parse: want five fields (minute, hour, day, month, weekday) or one of @hourly, @daily, @midnight, @weekly, @monthly"
	for schedule, want := range map[string]string{
		"0 5 * * MON-FRI": "", "@weekly": "", "5/10 * * * 7": "", "0 0 29 feb *": "", "0 0 * * fri-7": "",
		"0 5 1-7 * 5":     "warning fires 10 to 11" + either,
		"0,30 5 30 2 6-7": "warning fires 16 to 18" + either,
		"0 0 30 2 *":      "error never fires: none of its months has that day",
		"0 24 * * *":      "error does not parse: end of range (24) above maximum (23): 24",
		"0 0 * * fry":     "error does not parse: failed to parse int from fry",
		"@yearly":         fields, "0 0 5 * * *": fields,
	} {
		p := project(t, files{"flows/f.md": "---\nschedule: '" + schedule + "'\n---\n1. [[writer]]"})
		var wanted []string
		if severity, rest, ok := strings.Cut(want, " "); ok {
			wanted = []string{"flows/f.md:2: " + severity + `: the schedule "` + schedule + `" ` + rest}
		}
		assert.Equal(t, wanted, lines(p.Check(nil)))
		_, err := p.Flow("f", nil)
		assert.NoError(t, err, "an eval does not need the schedule")
	}
}

func FuzzParseFlow(f *testing.F) {
	f.Add(sample)
	f.Add("---\nschedule: 0 5 1-7 * 5-7/2\n---\n1! [[flow:a]]\n verify: file: ../x\n verify: matches: (?=a)")
	f.Fuzz(func(t *testing.T, text string) {
		flow := parseFlow("f", parseDocument("f.md", text))
		flow.checkSchedule()
		flow.checkSteps()
		for _, p := range append(flow.problems, flow.unsupported...) {
			assert.Positive(t, p.Line)
		}
		for _, st := range flow.steps {
			assert.Regexp(t, validName, st.agent.text)
			if st.set["verify"] > 0 && st.verify == nil {
				assert.NotEmpty(t, errorsIn(flow.problems), "a verify was dropped unseen")
			}
		}
	})
}
