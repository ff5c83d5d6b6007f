package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evals/evals/internal/agents"
	"github.com/evals/evals/internal/sys/repo"
	"github.com/evals/evals/internal/text/lazyregexp"
)

// Gemini is Google's Gemini CLI.
var Gemini = &CLI{
	Name:       "gemini",
	npmPackage: "@google/gemini-cli",
	keyVars:    []string{"GEMINI_API_KEY"},
	urlVar:     "GOOGLE_GEMINI_BASE_URL",
	skillsDir:  ".gemini/skills",
	toolPrefix: geminiMCPPrefix,
	addedArg:   "wait_for_previous",
	pluginsDir: ".gemini/extensions",
	manifest:   "gemini-extension.json",
	configure:  configureGemini,
	read:       readGemini,
	unwanted:   geminiProjectFiles,
	literal:    geminiLiteral,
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
  "context": %s,
  "experimental": {"enableAgents": %t},
  "mcpServers": %s,
  "hooksConfig": {"enabled": false},
  "advanced": {"ignoreLocalEnv": true},
  "privacy": {"usageStatisticsEnabled": false}
}`

// A tool that is denied outright is not offered to the model.
const geminiPolicy = `[[rule]]
toolName = "*"
decision = "deny"
priority = 900
`

const geminiAllowance = `
[[rule]]
toolName = %s
decision = "allow"
priority = 950
allowRedirection = true
`

// geminiBareContext keeps it from looking for a GEMINI.md above the scratch folder.
const geminiBareContext = `{"memoryBoundaryMarkers": [], "includeDirectoryTree": false}`

func configureGemini(s *session) (args, env []string, err error) {
	config := filepath.Join(s.home, ".gemini")
	args = []string{"--output-format", "stream-json", "--skip-trust"}
	args = withFlag(args, "--model", s.task.Model)
	args = withFlag(args, "--resume", s.id)
	env = []string{
		"GEMINI_CLI_HOME=" + s.home, "GEMINI_CLI_NO_RELAUNCH=true",
		// Only its telemetry says why a reply ended. That goes to a file, and nowhere else.
		"GEMINI_TELEMETRY_ENABLED=true", "GEMINI_TELEMETRY_TARGET=local", "GEMINI_TELEMETRY_LOG_PROMPTS=false",
		"GEMINI_TELEMETRY_OUTFILE=" + geminiTelemetry(s),
	}

	policy, context := geminiPolicy, geminiBareContext
	if s.task.bare {
		file := filepath.Join(config, "system.md")
		env, err = append(env, "GEMINI_SYSTEM_MD="+file), writeFile(file, s.instructions())
	} else {
		policy += fmt.Sprintf(geminiAllowance, quote(geminiTools(&s.task)))
		context = fmt.Sprintf(`{"includeDirectories": %s}`, quote(s.readable()))
		err = writeFile(filepath.Join(config, "GEMINI.md"), withoutImports(s.instructions()))
	}
	bundled := slices.DeleteFunc([]string{"skill-creator", "antigravity-support"}, func(name string) bool {
		_, staged := s.task.skill(name)
		return staged
	})
	settings := fmt.Sprintf(geminiSettings, quote(s.cli.keyVars), 1+retries, cmp.Or(s.turnLimit(), "-1"), quote(bundled), context, !s.task.bare, s.mcpServers(`"trust": true`))
	world, worldErr := geminiWorld(s)
	env, err = append(env, world...), errors.Join(err, worldErr)
	return append(args, s.config.Args...), env, errors.Join(err,
		writeFile(geminiTelemetry(s), ""),
		writeFile(filepath.Join(config, "settings.json"), settings),
		writeFile(filepath.Join(config, "policies", "evals.toml"), policy))
}

func geminiTelemetry(s *session) string { return filepath.Join(s.home, ".gemini", "telemetry.json") }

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
	return append(tools, task.toolNames(geminiMCPPrefix)...)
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

// atPath matches what Gemini CLI may take for a path to read.
var atPath = lazyregexp.New(`\\?@"?[\w./\\-]+`)

// geminiLiteral escapes each @path that Gemini CLI would find and read, which in
// an empty folder is only that folder or its own files. The backslash reaches the
// model, so every other @ is left alone.
func geminiLiteral(s *session, prompt string) string {
	return atPath.ReplaceAllStringFunc(prompt, func(mention string) string {
		name := slashed(strings.TrimLeft(mention, `@"`))
		for _, name := range []string{name, strings.TrimSuffix(name, ".")} { // a sentence may end there
			found := filepath.Join(s.dir, name)
			if mention[0] == '@' && name != "" && name[0] != '/' && (found == s.dir || repo.Contains(s.home, found)) {
				return `\` + mention
			}
		}
		return mention
	})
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
