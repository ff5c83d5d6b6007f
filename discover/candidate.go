package discover

import (
	"errors"
	"io/fs"
	"path"
	"regexp"
	"sync"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/text/textfile"
)

// readersFor lists the formats in the order in which they are offered a file:
// the exact ones first, and last the one that guesses.
func readersFor(opts *Options) []fileReader {
	var host sync.Mutex // the host's code gets one call at a time
	matchers := map[string]func(string) (assert.Matcher, error){}
	for name, build := range opts.Matchers {
		matchers[name] = func(value string) (assert.Matcher, error) {
			host.Lock()
			defer host.Unlock()
			return build(value)
		}
	}
	checks := vocabularyWith(matchers)
	return []fileReader{evalYAMLReader{Checks: checks}, markdownReader{Checks: checks}, unsupported{}, &synonymReader{}}
}

// A candidate is a file that may hold evals.
type candidate struct {
	path    string
	claims  []claim
	results string // the name of the folder of old results that it seems to be in
}

// A claim is a reader's interest in a file that is not yet open.
type claim struct {
	reader     fileReader
	likelihood likelihood
}

func (l *loader) claimsOn(at location) (claims []claim) {
	for _, reader := range l.readers {
		if likelihood := reader.Recognize(at); likelihood != unrecognized {
			claims = append(claims, claim{reader, likelihood})
		}
	}
	return claims
}

// readCandidate offers a file to each reader that claims it, until one takes it.
func (l *loader) readCandidate(file candidate) reading {
	s, err := l.open(file.path)
	given := l.catalog.File != ""
	if err != nil && given {
		return unopened(s, certain, err)
	} else if err != nil {
		return unopened(s, file.claims[0].likelihood, err)
	}
	var r reading
	for _, claim := range file.claims {
		if s.likelihood = claim.likelihood; given {
			s.likelihood = certain
		}
		if r = claim.reader.Read(s); r.suite != nil || r.problems != nil {
			break
		}
	}
	if given && r.suite == nil {
		r.problems = []Problem{s.errorf(1, "this is not an eval file: it holds no cases in markdown, JSON, JSONL or YAML")}
	}
	return r
}

func (l *loader) open(file string) (*source, error) {
	return (&source{catalog: l.catalog, owners: l}).open(file)
}

func unopened(s *source, likelihood likelihood, err error) reading {
	problem := s.errorf(1, "cannot read the file: %s", textfile.Cause(err))
	switch {
	case likelihood == certain, likelihood == likely && formatOf(s.path) == markdownFormat && !errors.Is(err, fs.ErrNotExist):
		return s.failed(problem)
	case likelihood == likely, hasUsualName(path.Base(s.path)):
		problem.Severity = Warning
		return reading{problems: []Problem{problem}}
	}
	return reading{}
}

// unsupported warns of cases in a format that no reader knows, such as CSV.
type unsupported struct{}

func (unsupported) Recognize(at location) likelihood {
	if at.inEvals && formatOf(at.name) == unreadFormat {
		return possible
	}
	return unrecognized
}

var (
	promptWord  = regexp.MustCompile(`(?i)\b(prompt|query|question|task|input|should_trigger)\b`)
	gradingWord = regexp.MustCompile(`(?i)\b(expect|assert|should_|rubric|ground_truth)`)
)

func (unsupported) Read(s *source) (r reading) {
	if start := s.text[:min(len(s.text), 4096)]; promptWord.MatchString(start) && gradingWord.MatchString(start) {
		r.problems = []Problem{s.warnf(1, "no cases were read from this file, since %s is not a format for evals; save it as JSON, JSONL or YAML", path.Ext(s.path))}
	}
	return r
}
