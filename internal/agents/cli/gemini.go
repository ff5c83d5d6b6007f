package cli

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/evals/evals/internal/agents"
	"github.com/evals/evals/internal/sys/proc"
)

// Gemini is Google's Gemini CLI.
var Gemini = &CLI{
	Name:       "gemini",
	npmPackage: "@google/gemini-cli",
	keyVars:    []string{"GEMINI_API_KEY"},
	urlVar:     "GOOGLE_GEMINI_BASE_URL",
	skillsDir:  ".gemini/skills",
	configure:  configureGemini,
	read:       readGemini,
	unwanted:   geminiProjectFiles,
	complete:   completeGemini,
}

const geminiSettings = `{
  "security": {
    "auth": {"selectedType": "gemini-api-key"},
    "environmentVariableRedaction": {"enabled": true, "blocked": %s}
  },
  "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false, "maxAttempts": %d},
  "model": {"maxSessionTurns": %s},
  "skills": {"disabled": %s},
  "context": {"includeDirectories": %s},
  "hooksConfig": {"enabled": false},
  "advanced": {"ignoreLocalEnv": true},
  "privacy": {"usageStatisticsEnabled": false},
  "telemetry": {"enabled": false}
}`

// A tool that is denied outright is not offered to the model.
const geminiPolicy = `[[rule]]
toolName = "*"
decision = "deny"
priority = 900

[[rule]]
toolName = %s
decision = "allow"
priority = 950
allowRedirection = true
`

func configureGemini(s *session) (args, env []string, err error) {
	config := filepath.Join(s.home, ".gemini")
	args = []string{"--output-format", "stream-json", "--skip-trust"}
	args = withFlag(args, "--model", s.task.Model)
	args = withFlag(args, "--resume", s.id)
	env = []string{"GEMINI_CLI_HOME=" + s.home, "GEMINI_CLI_NO_RELAUNCH=true"}

	bundled := slices.DeleteFunc([]string{"skill-creator", "antigravity-support"}, func(name string) bool {
		_, staged := s.task.skill(name)
		return staged
	})
	settings := fmt.Sprintf(geminiSettings, quote(s.cli.keyVars), 1+retries,
		cmp.Or(s.turnLimit(), "-1"), quote(bundled), quote([]string{s.root, s.skillsHome()}))
	return append(args, s.config.Args...), env, errors.Join(
		writeFile(filepath.Join(config, "settings.json"), settings),
		writeFile(filepath.Join(config, "policies", "evals.toml"), fmt.Sprintf(geminiPolicy, quote(geminiTools(&s.task)))),
		writeFile(filepath.Join(config, "GEMINI.md"), withoutImports(s.instructions())))
}

func geminiTools(task *task) []string {
	tools := []string{"activate_skill"}
	if !task.TriggerOnly {
		tools = append(tools, "read_file", "read_many_files", "list_directory", "glob", "grep_search")
	}
	if task.mayWrite() {
		tools = append(tools, "write_file", "replace")
	}
	if task.mayRunCommands() {
		tools = append(tools, "run_shell_command")
	}
	return tools
}

// withoutImports fences text in which GEMINI.md would take an @word for a file to import.
func withoutImports(text string) string {
	if !slices.ContainsFunc(strings.Fields(text), func(word string) bool { return word[0] == '@' }) {
		return text
	}
	fence := "```"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	return fence + "\n" + text + "\n" + fence
}

// geminiProjectFiles lists the project's own settings and skills. Gemini CLI
// runs only in a folder that it trusts, and there they override the user's.
func geminiProjectFiles(s *session) []string {
	var paths []string
	for _, dir := range s.levels() {
		paths = append(paths, filepath.Join(dir, ".gemini"))
	}
	skills := filepath.Join(s.dir, sharedSkills)
	for _, folder := range []string{filepath.Dir(skills), skills} {
		if !isFolder(folder) {
			return append(paths, folder)
		}
	}
	entries, err := os.ReadDir(skills)
	if err != nil {
		return append(paths, skills)
	}
	for _, entry := range entries {
		path := filepath.Join(skills, entry.Name())
		if !slices.ContainsFunc(s.task.Skills, func(skill agents.Skill) bool { return s.originOf(skill) == path }) {
			paths = append(paths, path)
		}
	}
	return paths
}

func readGemini(t *turn, event gjson.Result) {
	switch event.Get("type").String() {
	case "init":
		t.session = event.Get("session_id").String()
		if model := event.Get("model").String(); !strings.HasPrefix(model, "auto") {
			t.model = model
		}
	case "message":
		if event.Get("role").String() == "assistant" {
			t.sayMore(event.Get("content").String())
		}
	case "tool_use":
		t.called(event.Get("tool_id").String(), event.Get("tool_name").String(), raw(event.Get("parameters")))
	case "tool_result":
		result := cmp.Or(event.Get("output").String(), event.Get("error.message").String())
		call := t.returned(event.Get("tool_id").String(), result, event.Get("status").String() != "success")
		switch call.Name {
		case "activate_skill":
			t.skillCalled(gjson.GetBytes(call.Args, "name").String(), call)
		case "read_file":
			t.fileRead(call)
		}
	case "error":
		if t.notice = event.Get("message").String(); event.Get("severity").String() == "error" {
			t.failure = cmp.Or(t.notice, unexplained)
		}
	case "result":
		readGeminiResult(t, event)
	}
}

func readGeminiResult(t *turn, event gjson.Result) {
	t.ended = true
	// A lesser model may route the request. The one that answered read the most.
	var most int64
	for model, used := range event.Get("stats.models").ForEach {
		input := used.Get("input_tokens").Int()
		// Thinking is paid for as output, and is only in the total.
		t.spent(model.String(), input, max(used.Get("output_tokens").Int(), used.Get("total_tokens").Int()-input), 0)
		if input > 0 && input >= most {
			t.model, most = model.String(), input
		}
	}
	switch {
	case event.Get("error.type").String() == "FatalTurnLimitedError":
		t.atLimit = true
	case event.Get("status").String() != "success":
		t.failure = cmp.Or(event.Get("error.message").String(), t.notice, unexplained)
	}
}

// completeGemini recognises a refused key. The HTTP status is only in the exit
// code, and Google's own endpoint answers a bad key with a 400.
func completeGemini(_ *session, t *turn, result proc.Result) {
	t.badKey = t.failure != "" && (result.ExitCode%256 == http.StatusUnauthorized%256 || strings.Contains(t.failure, "API key not valid"))
}
