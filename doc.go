// Package evals is the front page of a library that runs evals of AI agents and
// agent skills as Go tests. It exports nothing.
//
// An eval is a file that gives an agent a task and says what must be true of
// its answer:
//
//	## quotes the real price
//	task: What does the RG-40 cost?
//	expect:
//	  - contains: costs $34
//	  - judge: answers in one sentence
//
// One call turns a folder of them into subtests:
//
//	func TestEvals(t *testing.T) {
//		evaltest.Run(t, "evals", evaltest.WithAgent(agent.Text(bot.Reply)))
//	}
//
// # Promises
//
// No surprise bill. No model is called without the build tag evals_live, or
// under -short. -run filters before anything is spent, and the judge is asked
// only when every free check has passed.
//
// No false pass. A case ends as pass, fail, error or skip. A crash, a timeout or
// an unreadable verdict is an error, which fails the test and which no negation
// inverts. A case with a check that did not run is a skip.
//
// Files as they are. The eval files that other tools use run unchanged.
//
// Hands off the working tree. Agents work in a throwaway folder that does not
// hold the suite that grades them, and a plain go test writes nothing.
//
// Pay once. A recorded run is regraded for free in every go test, until
// something that it depends on changes.
//
// # Packages
//
//   - [github.com/evals/evals/evaltest] runs and checks eval files in a test.
//   - [github.com/evals/evals/evaltest/agent] adapts your code, a program,
//     an endpoint or a coding agent into the subject of an eval.
//   - [github.com/evals/evals/assert] has the matchers, for eval files and
//     for tests written by hand.
//   - [github.com/evals/evals/judge] has a model grade criteria written in prose.
//   - [github.com/evals/evals/discover] reads eval files into cases, for
//     tools of your own.
//   - [github.com/evals/evals/cmd/evals] is the same engine in a shell.
//
// The manual is in the repository's docs folder.
package evals
