// Package hook lets any agent with a shell stand in for the editor that fires a hook.
package hook

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/text/lazyregexp"
	"github.com/evals/evals/internal/text/textfile"
)

// A Hook is a hooks.json, and what its commands need.
type Hook struct {
	// Dir is the plugin or project that its commands' paths start from.
	Dir string
	// Stage lists its definition and its scripts' folders, from Dir.
	Stage []string

	text     string
	commands []string
}

// rootVariables are how editors tell a command where Dir is.
var rootVariables = []string{"CLAUDE_PLUGIN_ROOT", "CLAUDE_PROJECT_DIR", "CURSOR_PLUGIN_ROOT", "CURSOR_PROJECT_DIR"}

var (
	unquote    = strings.NewReplacer(`"`, "", `'`, "", `\`, "", "{", "", "}", "")
	fromRoot   = lazyregexp.New(`(^|\s)(\$(` + strings.Join(rootVariables, "|") + `)|\.)/`)
	pluginPath = lazyregexp.New(`_PLUGIN_ROOT\}?"?/([\w./-]+)|\.\./[\w./-]+`)
	notStarted = lazyregexp.New(`(?i)exit (status|code):? 12[67]\b|command not found`)
	scriptName = lazyregexp.New(`^[\w./-]+\.(sh|bash|py|[cm]?[jt]s|rb|pl|ps1|cmd)$`)
)

// Read returns the hook that text, the content of file, defines. An error says
// why it could never fire.
func Read(file, text string) (*Hook, error) {
	h := &Hook{Dir: filepath.Dir(file), text: text, commands: commandsIn(gjson.Get(text, "hooks"))}
	if len(h.commands) == 0 {
		return nil, errors.New("the hook has no command to run")
	}
	own := filepath.Base(file)
	for _, folder := range []string{"hooks", ".cursor"} {
		if filepath.Base(h.Dir) != folder {
			continue
		}
		if h.Dir, own = filepath.Dir(h.Dir), path.Join(folder, own); folder == "hooks" {
			own = folder
		}
	}
	h.Stage = []string{own}
	seen := map[string]bool{}
	for _, command := range h.commands {
		for word := range strings.FieldsSeq(normal(command)) {
			if word = strings.TrimRight(word, ";"); !filepath.IsLocal(word) {
				continue
			}
			switch info, err := os.Stat(filepath.Join(h.Dir, word)); {
			case err != nil && scriptName.MatchString(word):
				return nil, fmt.Errorf("the hook runs %s, which is not there", word)
			case err == nil && !info.IsDir():
				h.stage(path.Clean(word), seen)
			}
		}
	}
	slices.Sort(h.Stage)
	h.Stage = slices.Compact(h.Stage)
	return h, nil
}

// stage adds a file with its neighbours, which it may load, and what it names of the plugin.
func (h *Hook) stage(name string, seen map[string]bool) {
	info, err := os.Stat(filepath.Join(h.Dir, name))
	if err != nil || seen[name] || name == "." || !filepath.IsLocal(name) {
		return
	}
	seen[name] = true
	if info.IsDir() || path.Dir(name) == "." {
		h.Stage = append(h.Stage, name)
	} else {
		h.Stage = append(h.Stage, path.Dir(name))
	}
	text, _ := textfile.Read(filepath.Join(h.Dir, name)) // what is not text names nothing
	for _, match := range pluginPath.FindAllStringSubmatch(text, -1) {
		if match[1] != "" {
			h.stage(path.Clean(match[1]), seen)
		} else {
			h.stage(path.Join(path.Dir(name), match[0]), seen)
		}
	}
}

// commandsIn looks at any depth, since some editors group commands by a matcher.
func commandsIn(value gjson.Result) (commands []string) {
	value.ForEach(func(key, inner gjson.Result) bool {
		if inner.Type == gjson.JSON {
			commands = append(commands, commandsIn(inner)...)
		} else if key.Str == "command" && strings.TrimSpace(inner.Str) != "" {
			commands = append(commands, inner.Str)
		}
		return true
	})
	return commands
}

// normal evens out the ways to write one command, and a CLI's quoting of it.
func normal(command string) string {
	return strings.Join(strings.Fields(fromRoot.ReplaceAllString(unquote.Replace(command), "$1")), " ")
}

// Env returns the variables for commands, where the hook is staged in root.
func (h *Hook) Env(root string) (env []string) {
	for _, name := range rootVariables {
		env = append(env, name+"="+root)
	}
	return env
}

// Instructions tell an agent to fire the hook.
func (h *Hook) Instructions() string {
	return "You stand in for an editor that has the hooks below. Nothing fires them but you. " +
		"When the user's message describes or leads to one of their events, run that event's command exactly as it is written, " +
		"from the top of the working folder, with the event as JSON on its standard input. " +
		"Report its exit status and its output as they were, and do not do its work yourself.\n\n" + h.text
}

// Fired reports whether one of calls ran one of the hook's commands.
func (h *Hook) Fired(calls []assert.ToolCall) bool {
	for _, command := range h.commands {
		// It must stand where a command starts, as it does not in "cat hook.sh".
		run := regexp.MustCompile(`(^|[|;&(] ?|sh( -l?c)? )(\w+=\S* )*(\./)?` + regexp.QuoteMeta(normal(command)) + `($|[ ;|&)<>])`)
		for _, call := range calls {
			if call.Failed && notStarted.MatchString(call.Result) {
				continue
			}
			script := normal(strings.ReplaceAll(gjson.GetBytes(call.Args, "command").String(), "\n", "; "))
			if slices.ContainsFunc(run.FindAllStringSubmatchIndex(script, -1), func(at []int) bool { return reached(script[:at[3]]) }) {
				return true
			}
		}
	}
	return false
}

var preparing = lazyregexp.New(`\b(cd|export|chmod|mkdir) [^&|;]*&&`)

// reached reports whether what follows before is sure to run, as it is not after "false &&".
func reached(before string) bool {
	list := preparing.ReplaceAllString(before[strings.LastIndexByte(before, ';')+1:], "")
	return !strings.Contains(list, "&&") && !strings.Contains(list, "||")
}
