package tape

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A lender is a recording whose case may have been renamed.
type lender struct {
	*file
	path  string
	claim Claim
}

// orphans are the recordings of a folder that no case is known to use.
type orphans struct {
	byCase, byPrompt map[string][]*lender
	// tests are the Go tests that have a recording, orphan or not.
	tests map[string]bool
	// gone is the name of one whose case is known not to exist.
	gone string
}

func (s *Store) findOrphans(dir string) *orphans {
	o := &orphans{byCase: map[string][]*lender{}, byPrompt: map[string][]*lender{}, tests: map[string]bool{}}
	if s.Claim == nil {
		return o
	}
	entries, _ := os.ReadDir(filepath.Join(dir, Recordings)) // with no folder there are none
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), ".json") {
			continue
		}
		path := filepath.Join(dir, Recordings, entry.Name())
		h, ok := ReadHeader(path)
		if !ok {
			continue
		}
		o.tests[h.Test] = true
		claim := s.Claim(dir, h)
		if claim == InUse {
			continue
		}
		f, err := read(path)
		if err != nil {
			continue // it can lend nothing
		}
		l := &lender{f, path, claim}
		o.byCase[f.Case], o.byPrompt[f.Prompt] = append(o.byCase[f.Case], l), append(o.byPrompt[f.Prompt], l)
		if l.claim == Gone && o.gone == "" {
			o.gone = entry.Name()
		}
	}
	return o
}

// lendersTo returns the recordings that may once have been h's.
func (o *orphans) lendersTo(h Header) []*lender {
	var lenders []*lender
	for _, l := range o.byCase[h.Case] {
		if l.Prompt == h.Prompt || l.Prompt == "" {
			lenders = append(lenders, l)
		}
	}
	if len(lenders) == 0 {
		lenders = o.byPrompt[h.Prompt]
	}
	if len(lenders) == 0 {
		lenders = o.byPrompt[""]
	}
	return lenders
}

// withoutTwins drops the runs of lenders that answered the same questions in
// different ways. Nobody can tell whose a renamed case is, and one may be a pass
// where the other is a failure.
func withoutTwins(runs []*origin) []*origin {
	first, twins := map[string]*origin{}, map[string]bool{}
	for _, o := range runs {
		if o.lender == nil {
			continue
		}
		asked := o.questions()
		other := cmp.Or(first[asked], o)
		first[asked] = other
		twins[asked] = twins[asked] || other.lender != o.lender && other.said() != o.said()
	}
	return slices.DeleteFunc(runs, func(o *origin) bool { return o.lender != nil && twins[o.questions()] })
}
