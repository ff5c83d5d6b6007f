package cli

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// Claude is Claude Code.
var Claude = &CLI{
	Name:         "claude",
	npmPackage:   "@anthropic-ai/claude-code",
	keyVars:      []string{"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"},
	urlVar:       "ANTHROPIC_BASE_URL",
	skillsDir:    ".claude/skills",
	runningUsage: true,
	configure:    configureClaude,
	read:         readClaude,
}

const claudeSettings = `{
  "disableAllHooks": true,
  "disableBundledSkills": true,
  "skillOverrides": {"plugin-authoring": "off"},
  "disableSkillShellExecution": %t,
  "autoMemoryEnabled": false,
  "permissions": {"additionalDirectories": %s}
}`

func configureClaude(s *session) (args, env []string, err error) {
	config := filepath.Join(s.home, ".claude")
	// Of the setting sources only "user", the scratch HOME, is on: the project's
	// would bring its skills, hooks, plugins and variables.
	args = []string{"--print", "--output-format", "stream-json", "--verbose", "--setting-sources", "user", "--strict-mcp-config"}
	args = append(args, claudeTools(&s.task)...)
	args = withFlag(args, "--max-turns", s.turnLimit())
	args = withFlag(args, "--model", s.task.Model)
	args = withFlag(args, "--effort", s.task.Effort)
	args = withFlag(args, "--resume", s.id)
	if text := s.instructions(); text != "" {
		file := filepath.Join(config, "instructions.md")
		args, err = withFlag(args, "--append-system-prompt-file", file), writeFile(file, text)
	}

	beforeCommands := filepath.Join(config, "before-commands.sh")
	env = []string{
		"CLAUDE_CONFIG_DIR=" + config,
		"CLAUDE_ENV_FILE=" + beforeCommands,
		"CLAUDE_CODE_MAX_RETRIES=" + strconv.Itoa(retries),
		"CLAUDE_CODE_DISABLE_BACKGROUND_TASKS=1",
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_TELEMETRY=1", "DISABLE_AUTOUPDATER=1", "DISABLE_ERROR_REPORTING=1",
	}
	settings := fmt.Sprintf(claudeSettings, !s.task.mayRunCommands(), quote([]string{s.root, s.skillsHome()}))
	return append(args, s.config.Args...), env, errors.Join(err,
		writeFile(filepath.Join(config, "settings.json"), settings),
		writeFile(filepath.Join(config, "CLAUDE.md"), claudeMemory(s)),
		writeFile(beforeCommands, "unset "+strings.Join(s.cli.keyVars, " ")+"\n"))
}

// claudeTools allows no file tool by name, which would allow it everywhere. The
// permission mode allows them inside the workspace.
func claudeTools(task *task) []string {
	tools, allowed, mode := "Skill", "Skill", "dontAsk"
	if !task.TriggerOnly {
		tools += ",Read,Glob,Grep"
	}
	if task.mayWrite() {
		tools, mode = tools+",Write,Edit,NotebookEdit", "acceptEdits"
	}
	if task.mayRunCommands() {
		tools, allowed = tools+",Bash", allowed+",Bash"
	}
	return []string{"--tools", tools, "--allowedTools", allowed, "--permission-mode", mode}
}

// claudeMemory imports the workspace's CLAUDE.md files, which are lost with the
// project's settings.
func claudeMemory(s *session) string {
	var imports strings.Builder
	for _, dir := range s.levels() {
		for _, file := range []string{filepath.Join(dir, "CLAUDE.md"), filepath.Join(dir, ".claude", "CLAUDE.md")} {
			if _, err := os.Stat(file); err == nil {
				fmt.Fprintf(&imports, "@%s\n", strings.ReplaceAll(filepath.ToSlash(file), " ", `\ `))
			}
		}
	}
	return imports.String()
}

func readClaude(t *turn, event gjson.Result) {
	t.session = cmp.Or(event.Get("session_id").String(), t.session)
	switch event.Get("type").String() {
	case "system":
		readClaudeSystem(t, event)
	case "assistant":
		readClaudeMessage(t, event)
	case "user":
		for _, block := range event.Get("message.content").Array() {
			call := t.returned(block.Get("tool_use_id").String(), textOf(block.Get("content")), block.Get("is_error").Bool())
			switch call.Name {
			case "Skill":
				t.skillCalled(strings.TrimPrefix(gjson.GetBytes(call.Args, "skill").String(), "/"), call)
			case "Read":
				t.fileRead(call)
			}
		}
	case "result":
		readClaudeResult(t, event)
	}
}

func readClaudeSystem(t *turn, event gjson.Result) {
	switch event.Get("subtype").String() {
	case "init":
		t.model = event.Get("model").String()
	case "api_retry":
		status := event.Get("error_status")
		t.notice = strings.TrimSpace(status.String() + " " + event.Get("error").String())
		if status.Int() == http.StatusUnauthorized {
			t.failure, t.badKey = t.notice, true
		}
	}
}

func readClaudeMessage(t *turn, event gjson.Result) {
	model := event.Get("message.model").String()
	if model == "<synthetic>" {
		return // the CLI's words, not the model's
	}
	own := event.Get("parent_tool_use_id").String() == "" // else a subagent's
	if own {
		t.model = cmp.Or(model, t.model)
	}
	for _, block := range event.Get("message.content").Array() {
		switch kind := block.Get("type").String(); {
		case kind == "text" && own:
			t.say(block.Get("text").String())
		case kind == "tool_use":
			t.called(block.Get("id").String(), block.Get("name").String(), raw(block.Get("input")))
		}
	}
}

func readClaudeResult(t *turn, event gjson.Result) {
	t.ended = true
	// Unlike "usage", this counts subagents.
	for model, used := range event.Get("modelUsage").Map() {
		input := used.Get("inputTokens").Int() + used.Get("cacheReadInputTokens").Int() + used.Get("cacheCreationInputTokens").Int()
		cost := used.Get("costUSD").Float()
		if used.Get("costBasis").String() == "unknown" {
			cost = 0 // a guess, where the host's prices may know
		}
		t.spent(model, input, used.Get("outputTokens").Int(), cost)
	}
	switch subtype := event.Get("subtype").String(); {
	case subtype == "error_max_turns":
		t.atLimit = true
	case subtype != "success" || event.Get("is_error").Bool():
		t.failure = cmp.Or(event.Get("result").String(), event.Get("errors.0").String(), subtype, unexplained)
		t.badKey = event.Get("api_error_status").Int() == http.StatusUnauthorized
	}
}
