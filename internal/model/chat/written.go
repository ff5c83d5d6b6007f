package chat

import (
	"slices"
	"strings"

	"github.com/evals/evals/internal/text/lazyregexp"
)

// writtenCalls match a tool call that the server left in the text, as it does
// when it has no parser for the model's template. Group 1 holds the tool's name.
var writtenCalls = []*lazyregexp.Regexp{
	// After a template's marker.
	lazyregexp.New(`(?is)(?:<[^<>\s]*(?:tool.?(?:call|use|sep)|function|invoke|python_tag)|\[TOOL_(?:CALLS|REQUEST)\]|` + "```tool" + `|\bto=)(.{1,120})`),
	// As a tag of its own.
	lazyregexp.New(`(?m)^\s*<(\w+)[\s/>]`),
	// As JSON, with the arguments before or after the name. A tool's definition has a description there.
	lazyregexp.New(`["'](?:name|tool|tool_name|function|action|recipient_name)["']\s*:\s*["']([\w.]+)["']\s*,\s*["']\w*(?:arguments|args|parameters|params|input)["']`),
	lazyregexp.New(`(?s)["'](?:arguments|args|parameters)["']\s*:.*?["']name["']\s*:\s*["']([\w.]+)["']\s*\}`),
	// As the reply's first line, or its last. Amid other lines it is more likely code.
	lazyregexp.New("^\\s*(?:```\\w*\\s+)?[`\\[]?([\\w.]+)(?:\\((?:.*\\)[`\\]]*)?\\s*(?m:$)|\\s*\\{|\\[ARGS\\])"),
	lazyregexp.New("\n[`\\[]?([\\w.]+)(?:\\(| ?\\{).*[)}][`\\]]?\\s*$"),
}

var word = lazyregexp.New(`\w+`)

// writtenCall returns the tool that m calls only in its text, or "".
func writtenCall(m Message, offered []Tool) string {
	uncalled := slices.DeleteFunc(slices.Clone(offered), func(t Tool) bool {
		return !strings.Contains(m.Text, t.Name) || slices.ContainsFunc(m.Calls, func(c Call) bool { return c.Name == t.Name })
	})
	for _, tool := range uncalled {
		for _, pattern := range writtenCalls {
			for _, match := range pattern.FindAllStringSubmatch(m.Text, -1) {
				if slices.Contains(word.FindAllString(match[1], -1), tool.Name) {
					return tool.Name
				}
			}
		}
	}
	return ""
}

// CallAsText returns the error for a reply whose text holds a call to tool.
func CallAsText(tool, text string) error {
	return flawf("its call to %s came as text, so the server cannot read this model's tool calls; check its chat template and tool parser: %s", tool, quote(text))
}
