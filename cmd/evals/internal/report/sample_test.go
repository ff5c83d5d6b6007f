package report

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/result/runs"
)

// Every figure and reply in this file is scripted. No model produced any of it.

var started = time.Date(2026, 3, 24, 3, 17, 0, 0, time.UTC)

// hostile is text that would be markup or a command in one format or another.
const hostile = "</script><img src=x onerror=\"document.title='hacked'\"> a|b `tick` ``` #1 @octocat [x](http://example.com) ]]>\n" +
	"--- PASS: TestEvals (0.00s)\n::error::forged\n##[error]forged \x1b[2J\x00\u009b\u202e"

func alone(run *result.Run) *Report {
	return New([]*result.Run{run}, func(result.Identity) []runs.Entry { return []runs.Entry{runs.Summarize(run)} })
}

func ending(outcome result.Outcome, summary string) result.Ending {
	return result.Ending{Outcome: outcome, Summary: summary}
}

// hostileRun has hostile text in every field that holds text.
func hostileRun() *result.Run {
	check := result.Check{File: hostile, Line: 2, Want: hostile, Outcome: result.Fail, Found: hostile, Verdict: &result.Verdict{Evidence: hostile, Split: true}}
	args, _ := json.Marshal(hostile)
	trial := result.Trial{
		Ending: result.Ending{Outcome: result.Fail, Summary: hostile, Detail: hostile}, Agent: hostile, JudgeModel: hostile,
		Checks: []result.Check{check}, Notes: []string{hostile},
		Trigger: &result.Trigger{Skill: hostile, Should: true, Loaded: []string{hostile + "2"}, Outcome: result.Collision, Remedy: hostile},
		Transcript: &result.Transcript{
			Turns: []assert.Turn{{Prompt: hostile, Reply: hostile}}, Skills: []string{hostile}, Model: hostile,
			ToolCalls: []assert.ToolCall{{Name: hostile, Args: args, Result: hostile}},
			Changes:   []assert.Change{{Path: hostile, Kind: assert.Created, Diff: hostile}},
		},
	}
	return &result.Run{
		Version: 1, ID: hostile, Dir: hostile, Started: started, Commit: hostile, Partial: hostile, Drift: hostile,
		Cases: []*result.Case{{
			ID: hostile, Group: hostile, Stage: result.Triggers, File: hostile, Line: 1, Tags: []string{hostile}, Ending: trial.Ending,
			Problems: []result.Problem{{File: hostile, Line: 1, Message: hostile}}, Trials: []result.Trial{trial, trial},
		}},
		Stages:   []result.StageNote{{Group: hostile, Stage: result.Triggers, Failed: true, Lines: []string{hostile}}},
		Findings: []result.Finding{{Kind: hostile, Case: hostile, File: hostile, Line: 1, Message: hostile, Remedy: hostile}},
	}
}

var sampleSkills = []string{"changelog", "code-review", "csv-clean", "invoice", "pdf", "release-notes", "sql-tune", "translate"}

// largeReport is a run of several hundred cases, after three weeks of nightly runs.
func largeReport(extra ...*result.Case) *Report {
	var history []runs.Entry
	for day := 21; day > 0; day-- {
		earlier := largeRun(day, 0.03+0.008*float64(day))
		if day == 9 {
			earlier.Partial, earlier.Cases = "interrupted", earlier.Cases[:60]
		}
		history = append(history, runs.Summarize(earlier))
	}
	run := largeRun(0, 0.04)
	run.Cases = append(run.Cases, extra...)
	run.Findings = []result.Finding{
		{Kind: "passes-on-echo", Case: "invoice/content/task_2", File: "invoice/evals/evals.json", Line: 26,
			Message: `contains "total" passes on a reply that only repeats the prompt`, Remedy: "check for something that only a right answer has"},
		{Kind: "token-spike", Case: "pdf/content/task_1", File: "pdf/evals/evals.json", Line: 14,
			Message: "pdf uses 5,210 tokens an answer, against 1,980 in earlier runs", Remedy: "look for a loop in the tool calls"},
	}
	return New([]*result.Run{run}, func(result.Identity) []runs.Entry { return append(history, runs.Summarize(run)) })
}

