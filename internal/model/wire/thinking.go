package wire

import (
	"encoding/json"
	"strings"
	"unicode/utf8"

	"github.com/evals/evals/internal/text/lazyregexp"
)

var (
	thinkingTags = lazyregexp.New(`(?i:</?(?:\w+:)?(?:think|thinking|thoughts?)>)|\[/?THINK\]|◁/?think▷`)
	// thinkingMarks adds what begins and ends code.
	thinkingMarks = lazyregexp.New(thinkingTags.String() + "|(?m:^ *```+)|`+|\n")
)

// SplitThinking sets the reasoning that a model wrote into its reply apart from
// the rest. Some hosts put it first, in <reasoning> tags. Prompts ask for those
// too, and then they are part of the reply.
func SplitThinking(text, prompt string) (reply, thinking string) {
	if draft, found := strings.CutPrefix(strings.TrimSpace(text), "<reasoning>"); found && !strings.Contains(prompt, "<reasoning>") {
		thinking, reply, _ = strings.Cut(draft, "</reasoning>")
		return strings.TrimSpace(reply), strings.TrimSpace(thinking)
	}
	return splitAtTags(text)
}

// splitAtTags allows that the server's template held the opening tag, and that the
// closing one never comes. A tag in code, in quotes or amid a sentence is only mentioned.
func splitAtTags(text string) (reply, thinking string) {
	if !thinkingTags.MatchString(text) || json.Valid([]byte(text)) {
		return text, ""
	}
	var said, thought strings.Builder
	var (
		done                 int    // the text before this is in said or thought
		opened               int    // where the tag that closer ends began
		closer               string // set while thinking
		seenOpener, answered bool
		fenced, inline       bool
	)
	for _, at := range thinkingMarks.FindAllStringIndex(text, -1) {
		mark, before := text[at[0]:at[1]], text[done:at[0]]
		switch closes := strings.Contains(mark, "/"); {
		case closer != "":
			if strings.EqualFold(mark, closer) && (!strings.HasSuffix(before, "`") || !strings.HasPrefix(text[at[1]:], "`")) {
				thought.WriteString(before)
				done, closer = at[1], ""
			}
		case mark == "\n":
			inline = false
		case strings.HasSuffix(mark, "```") && (at[0] == 0 || text[at[0]-1] == '\n'):
			fenced = !fenced
		case mark[0] == '`':
			inline = !inline
		case fenced || inline || isMention(before, text[at[1]:], closes):
			seenOpener = seenOpener || !closes
		case !closes:
			said.WriteString(before)
			_, size := utf8.DecodeRuneInString(mark)
			opened, done, closer, seenOpener = at[0], at[1], mark[:size]+"/"+mark[size:], true
		case !seenOpener:
			thought.WriteString(before)
			done, seenOpener = at[1], true
		}
		// What a JSON answer quotes is its own.
		if !answered && done > 0 && closer == "" {
			if answered = true; json.Valid([]byte(text[done:])) {
				break
			}
		}
	}
	switch {
	case done == 0:
		return text, ""
	case closer == "":
		said.WriteString(text[done:])
	case strings.TrimSpace(said.String()) == "" || strings.HasPrefix(text[done:], "\n"):
		thought.WriteString(text[opened:])
	default: // a sentence that begins with the tag
		said.WriteString(text[opened:])
	}
	return strings.TrimSpace(said.String()), strings.TrimSpace(thought.String())
}

// isMention reports whether a tag is a word of the text around it.
func isMention(before, after string, closes bool) bool {
	words := strings.TrimRight(before, " \t\r\n")
	last, _ := utf8.DecodeLastRuneInString(words)
	gap := before[len(words):]
	switch {
	case words == "":
		return false
	case strings.Contains(gap, "\n"):
		return !closes && last == ':'
	case closes && strings.HasPrefix(after, "\n\n") && gap == "":
		return false
	case closes && gap == "":
		next, _ := utf8.DecodeRuneInString(after)
		return strings.ContainsRune(`"'“‘(*`, last) && strings.ContainsRune(`"'”’)*`, next)
	}
	return !strings.ContainsRune(".!?。", last)
}
