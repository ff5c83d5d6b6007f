package staging

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/discover"
	"github.com/evals/evals/internal/sys/repo"
	"github.com/evals/evals/internal/text/lazyregexp"
	"github.com/evals/evals/internal/text/secret"
	"github.com/evals/evals/internal/text/textfile"
)

// An answerKey is a file that says how a case is graded.
type answerKey struct {
	name string // from the repository's root
	// elsewhere matches its absolute path in any clone, since a recording may come from another.
	elsewhere *regexp.Regexp
	lines     []string
}

// anyRoot matches the start of an absolute path, which may have spaces if it is quoted.
const anyRoot = `(?:(?:^|[\s=<(])` + top + `(?:[^\s"']*/)?|["']` + top + `(?:(?:[^\s"']| \w)*/)?)`

const top = `(?:~|\$HOME|[A-Za-z]:|file://)?/`

// writes matches the tools that name a file without reading it.
var writes = lazyregexp.New(`(?i)write|edit|patch|change|replace|create|glob|list`)

// ReadBy returns the first of calls that read the suite's file, a dataset or a
// rubric, and that file's name. It goes by the calls alone, so that a replay
// gives the same answer.
func (s *Source) ReadBy(calls []assert.ToolCall, suite *discover.Suite, c *discover.Case) (tool, file string) {
	if len(calls) == 0 {
		return "", ""
	}
	own := s.answerKey(suite.Path)
	if tool := own.readBy(calls, s.linesOf(own.lines, suite, c), c); tool != "" {
		return tool, own.name
	}
	for _, file := range suite.Datasets {
		key := s.answerKey(file)
		if tool := key.readBy(calls, key.rowOf(c, file), c); tool != "" {
			return tool, key.name
		}
	}
	for _, rubric := range suite.Rubrics {
		key := s.answerKey(rubric.Path)
		if tool := key.readBy(calls, key.lines, c); tool != "" {
			return tool, key.name
		}
	}
	return "", ""
}

func (s *Source) answerKey(file string) *answerKey {
	if key, ok := s.answerKeys.Load(file); ok {
		return key.(*answerKey)
	}
	abs := s.Catalog.Abs(file)
	text, _ := textfile.Read(abs) // cases in Go may have no file, and then only its path shows
	key := &answerKey{name: repo.Rel(s.Catalog.Root, abs)}
	key.elsewhere = regexp.MustCompile(anyRoot + regexp.QuoteMeta(key.name) + `(?:$|[^\w.])`)
	for line := range strings.Lines(text) {
		key.lines = append(key.lines, strings.TrimSpace(plainly(line)))
	}
	s.answerKeys.Store(file, key)
	return key
}

// rowOf returns the line of c's row, if the key is its dataset and the agent
// was not given that line anyway.
func (k *answerKey) rowOf(c *discover.Case, file string) []string {
	if c.Row == nil || c.Row.Path != file || c.Row.Line > len(k.lines) {
		return nil
	}
	row := k.lines[c.Row.Line-1]
	given := func(text string) bool { return strings.Contains(plainly(text), row) }
	if given(c.Prompt) || slices.ContainsFunc(c.FollowUps, given) || slices.ContainsFunc(c.Fixtures, func(f discover.Fixture) bool { return given(f.Content) }) {
		return nil
	}
	return []string{row}
}

// linesOf returns the lines of a suite's file from c up to the next case.
func (s *Source) linesOf(lines []string, suite *discover.Suite, c *discover.Case) []string {
	starts, end := s.startsOf(suite), len(lines)
	if next, _ := slices.BinarySearch(starts, c.Line+1); next < len(starts) {
		end = min(end, starts[next]-1)
	}
	return lines[min(max(c.Line-1, 0), end):end]
}

// startsOf returns the first lines of a suite's cases, sorted.
func (s *Source) startsOf(suite *discover.Suite) []int {
	if starts, ok := s.caseStarts.Load(suite); ok {
		return starts.([]int)
	}
	starts := make([]int, len(suite.Cases))
	for i := range starts {
		starts[i] = suite.Cases[i].Line
	}
	slices.Sort(starts)
	s.caseStarts.Store(suite, starts)
	return starts
}

// readBy returns the tool that showed all of telling, or was used on the file by its path.
func (k *answerKey) readBy(calls []assert.ToolCall, telling []string, c *discover.Case) (tool string) {
	prompt := plainly(c.Prompt)
	// What the agent was told anyway shows nothing, and nor does a bracket.
	tells := func(line string) bool { return len(line) > 3 && !strings.Contains(prompt, line) }
	telling = slices.DeleteFunc(slices.Clone(telling), func(line string) bool { return !tells(line) })
	for _, call := range calls {
		result := plainly(call.Result)
		shows := func(line string) bool { return strings.Contains(result, line) }
		switch {
		case len(telling) > 0 && !slices.ContainsFunc(telling, func(line string) bool { return !shows(line) }):
		case k.opened(call, result):
		case k.searched(result, tells):
		default:
			continue
		}
		return call.Name
	}
	return ""
}

// opened reports whether call was given the file's path, and succeeded. A result
// that repeats the name is a listing, or says why the file could not be read.
func (k *answerKey) opened(call assert.ToolCall, result string) bool {
	return !call.Failed && !writes.MatchString(call.Name) && !strings.Contains(result, path.Base(k.name)) &&
		k.elsewhere.MatchString(plainly(string(call.Args)))
}

// searched reports whether result has one of the file's lines beside its path, as grep prints it.
func (k *answerKey) searched(result string, tells func(line string) bool) bool {
	for found := range strings.Lines(result) {
		if strings.Contains(found, k.name) && k.elsewhere.MatchString(found) &&
			slices.ContainsFunc(k.lines, func(line string) bool { return tells(line) && strings.HasSuffix(strings.TrimSpace(found), line) }) {
			return true
		}
	}
	return false
}

var unescaper = strings.NewReplacer(`\\`, "/", `\"`, `"`, `\n`, " ", `\t`, " ", `\/`, "/", `\`, "/")

// plainly returns text as a recording holds it, and without the escapes of JSON or
// the separators of Windows.
func plainly(text string) string { return unescaper.Replace(secret.Mask(text)) }
