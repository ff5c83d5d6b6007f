package agent_test

import (
	"context"
	"fmt"
	"os"
	"strings"

	openai "github.com/sashabaranov/go-openai"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/evaltest/agent"
)

func ExampleText() {
	shout := agent.Text(func(_ context.Context, prompt string) (string, error) {
		return strings.ToUpper(prompt), nil
	})
	out, _ := shout.Run(context.Background(), agent.Task{Prompt: "hello", FollowUps: []string{"again"}})
	fmt.Println(out.Text())
	// Output:
	// HELLO
	//
	// AGAIN
}

func ExampleFunc() {
	clerk := agent.Func(func(context.Context, agent.Task) (assert.Output, error) {
		return assert.Output{
			Reply:     "Order 7 has shipped.",
			ToolCalls: []assert.ToolCall{{Name: "find_order", Args: []byte(`{"id":7}`)}},
		}, nil
	})
	out, _ := clerk.Run(context.Background(), agent.Task{Prompt: "Where is order 7?"})
	fmt.Println(out.ToolCalls[0].Name, "-", out.Reply)
	// Output: find_order - Order 7 has shipped.
}

// The program calls a model, so it is marked as paid. Its recordings go stale
// when bot.py or a prompt changes.
func ExamplePaid() {
	bot := agent.Paid(agent.Command("python3", "bot.py"), "prompts/*.txt")
	_ = bot // evaltest.Run(t, "evals", evaltest.WithAgent(bot))
}

func ExampleHTTPClient() {
	config := openai.DefaultConfig(os.Getenv("OPENAI_API_KEY"))
	config.HTTPClient = agent.HTTPClient()
	client := openai.NewClientWithConfig(config)

	bot := agent.Text(func(ctx context.Context, prompt string) (string, error) {
		resp, err := client.CreateChatCompletion(ctx, openai.ChatCompletionRequest{
			Model:    "my-model",
			Messages: []openai.ChatCompletionMessage{{Role: "user", Content: prompt}},
		})
		if err != nil {
			return "", err
		}
		return resp.Choices[0].Message.Content, nil
	})
	_ = bot // evaltest.Run(t, "evals", evaltest.WithAgent(bot))
}
