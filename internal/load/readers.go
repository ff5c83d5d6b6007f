package load

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/load/adk"
	"github.com/evals/evals/internal/load/claudeplugin"
	"github.com/evals/evals/internal/load/custom"
	"github.com/evals/evals/internal/load/evalyaml"
	"github.com/evals/evals/internal/load/layout"
	"github.com/evals/evals/internal/load/markdown"
	"github.com/evals/evals/internal/load/native"
	"github.com/evals/evals/internal/load/promptfoo"
	"github.com/evals/evals/internal/load/source"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/load/synonyms"
	"github.com/evals/evals/internal/load/waza"
	"github.com/evals/evals/internal/sys/shield"
	"github.com/evals/evals/internal/text/lazyregexp"
	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/text/textfile"
)

// readersFor lists the formats in the order in which they are offered a file:
// the host's, then the exact ones, and last the one that guesses.
func readersFor(c source.Tree, opts *Options) []source.Reader {
	var host sync.Mutex // the host's code gets one call at a time
	matchers := map[string]func(string) (assert.Matcher, error){}
	for name, build := range opts.Matchers {
		matchers[name] = func(value string) (assert.Matcher, error) {
			host.Lock()
			defer host.Unlock()
			return build(value)
		}
	}
	var readers []source.Reader
	for _, reader := range opts.Readers {
		// A reader already holds the lock when it builds a matcher.
		readers = append(readers, custom.Adapt(reader, c, native.NewChecks(opts.Matchers), &host))
	}
	checks, table := native.NewChecks(matchers), &synonyms.Reader{NoteKeys: opts.NoteKeys}
	return append(readers,
		promptfoo.Reader{PassEnv: opts.PassEnv}, claudeplugin.NewReader(), adk.Reader{NoteKeys: opts.NoteKeys}, &waza.Reader{Triggers: table},
		evalyaml.Reader{Checks: checks}, markdown.Reader{Checks: checks}, unsupported{}, table)
}

// A candidate is a file that may hold evals.
type candidate struct {
	path    string
	claims  []claim
	results string // the name of the folder of old results that it seems to be in
}

// A claim is a reader's interest in a file that is not yet open.
type claim struct {
	reader     source.Reader
	likelihood source.Likelihood
}

func (l *loader) claimsOn(at source.Location) (claims []claim) {
	for _, reader := range l.readers {
		if likelihood := reader.Recognize(at); likelihood != source.Unrecognized {
			claims = append(claims, claim{reader, likelihood})
		}
	}
	return claims
}

// readCandidate keeps a file from being lost with a goroutine that the host's code ends.
func (l *loader) readCandidate(file candidate) (r source.Result) {
	if len(l.options.Readers)+len(l.options.Matchers) == 0 {
		return l.askReaders(file)
	}
	if err := shield.Apart("a reader or a matcher", func() error { r = l.askReaders(file); return nil }); err != nil {
		s, _ := l.open(file.path) // only its path is needed
		return source.ResultOf(s.NewSuite(s.Errorf(1, "%s", plain.Line(err.Error()))))
	}
	return r
}

// askReaders offers a file to each reader that claims it, until one takes it.
func (l *loader) askReaders(file candidate) source.Result {
	s, err := l.open(file.path)
	given := l.catalog.File != ""
	if err != nil && given {
		return unopened(s, source.Certain, err)
	} else if err != nil {
		return unopened(s, slices.MaxFunc(file.claims, func(a, b claim) int { return int(a.likelihood - b.likelihood) }).likelihood, err)
	}
	var r source.Result
	for _, claim := range file.claims {
		if s.Likelihood = claim.likelihood; given {
			s.Likelihood = source.Certain
		}
		if r = claim.reader.Read(s); r.Suites != nil || r.Problems != nil {
			break
		}
	}
	switch {
	case r.Suites != nil:
	case given:
		r.Problems = []spec.Problem{s.Errorf(1, "this is not an eval file: it holds no cases in markdown, JSON, JSONL or YAML")}
	case r.Problems == nil && s.Likelihood >= source.Likely && isEmptied(s):
		r.Problems = []spec.Problem{s.Warnf(1, "the file holds no cases; write some, or remove it")}
	}
	return r
}

var noContent = lazyregexp.New(`^(\s|---|(name|description|model|tags):.*|#.*|<!--(?s:.*?)-->|\[\s*\]|\{\s*\})*$`)

// isEmptied is true of a file that starts with no more than a name, headings and comments.
func isEmptied(s *source.File) bool {
	const searched = 64 << 10 // the pattern takes a second for every few MiB
	start := s.Text
	if len(start) > searched {
		start = start[:cmp.Or(strings.LastIndexByte(start[:searched], '\n')+1, searched)]
	}
	return !strings.EqualFold(layout.Stem(s.Path), "readme") && noContent.MatchString(start)
}

func (l *loader) open(file string) (*source.File, error) {
	return source.Open(l.catalog, l, file)
}

func unopened(s *source.File, likelihood source.Likelihood, err error) source.Result {
	problem := s.Errorf(1, "cannot read the file: %s", textfile.Cause(err))
	switch {
	case likelihood == source.Certain, likelihood == source.Likely && layout.FormatOf(s.Path) == layout.Markdown && !errors.Is(err, fs.ErrNotExist):
		return source.ResultOf(s.NewSuite(problem))
	case likelihood == source.Likely, layout.HasUsualName(path.Base(s.Path)):
		problem.Severity = spec.Warning
		return source.Result{Problems: []spec.Problem{problem}}
	}
	return source.Result{}
}

// unsupported warns of cases in a format that no reader knows, such as CSV.
type unsupported struct{}

func (unsupported) Recognize(at source.Location) source.Likelihood {
	if at.InEvals && layout.FormatOf(at.Name) == layout.Unsupported {
		return source.Possible
	}
	return source.Unrecognized
}

var (
	promptWord  = lazyregexp.New(`(?i)\b(prompt|query|question|task|input|should_trigger)\b`)
	gradingWord = lazyregexp.New(`(?i)\b(expect|assert|should_|rubric|ground_truth)`)
)

func (unsupported) Read(s *source.File) (r source.Result) {
	if start := s.Text[:min(len(s.Text), 4096)]; promptWord.MatchString(start) && gradingWord.MatchString(start) {
		r.Problems = []spec.Problem{s.Warnf(1, "no cases were read from this file, since %s is not a format for evals; save it as JSON, JSONL or YAML, or name it as a case's dataset", path.Ext(s.Path))}
	}
	return r
}
