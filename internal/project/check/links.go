package check

import (
	"errors"
	"io/fs"
	"iter"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/evals/evals/discover"
	"github.com/evals/evals/internal/text/lazyregexp"
	"github.com/evals/evals/internal/text/plain"
)

var (
	fence    = lazyregexp.New("^(?:[ \t>]|[-*+] |\\d+[.)] )*(`{3,}|~{3,})([^`]*)$")
	listItem = lazyregexp.New(`^\s*(?:[-*+]|\d+[.)])\s`)
	codeSpan = lazyregexp.New("``.*?``|`[^`]*`|<!--.*?-->")
	// A link is inline, or the definition of a reference.
	link = lazyregexp.New(`(?:^|[^\w\\\]])\[[^\]]*\]\((<[^>]+>|[^()\s]+)(?:\s+"[^"]*")?\)|^ {0,3}\[[^\]^]+\]:\s+(\S+)\s*$`)
	// notAFile matches a URL, a path on the user's machine, and a placeholder.
	notAFile = lazyregexp.New(`(?i)^(?:[/~@]|www\.)|[:{}<>$*\[\]|…]|\.\.\.|\b(?:path/to|x{3,}|n{3,}|yyyy|your)\b`)
)

// checkLinks finds links to files that are neither beside the skill nor at the
// top of the repository, where an agent would look next.
func (f *skillFile) checkLinks(cat *discover.Catalog) {
	if !strings.Contains(f.Body, "](") && !strings.Contains(f.Body, "]:") {
		return
	}
	for number, line := range f.prose() {
		if !strings.Contains(line, "]") {
			continue
		}
		for _, m := range link.FindAllStringSubmatch(codeSpan.ReplaceAllString(line, " "), -1) {
			file := linkedFile(m[1] + m[2])
			if file != "" && isMissing(cat.Abs(path.Join(path.Dir(f.Path), file))) && isMissing(filepath.Join(cat.Root, file)) {
				f.warn(number, "the link to %s leads to no file; add the file, or correct the link", plain.Quote(file, shownBytes))
			}
		}
	}
}

// linkedFile returns the file that a link's destination names, if it names one.
func linkedFile(destination string) string {
	file := strings.TrimSuffix(strings.TrimPrefix(destination, "<"), ">")
	if end := strings.IndexAny(file, "#?"); end >= 0 {
		file = file[:end]
	}
	if notAFile.MatchString(file) || !strings.ContainsAny(file, "./") { // a bare word, such as "url"
		return ""
	}
	if unescaped, err := url.PathUnescape(file); err == nil {
		return unescaped
	}
	return file
}

func isMissing(file string) bool {
	_, err := os.Stat(file)
	return errors.Is(err, fs.ErrNotExist)
}

// prose yields the body's lines that are in no code block or comment.
func (f *skillFile) prose() iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		open, inList, inComment := "", false, false
		for number, line := range f.lines() {
			text := strings.TrimSpace(line)
			indented := strings.HasPrefix(line, "    ") || strings.HasPrefix(line, "\t")
			var m []string
			if strings.Contains(line, "```") || strings.Contains(line, "~~~") {
				m = fence.FindStringSubmatch(line)
			}
			switch {
			case open != "":
				if m != nil && strings.HasPrefix(m[1], open) && strings.TrimSpace(m[2]) == "" {
					open = ""
				}
			case inComment || strings.HasPrefix(text, "<!--"):
				inComment = !strings.Contains(text, "-->")
			case m != nil:
				open = m[1]
			case text == "", indented && !inList:
			default:
				if inList = listItem.MatchString(line) || inList && line[0] <= ' '; !yield(number, line) {
					return
				}
			}
		}
	}
}
