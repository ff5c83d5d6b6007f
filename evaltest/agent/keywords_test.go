package agent_test

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/evaltest/agent"
	"github.com/evals/evals/internal/agents"
)

func TestKeywords(t *testing.T) {
	router, skills := agent.Keywords(), slices.Clone(twoSkills)
	route := func(prompt string) assert.Output {
		out, err := router.Run(t.Context(), agent.Task{Prompt: prompt, Skills: skills, TriggerOnly: true})
		require.NoError(t, err)
		return out
	}
	require.Equal(t, assert.Output{Prompt: "tune my query", Skills: []string{"sql"}, Model: "keywords (lexical stand-in)"}, route("tune my query"))
	require.Empty(t, route("rotate a page").Skills)

	skills[0].Description = "Rotate pages."
	require.Equal(t, []string{"pdf"}, route("rotate a page").Skills, "an edited catalogue is indexed afresh")

	_, err := router.Run(t.Context(), agent.Task{Skills: skills})
	require.EqualError(t, err, "the keywords agent only chooses skills, in trigger cases; set EVALS_AGENT to another for the rest")
	require.Equal(t, agents.Spec{Name: "keywords", StandIn: true}, agents.SpecOf(router))
}

func TestKeywordsKeepsItsIndex(t *testing.T) {
	router, task := agent.Keywords(), agent.Task{Prompt: "topic7", TriggerOnly: true}
	for i := range 500 {
		task.Skills = append(task.Skills, agent.Skill{Name: fmt.Sprint("topic", i)})
	}
	allocations := testing.AllocsPerRun(5, func() {
		_, err := router.Run(t.Context(), task)
		require.NoError(t, err)
	})
	require.Less(t, allocations, 50.0)
}

func ExampleKeywords() {
	out, err := agent.Keywords().Run(context.Background(), agent.Task{
		Prompt:      "Could you merge these two PDFs?",
		TriggerOnly: true,
		Skills: []agent.Skill{
			{Name: "pdf", Description: "Merge, split and fill in PDF files."},
			{Name: "sql", Description: "Write and tune SQL queries."},
		},
	})
	fmt.Println(out.Skills, err)
	// Output: [pdf] <nil>
}

var twoSkills = []agent.Skill{
	{Name: "pdf", Description: "Merge and\n  split PDF files.", Body: "PDF BODY", Path: ".agents/skills/pdf"},
	{Name: "sql", Description: "Tune SQL queries.", Body: "SQL BODY", Path: ".agents/skills/sql"},
}
