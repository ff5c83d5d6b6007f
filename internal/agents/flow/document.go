package flow

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/evals/evals/discover"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/model/chat"
	"github.com/evals/evals/internal/text/lazyregexp"
	"github.com/evals/evals/internal/text/suggest"
	"github.com/evals/evals/internal/text/textfile"
	"github.com/evals/evals/internal/text/yamlmap"
)

// An Error lists why an agent or a flow cannot be run.
type Error struct {
	Problems []discover.Problem // paths are from Project.Dir
}

func (e *Error) Error() string {
	lines := make([]string, len(e.Problems))
	for i, p := range e.Problems {
		lines[i] = fmt.Sprintf("%s:%d: %s", p.Path, p.Line, p.Message)
	}
	return strings.Join(lines, "\n")
}

// A document is a markdown file with frontmatter, and what is wrong with it.
type document struct {
	path     string
	fields   []yamlmap.Pair
	body     string
	bodyLine int
	problems []discover.Problem
}

func (d *document) errorf(line int, format string, args ...any) {
	d.problems = append(d.problems, spec.Errorf(d.path, line, format, args...))
}

func (d *document) warnf(line int, format string, args ...any) {
	d.problems = append(d.problems, spec.Warnf(d.path, line, format, args...))
}

func (p *Project) read(file string) document {
	text, err := textfile.Read(p.abs(file))
	d := parseDocument(file, text)
	if err != nil {
		d.errorf(1, "cannot read the file: %s", textfile.Cause(err))
	}
	return d
}

var bareDescription = lazyregexp.New(`(?m)^description: +([^"'|>\s].*)$`)

func parseDocument(path, text string) document {
	front, body, bodyLine, err := textfile.Frontmatter(text)
	d := document{path: path, body: body, bodyLine: bodyLine}
	if err != nil {
		d.errorf(1, "%v", err)
	}
	root, syntax := yamlmap.Parse(front)
	if at := bareDescription.FindStringSubmatchIndex(front); syntax != nil && at != nil {
		// Agents accept a colon in a description that has no quotes.
		root, syntax = yamlmap.Parse(front[:at[2]] + strconv.Quote(front[at[2]:at[3]]) + front[at[3]:])
	}
	switch {
	case syntax != nil:
		d.errorf(syntax.Line, "%s", syntax.Message)
	case root.Kind == yaml.MappingNode:
		d.fields = yamlmap.Pairs(root)
	case !yamlmap.IsNull(root):
		d.errorf(root.Line, `the frontmatter must be "key: value" lines`)
	}
	return d
}

// field finds a key in any letter case. One with no value counts as absent.
func (d *document) field(key string) (yamlmap.Pair, bool) {
	for _, pair := range d.fields {
		if suggest.Fold(pair.Key.Value) == suggest.Fold(key) && !yamlmap.IsNull(pair.Value) {
			return pair, true
		}
	}
	return yamlmap.Pair{}, false
}

// A word is a value at its place in a file.
type word struct {
	text string
	line int
}

func (d *document) scalar(key string) word {
	pair, ok := d.field(key)
	if !ok {
		return word{}
	}
	if pair.Value.Kind != yaml.ScalarNode {
		d.errorf(pair.Key.Line, "%s: want one value, not %s", key, yamlmap.Describe(pair.Value))
	}
	return word{strings.TrimSpace(pair.Value.Value), pair.Key.Line}
}

// listItem keeps "Bash(git add:*)" whole among names set apart by commas or spaces.
var listItem = lazyregexp.New(`(?:\[\[[^\]]*\]\]|\([^)]*\)|[^,;\s])+`)

// words reads a list of names. YAML takes [[x]] for a list in a list, so the
// brackets are put back.
func (d *document) words(key string) (words []word, present bool) {
	pair, ok := d.field(key)
	if !ok {
		return nil, false
	}
	var collect func(node *yaml.Node, depth int)
	collect = func(node *yaml.Node, depth int) {
		switch node = yamlmap.Resolve(node); {
		case node.Kind == yaml.SequenceNode:
			for _, item := range node.Content {
				collect(item, depth+1)
			}
		case node.Kind == yaml.MappingNode:
			d.errorf(node.Line, "%s: want a list of names, not a map", key)
		case depth > 1:
			words = append(words, word{"[[" + node.Value + "]]", node.Line})
		default:
			for _, name := range listItem.FindAllString(node.Value, -1) {
				words = append(words, word{name, node.Line})
			}
		}
	}
	collect(pair.Value, 0)
	return words, true
}

// unlink takes the brackets off [[name]].
func unlink(text string) (name string, linked bool) {
	name = strings.TrimSpace(strings.Trim(text, "[]"))
	return name, name != text
}

// warnOfTypos points out keys that are nearly one of used. Any other key may be
// meant for the platform that runs these files in production.
func (d *document) warnOfTypos(used, unused []string) {
	for _, pair := range d.fields {
		nearest, distance := suggest.Nearest(pair.Key.Value, used)
		if distance > 0 && distance <= 2 && distance < len(nearest)/2+1 && !slices.Contains(unused, pair.Key.Value) {
			d.warnf(pair.Key.Line, "unknown key %q; did you mean %q?", pair.Key.Value, nearest)
		}
	}
}

// effort returns the level that w spells, or "".
func (d *document) effort(w word) string {
	level := chat.Effort(w.text)
	if level == "" && w.text != "" {
		d.warnf(w.line, "the effort %q is unknown, and is not sent%s", w.text, suggest.Hint(w.text, chat.Efforts()))
	}
	return level
}
