// Package evaltest runs eval files as go test subtests.
//
//	func TestEvals(t *testing.T) {
//		bot := support.New(agent.HTTPClient())
//		evaltest.Run(t, "evals", evaltest.WithAgent(agent.Text(bot.Reply)))
//	}
//
// # Modes
//
// Free agents and checks run in every mode. What happens to a model call
// depends on the command:
//
//	go test ./...
//		Replayed from its recording. A stale recording fails, and a call that
//		has none skips.
//	go test -tags evals_live -count=1 -timeout 0 ./...
//		Made afresh.
//	EVALS_RECORD=1 go test -tags evals_live -count=1 -timeout 0 ./...
//		Replayed if its recording is fresh, and otherwise made and saved.
//
// With -short, each of these behaves like the first.
//
// # Subtests
//
// An eval of an agent is TestEvals/<eval>/<case>. A skill has
// TestEvals/<skill>/budget and TestEvals/<skill>/<stage>/<case>, where the
// stages are audit, triggers and content, so -run 'TestEvals//triggers' picks a
// stage. The filter applies before anything is spent.
//
// # Settings
//
// A setting comes from an [Option], else from its EVALS_ variable, else from the
// nearest .evals/config.yml, else from its default. docs/settings.md lists them.
package evaltest
