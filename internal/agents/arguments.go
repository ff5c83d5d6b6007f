package agents

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/evals/evals/internal/text/lazyregexp"
)

var (
	// placeholder also matches an escaped one and a price, which are not filled.
	placeholder = lazyregexp.New(`\\?\$(?:ARGUMENTS\[(\d+)\]|ARGUMENTS|(\d+(?:\.\d+)?)\b)`)
	argument    = lazyregexp.New(`"([^"]*)"|'([^']*)'|(\S+)`)
)

// Arguments returns what a prompt passes to the named command or skill: all of
// it, or what follows /name or /plugin:name.
func Arguments(prompt, name string) string {
	prompt = strings.TrimSpace(prompt)
	first := prompt
	if end := strings.IndexFunc(prompt, unicode.IsSpace); end >= 0 {
		first = prompt[:end]
	}
	if first == "/"+name || strings.HasPrefix(first, "/") && strings.HasSuffix(first, ":"+name) {
		return strings.TrimSpace(prompt[len(first):])
	}
	return prompt
}

// FillArguments fills $ARGUMENTS, $ARGUMENTS[n] and $n as Claude Code does: words
// count from 0, and a placeholder with no word stays.
func FillArguments(body, arguments string) string {
	words := argument.FindAllStringSubmatch(arguments, -1)
	return placeholder.ReplaceAllStringFunc(body, func(written string) string {
		if unescaped, ok := strings.CutPrefix(written, `\`); ok {
			return unescaped
		}
		if written == "$ARGUMENTS" {
			return arguments
		}
		n, err := strconv.Atoi(strings.Join(placeholder.FindStringSubmatch(written)[1:], ""))
		if err != nil || n >= len(words) {
			return written
		}
		return strings.Join(words[n][1:], "")
	})
}

// FillPluginRoot puts a plugin's folder in place of the variable that stands for it.
func FillPluginRoot(body, dir string) string {
	return strings.ReplaceAll(body, "${CLAUDE_PLUGIN_ROOT}", dir)
}
