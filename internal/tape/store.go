package tape

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/evals/evals/internal/sys/atomicfile"
	"github.com/evals/evals/internal/sys/gosource"
	"github.com/evals/evals/internal/sys/repo"
)

// A Mode says what is done with recordings.
type Mode int

// The modes.
const (
	Off           Mode = iota // neither replay nor save
	Replay                    // replay, and save nothing
	RecordMissing             // replay what is fresh, and save the rest
	RecordAll                 // replay nothing, and save everything
)

// A Claim says whether the case that a recording was made for still exists.
type Claim int

// The claims.
const (
	InUse Claim = iota
	Unsure
	Gone
)

// A Store opens the recordings of one run.
type Store struct {
	Mode Mode
	// DryRun saves nothing, whatever the mode.
	DryRun bool
	// Package is the folder of the Go test that runs the cases, and Test its
	// name. Both are empty for the command.
	Package, Test string
	// Variant names the settings of the run, each of which has answers of its own.
	Variant string
	// Claim is asked about the recordings in dir, when a case there has none.
	Claim func(dir string, h Header) Claim

	folders  sync.Map              // of *folder, by path
	packages sync.Map              // for tests
	failed   atomic.Pointer[error] // the first failure to save
}

func (s *Store) saves() bool { return !s.DryRun && (s.Mode == RecordMissing || s.Mode == RecordAll) }

// A folder is what the recordings beside one another share.
type folder struct {
	// toPackage is the way from there to the Go test.
	toPackage string
	writable  func() error
	orphans   func() *orphans
}

func (s *Store) folder(dir string) *folder {
	if f, ok := s.folders.Load(dir); ok {
		return f.(*folder)
	}
	f, _ := s.folders.LoadOrStore(dir, &folder{
		toPackage: repo.Rel(dir, s.Package),
		writable:  sync.OnceValue(func() error { return probe(filepath.Join(dir, Recordings)) }),
		orphans:   sync.OnceValue(func() *orphans { return s.findOrphans(dir) }),
	})
	return f.(*folder)
}

// probe says why no file could be made in dir, which need not exist yet.
func probe(dir string) error {
	atomicfile.Sweep(dir)
	err := atomicfile.Probe(dir)
	if parent := filepath.Dir(dir); errors.Is(err, fs.ErrNotExist) && parent != dir {
		return probe(parent)
	}
	return err
}

// A Recording is the file of one case. It is read when first needed.
type Recording struct {
	Store *Store
	// Dir is the folder that holds [Recordings].
	Dir string
	Header
	// Expected reports whether cases like this one have recordings, so that to
	// skip it for want of one would hide that it is not checked.
	Expected func() bool

	once    sync.Once
	own     *file     // nil if there is none
	lenders []*lender // what it may have been called before
	err     error
}

func (r *Recording) path() string { return r.Path(r.Dir) }

func (r *Recording) owner() Owner {
	if r.Store.Test == "" || r.Test != "" { // a Go test's recording is its own already
		return Owner{}
	}
	return Owner{r.Store.folder(r.Dir).toPackage, r.Store.Test}
}

// ownerGone reports whether the test that o names is known not to exist.
func (r *Recording) ownerGone(o Owner) bool {
	function, _, _ := strings.Cut(o.Test, "/")
	function, _, _ = strings.Cut(function, "#")
	return r.Store.testGone(filepath.Join(r.Dir, filepath.FromSlash(o.Package)), function)
}

// testGone reports whether the package in dir is known not to have that test.
func (s *Store) testGone(dir, function string) bool {
	if !gosource.IsTest(function) { // another framework's name for one
		return false
	}
	tests, err := s.tests(dir)
	return errors.Is(err, fs.ErrNotExist) || err == nil && !tests.Declares(function)
}

func (s *Store) tests(dir string) (*gosource.Package, error) {
	read, _ := s.packages.LoadOrStore(dir, sync.OnceValues(func() (*gosource.Package, error) { return gosource.Tests(dir) }))
	return read.(func() (*gosource.Package, error))()
}

