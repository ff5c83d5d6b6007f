package agent_test

import (
	"context"
	"fmt"

	"github.com/evals/evals/evaltest/agent"
	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/testutil/scripted"
)

func ExampleOpenAI() {
	// In your tests, an endpoint and -tags evals_live take the place of these three lines.
	server := scripted.New(scripted.Sequence(scripted.LoadSkills("pdf"), scripted.Text("A scripted reply.")))
	defer server.Close()
	ctx := tape.WithLive(context.Background(), true)

	subject := agent.OpenAI(agent.Endpoint(server.URL, ""), agent.Model("scripted"), agent.MaxTurns(10))
	out, err := subject.Run(ctx, agent.Task{
		Prompt: "Merge these two PDFs.",
		Skills: []agent.Skill{{Name: "pdf", Description: "Merge and split PDF files.", Body: "Keep the page order."}},
	})
	fmt.Println(out.Skills, out.Reply, err)
	// Output: [pdf] A scripted reply. <nil>
}
