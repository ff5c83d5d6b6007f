package check

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/evals/evals/discover"
	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/text/lazyregexp"
	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/text/textfile"
)

// The limits of the Agent Skills specification, in characters.
const (
	longestName          = 64
	longestDescription   = 1024
	longestCompatibility = 500
)

// A skillFile is a SKILL.md, and what has been found in it.
type skillFile struct {
	*discover.Target
	fields   node.Value
	front    string
	bodyLine int
	found    []discover.Problem
}

func readSkill(t *discover.Target) *skillFile {
	f := &skillFile{Target: t}
	f.front, _, f.bodyLine, _ = textfile.Frontmatter(t.Text) // loading has reported the errors of both
	f.fields, _ = node.ParseFrontmatter(f.front)
	return f
}

// lines yields the body's lines, with their numbers in the file.
func (f *skillFile) lines() iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		number := f.bodyLine
		for line := range strings.Lines(f.Body) {
			if !yield(number, line) {
				return
			}
			number++
		}
	}
}

// warn gives no errors, since some agent loads a skill with any of these faults.
func (f *skillFile) warn(line int, format string, args ...any) {
	f.found = append(f.found, spec.Warnf(f.Path, line, format, args...))
}

// specProblems holds a skill to the Agent Skills specification.
func (f *skillFile) specProblems(cat *discover.Catalog) []discover.Problem {
	if f.front != "" && !strings.HasPrefix(f.Text, "---") {
		f.warn(1, `there is a blank line before "---", so agents may not see the frontmatter; delete it`)
	}
	f.checkName(cat)
	f.checkDescription()
	f.checkOptional()
	f.checkLinks(cat)
	return f.found
}

// text returns a field that must be text of at most limit characters, if that is not 0.
func (f *skillFile) text(key string, limit int) (text string, ok bool) {
	value := f.fields.Get(key)
	if value.IsList() || value.IsMap() {
		f.warn(lineOf(f.Target, key), "%s must be text, and YAML reads it as a list or a map; put it in quotes", key)
		return "", false
	}
	if n := utf8.RuneCountInString(value.Word()); limit > 0 && n > limit {
		f.warn(lineOf(f.Target, key), "the %s has %d characters, past the limit of %d; shorten it", key, n, limit)
	}
	return value.Word(), true
}

func (f *skillFile) checkName(cat *discover.Catalog) {
	name, ok := f.text("name", longestName)
	if !ok {
		return
	}
	line, shown := lineOf(f.Target, "name"), plain.Quote(name, shownBytes)
	name, folder := norm.NFKC.String(name), norm.NFKC.String(f.Name)
	foreign := func(r rune) bool { return r != '-' && !unicode.IsDigit(r) && !unicode.IsLetter(r) }
	switch {
	case name == "":
		f.warn(line, "the skill has no name, which some agents need to load it; add its folder's name to the frontmatter")
		return
	case name != strings.ToLower(name) || strings.ContainsFunc(name, foreign):
		f.warn(line, "the name %s may have only lower-case letters, digits and hyphens", shown)
	case strings.Contains("-"+name+"-", "--"):
		f.warn(line, "the name %s may not start or end with a hyphen, or have two in a row", shown)
	}
	// A repository's own folder is named by whoever cloned it.
	if name != folder && cat.Abs(f.Path+"/..") != cat.Root {
		f.warn(line, "the name %s is not that of the skill's folder, %s; rename one", shown, plain.Quote(f.Name, shownBytes))
	}
}

func (f *skillFile) checkDescription() {
	description, ok := f.text("description", longestDescription)
	line := lineOf(f.Target, "description")
	if at, lost := f.commentAfter(description); lost != "" {
		f.warn(at, `the description is cut at " #", where YAML starts a comment, and agents never see %s; put it in quotes`, plain.Quote(lost, shownBytes))
	} else if ok && description == "" {
		f.warn(line, "the skill has no description, which is what an agent chooses it by; add one to the frontmatter")
	}
}

var trailingComment = lazyregexp.New(`^(.*?)[ \t]+(#.*)`)

// commentAfter returns the comment that ends an unquoted description, and its line.
func (f *skillFile) commentAfter(description string) (number int, comment string) {
	first := lineOf(f.Target, "description")
	if value := f.fields.Get("description"); value.Node == nil || value.Style != 0 {
		return 0, ""
	}
	for line := range strings.Lines(f.front) {
		switch number++; {
		case number < first:
			continue
		case number == first:
			_, line, _ = strings.Cut(line, ":")
		case !unicode.IsSpace(rune(line[0])):
			return 0, ""
		}
		if m := trailingComment.FindStringSubmatch(line); m != nil {
			if before := strings.TrimSpace(m[1]); before != "" && strings.HasSuffix(description, before) {
				return number, m[2]
			}
		}
	}
	return 0, ""
}

func (f *skillFile) checkOptional() {
	f.text("license", 0)
	f.text("compatibility", longestCompatibility)
	// The specification has one string, and agents take a list of them too.
	for tool := range f.fields.Get("allowedtools").Items() {
		if !tool.IsText() {
			f.warn(lineOf(f.Target, "allowed-tools"), "allowed-tools must be the names of tools, with spaces between them")
		}
	}
	metadata, line := f.fields.Get("metadata"), lineOf(f.Target, "metadata")
	if !metadata.IsNull() && !metadata.IsMap() {
		f.warn(line, `metadata must be "key: value" lines`)
		return
	}
	for key, value := range metadata.Pairs() {
		if value.IsList() || value.IsMap() {
			f.warn(line, "the values in metadata must be text, and that of %s is a list or a map", plain.Quote(key.Text(), shownBytes))
			return
		}
	}
}