// spells reports whether the package's source has every part of a subtest's name.
func (s *Store) spells(subtest string) bool {
	tests, err := s.tests(s.Package)
	return err == nil && !slices.ContainsFunc(strings.Split(subtest, "/"), func(part string) bool { return part != "" && !tests.Spells(part) })
}

func (r *Recording) open() error {
	r.once.Do(func() {
		f, err := read(r.path())
		switch {
		case err == nil:
			// Where cases are known by number, another's file may hold what this one asks.
			if r.own = f; f.Prompt != "" && r.Prompt != "" && f.Prompt != r.Prompt {
				r.lenders = r.Store.folder(r.Dir).orphans().byPrompt[r.Prompt]
			}
		case errors.Is(err, fs.ErrNotExist):
			r.lenders = r.Store.folder(r.Dir).orphans().lendersTo(r.Header)
			// A name that is made at run time is no rename: it may be a new row beside others like it.
			if r.Test != "" && len(r.lenders) > 0 && !r.Store.spells(r.Case) {
				r.lenders = slices.DeleteFunc(slices.Clone(r.lenders), func(l *lender) bool { return l.claim != Gone })
			}
		case errors.Is(err, errNewer):
			r.err = fmt.Errorf("the recording %s %w", r.name(), err)
		case r.Store.Mode != RecordAll:
			r.err = r.damaged(err)
		}
	})
	return r.err
}

// Latest returns the one of an eval file's variants that the case was last
// recorded under. What its own test recorded comes first.
func (r *Recording) Latest(variants []string) (variant string, found bool) {
	f, err := read(r.path())
	if err != nil { // a trial will report it
		return "", false
	}
	var best *run
	owner := r.owner()
	for _, name := range variants {
		for _, next := range f.Runs {
			own := next.Owner == owner
			switch {
			case next.Variant != r.Trial(name, 1).variant || next.Incomplete:
			case !own && owner.Test != "" && next.Test != "" && !r.ownerGone(next.Owner): // another test may have another agent
			case best == nil, own && best.Owner != owner, own == (best.Owner == owner) && next.date().After(best.date()):
				best, variant = next, name
			}
		}
	}
	return variant, best != nil
}

func (r *Recording) name() string { return Recordings + "/" + filepath.Base(r.path()) }

func (r *Recording) damaged(err error) error {
	if pathErr := (*fs.PathError)(nil); errors.As(err, &pathErr) {
		err = pathErr.Err
	}
	return fmt.Errorf("the recording %s is damaged (%w); restore it, or delete it and record the case again", r.name(), err)
}

// missing says why a case with no recording ought to have one, or returns nil.
func (r *Recording) missing() *Stale {
	beside := r.Store.folder(r.Dir).orphans()
	if r.Expected != nil && r.Expected() || r.Test != "" && beside.tests[r.Test] {
		return stale("the case has no recording, though others beside it have")
	}
	if gone := beside.gone; gone != "" {
		s := stale("the case has no recording, and one beside it belongs to no case")
		s.Detail = Recordings + "/" + gone + " may be this case's, from before it was renamed and edited; if it is not, evals prune removes it"
		return s
	}
	return nil
}

// maySave says why a new answer would be lost, so that none is paid for.
func (r *Recording) maySave() error {
	if err := r.Store.failed.Load(); err != nil {
		return fmt.Errorf("nothing more is paid for, because a recording could not be saved: %w", *err)
	}
	if err := r.Store.folder(r.Dir).writable(); err != nil {
		return fmt.Errorf("nothing is paid for that cannot be recorded: %w", err)
	}
	return nil
}

func (s *Store) noteFailure(err error) error {
	if err != nil {
		s.failed.CompareAndSwap(nil, &err)
	}
	return err
}

// ClaimOfTest is [Store.Claim] for the recordings of Go tests, as function sees
// them. A subtest's name may be made at run time, so only a function's absence
// is certain.
func (s *Store) ClaimOfTest(function string, h Header) Claim {
	switch {
	case h.Test == function && !s.spells(h.Case):
		return Unsure
	case s.testGone(s.Package, h.Test) && !s.testGone(s.Package, function): // or the source is elsewhere
		return Gone
	}
	return InUse
}
