package agent

import "github.com/evals/evals/internal/agents/program"

// Command adapts a program that reads a message on stdin and writes its reply
// on stdout. It is run once for each turn, with the test's environment less
// GIT_DIR and its kind, and any exit status but 0 is an error. If it calls a
// model, wrap it in [Paid].
//
// It runs in the case's throwaway folder. So that it still finds its script,
// name and any argument that names a file from the test's folder, or a folder
// written with a leading ./ or ../, are made absolute.
//
// Under [Paid], its recordings depend on its command line and its script.
func Command(name string, args ...string) Agent {
	return program.New(program.Config{Argv: append([]string{name}, args...)})
}

// CommandJSON is [Command] for a program that needs the whole conversation, or
// can report more than text. For each turn it reads one JSON object:
//
//	{"prompt": "...", "history": [{"prompt": "...", "reply": "..."}],
//	 "instructions": "...", "follow": "pdf", "trigger_only": false, "model": "...",
//	 "vars": {"column": "..."},
//	 "skills": [{"name": "pdf", "description": "...", "body": "...", "path": "..."}]}
//
// and writes one, in which only "reply" is required:
//
//	{"reply": "...", "tool_calls": [{"name": "...", "args": {}, "result": "...", "failed": false}],
//	 "context": ["a retrieved document"], "skills": ["pdf"],
//	 "model": "...", "usage": {"input_tokens": 0, "output_tokens": 0, "cost": 0}}
//
// An unknown key in the answer is an error, since a mistyped "tool_calls" would
// otherwise read as no calls.
func CommandJSON(name string, args ...string) Agent {
	return program.New(program.Config{Argv: append([]string{name}, args...), JSON: true})
}
