package agent

import (
	"github.com/evals/evals/internal/agents"
	"github.com/evals/evals/internal/agents/cli"
)

// Claude returns Claude Code as an agent. It signs in with ANTHROPIC_API_KEY,
// ANTHROPIC_AUTH_TOKEN or CLAUDE_CODE_OAUTH_TOKEN, at ANTHROPIC_BASE_URL if
// that is set. With none of them, it uses the login that Claude Code has stored.
//
// Like [Codex] and [Gemini], it is gated as a model call, and runs in a scratch
// HOME with few environment variables: no setting, hook, MCP server or
// skill of the user's or the project's is loaded.
func Claude(opts ...Option) Agent { return newCLI("Claude", cli.Claude, opts) }

// Codex returns OpenAI's Codex CLI as an agent. It signs in with CODEX_API_KEY
// or OPENAI_API_KEY, at OPENAI_BASE_URL if that is set.
//
// Codex reads files and skills through its shell, so that is always on, inside
// its own sandbox. It cannot honour [MaxTurns].
//
// Unless the shell is allowed, a command reads only the workspace, the skills, the
// system's folders and those on PATH outside the user's home and project. A trigger
// run is stopped at its first skill, so its tokens may be missing or too few.
func Codex(opts ...Option) Agent { return newCLI("Codex", cli.Codex, opts) }

// Gemini returns Google's Gemini CLI as an agent. It signs in with
// GEMINI_API_KEY, at GOOGLE_GEMINI_BASE_URL if that is set.
//
// Its telemetry shows the finish reason OTHER as a normal stop, so such a reply is
// graded.
func Gemini(opts ...Option) Agent { return newCLI("Gemini", cli.Gemini, opts) }

func newCLI(constructor string, program *cli.CLI, opts []Option) Agent {
	o := applyOptions(opts)
	runner := cli.New(program, cli.Config{
		Program: o.program, Args: o.args, PassEnv: o.passEnv, BaseURL: o.baseURL, Key: o.key, MaxTurns: o.maxTurns,
	})
	return o.known(agents.Spec{Name: program.Name, Opaque: true, MoreTools: len(o.args) > 0, Completer: runner}, unsuited(constructor, o.openAIOnly), runner)
}