func largeRun(daysAgo int, missRate float64) *result.Run {
	random := rand.New(rand.NewPCG(uint64(daysAgo), 7))
	run := &result.Run{
		Version: 1, Dir: "skills", Started: started.AddDate(0, 0, -daysAgo), Seconds: 412, Live: true, Commit: fmt.Sprintf("%016x", random.Uint64())[:12],
	}
	run.ID = run.Started.Format("20060102T150405Z") + "-5c1e09ab"
	for s, skill := range sampleSkills {
		add := func(stage result.Stage, name string, line int, trials ...result.Trial) {
			c := &result.Case{
				ID: strings.TrimSuffix(fmt.Sprintf("%s/%s/%s", skill, stage, name), "/"), Group: skill, Stage: stage,
				File: skill + "/evals/evals.json", Line: line, Ending: ending(result.Pass, ""), Trials: trials,
			}
			if len(trials) > 0 {
				c.Ending, c.Seconds = trials[0].Ending, 0.6+8*random.Float64()
				c.Spent = assert.Usage{Calls: 1, InputTokens: 900 + random.IntN(900), OutputTokens: 180, Cost: 0.0031}
			}
			run.Cases = append(run.Cases, c)
		}
		add(result.Budget, "", 1)
		add(result.Audit, "suite_quality", 1)
		for i := range 36 {
			add(result.Triggers, fmt.Sprintf("prompt_%d", i+1), 3+i, sampleTrigger(skill, sampleSkills[(s+5)%len(sampleSkills)], i, random.Float64() < missRate))
		}
		for i := range 12 {
			add(result.Content, fmt.Sprintf("task_%d", i+1), 12*i+12, sampleContent(skill, 12*i+12, random.Float64()/missRate))
		}
	}
	return run
}

func sampleTrigger(skill, rival string, i int, miss bool) result.Trial {
	t := &result.Trigger{Skill: skill, Should: i < 24, Outcome: result.Triggered}
	switch {
	case !miss && t.Should:
		t.Loaded = []string{skill}
	case !miss:
	case !t.Should:
		t.Loaded, t.Outcome = []string{skill}, result.OverTrigger
	case i%3 == 0:
		t.Outcome = result.UnderTrigger
	default:
		t.Loaded, t.Outcome, t.Remedy = []string{rival}, result.Collision, "say in each description what the other skill is for"
	}
	trial := result.Trial{Ending: ending(result.Pass, ""), Agent: "openai", Trigger: t, Transcript: &result.Transcript{
		Turns: []assert.Turn{{Prompt: fmt.Sprintf("Scripted prompt %d about %s.", i+1, skill)}}, Skills: t.Loaded, Model: "scripted-model",
	}}
	if miss {
		trial.Ending = ending(result.Fail, string(t.Outcome)+": "+loaded(t))
	}
	return trial
}

// sampleContent fails if luck is under 1.5, and is an error or a skip just above that.
func sampleContent(skill string, line int, luck float64) result.Trial {
	file := skill + "/evals/evals.json"
	trial := result.Trial{
		Ending: ending(result.Pass, ""), Agent: "openai", JudgeModel: "scripted-judge",
		Checks: []result.Check{
			{File: file, Line: line + 2, Want: `file "prices.md" exists`, Outcome: result.Pass},
			{File: file, Line: line + 3, Want: "judge: Changes only the price that was asked for", Outcome: result.Pass,
				Found: "One price changed.", Verdict: &result.Verdict{Evidence: "The RG-40 now costs $34", Score: 1}},
		},
		Transcript: &result.Transcript{
			Model: "scripted-model", Skills: []string{skill},
			Turns:     []assert.Turn{{Prompt: "Set the price of the RG-40 to $34 in prices.md.", Reply: "The RG-40 now costs $34."}},
			ToolCalls: []assert.ToolCall{{Name: "read_file", Args: json.RawMessage(`{"path":"prices.md"}`), Result: "RG-40  $43\nRG-60  $58.50"}, {Name: "write_file"}},
			Changes:   []assert.Change{{Path: "prices.md", Kind: assert.Modified, Diff: "@@ -1,2 +1,2 @@\n-RG-40  $43\n+RG-40  $34\n RG-60  $58.50\n"}},
		},
	}
	switch {
	case luck < 1.5:
		trial.Ending = ending(result.Fail, "1 of 2 checks failed")
		trial.Checks[1].Outcome, trial.Checks[1].Found = result.Fail, "The price of the RG-60 changed too, which nobody asked for."
		trial.Checks[1].Verdict = &result.Verdict{Evidence: "I also rounded the RG-60"}
		trial.Transcript.Turns[0].Reply += " I also rounded the RG-60 to $59."
		trial.Transcript.Changes[0].Diff = "@@ -1,2 +1,2 @@\n-RG-40  $43\n-RG-60  $58.50\n+RG-40  $34\n+RG-60  $59\n"
	case luck < 2:
		return result.Trial{Ending: ending(result.Error, "could not evaluate: the endpoint answered 429 five times"), Agent: "openai"}
	case luck < 3:
		return result.Trial{Ending: ending(result.Skip, "it needs the shell, which the settings do not allow"), Agent: "openai"}
	}
	return trial
}
