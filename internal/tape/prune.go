package tape

import (
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/evals/evals/internal/text/jsonenc"
)

// Borrower returns the first of cases, which have no recordings, that may replay
// the orphan at path. It disregards other orphans, since a run of one eval file
// does not see them all.
func Borrower(path string, cases []Header) (Header, bool) {
	f, err := read(path)
	if err != nil { // it will lend again once it is mended
		f = &file{}
		f.Header, _ = ReadHeader(path)
	}
	alone := []*lender{{file: f}}
	o := orphans{byCase: map[string][]*lender{f.Case: alone}, byPrompt: map[string][]*lender{f.Prompt: alone}}
	for _, h := range cases {
		if len(o.lendersTo(h)) > 0 {
			return h, true
		}
	}
	return Header{}, false
}

// A Thinner plans what to take out of the recordings of one folder that stay.
type Thinner struct {
	// Dir is the folder that holds [Recordings].
	Dir string
	// Models are those whose answers go, whether asked for or reported.
	Models []string
	// Variants are those whose runs go, unless their test still names them.
	Variants []string

	source Store          // for the packages that it has parsed
	gone   map[Owner]bool // to parse a package once, and not for every run
}

// A Thinning is what a [Thinner] would make of one recording.
type Thinning struct {
	// Doc is the new document, or nil if no run is left. It is set only after a change.
	Doc []byte
	// Answers counts those of the models, and Copies the runs of tests that are gone.
	Answers, Copies int
	// Retired counts the runs of the variants, and Named lists those that stay.
	Retired int
	Named   []string
	// Spared names the tests that are gone and whose runs stay.
	Spared []string
}

// Thin reads the recording at path, and changes nothing.
func (t *Thinner) Thin(path string) (Thinning, error) {
	var th Thinning
	f, err := read(path)
	if err != nil {
		return th, err
	}
	f.Runs = slices.DeleteFunc(f.Runs, func(r *run) bool {
		switch name := r.variantAmong(t.Variants); {
		case name == "":
		case t.stillNames(f.Header, r, name):
			th.Named = append(th.Named, name)
		default:
			th.Retired++
			return true
		}
		dropped, spent := t.dropModels(r)
		th.Answers += dropped
		return spent
	})
	living := slices.DeleteFunc(slices.Clone(f.Runs), t.ownerGone)
	f.Runs = slices.DeleteFunc(f.Runs, func(r *run) bool {
		switch {
		case !t.ownerGone(r):
		case slices.ContainsFunc(living, r.isCopiedIn):
			th.Copies++
			return true
		case !slices.Contains(th.Spared, r.Test):
			th.Spared = append(th.Spared, r.Test)
		}
		return false
	})
	if th.Answers+th.Copies+th.Retired > 0 && len(f.Runs) > 0 {
		th.Doc, err = jsonenc.Marshal(f, "")
	}
	return th, err
}

// variantAmong returns r's variant of the settings, or that of its file, if it is one of names.
func (r *run) variantAmong(names []string) string {
	for name := range strings.FieldsSeq(strings.TrimSuffix(strings.TrimSuffix(r.Variant, SkillAlone), NoSkill)) {
		if slices.Contains(names, name) {
			return name
		}
	}
	return ""
}

// stillNames reports whether the test that made r may still name variant. Any doubt says so.
func (t *Thinner) stillNames(h Header, r *run, variant string) bool {
	dir := filepath.Join(t.Dir, filepath.FromSlash(r.Package))
	if h.Test != "" { // the recording is in its package's testdata
		dir = filepath.Dir(t.Dir)
	} else if r.Test == "" || t.ownerGone(r) {
		return false
	}
	tests, err := t.source.tests(dir)
	if err != nil || tests.Spells(variant) {
		return true
	}
	for i, c := range variant { // a slash in the name has become a dash
		if c == '-' && tests.Spells(variant[:i]+"/"+variant[i+1:]) {
			return true
		}
	}
	return false
}

// dropModels takes the models' answers out of r, and reports whether the rest
// are of no use without them, as verdicts are without the work that they grade.
func (t *Thinner) dropModels(r *run) (dropped int, spent bool) {
	isWork := func(a *answer) bool {
		return !a.Role.grades() && a.Within == "" && (a.Role == Agent || a.Asked != "" || a.Model != "")
	}
	before, hadWork := len(r.Answers), slices.ContainsFunc(r.Answers, isWork)
	r.Answers = slices.DeleteFunc(r.Answers, func(a *answer) bool {
		return slices.ContainsFunc(t.Models, func(model string) bool { return model != "" && (model == a.Asked || model == a.Model) })
	})
	dropped = before - len(r.Answers)
	return dropped, dropped > 0 && (len(r.Answers) == 0 || hadWork && !slices.ContainsFunc(r.Answers, isWork))
}

func (t *Thinner) ownerGone(r *run) bool {
	if t.gone == nil {
		t.gone = map[Owner]bool{}
	}
	if _, known := t.gone[r.Owner]; !known {
		t.gone[r.Owner] = (&Recording{Store: &Store{}, Dir: t.Dir}).ownerGone(r.Owner)
	}
	return t.gone[r.Owner]
}

// isCopiedIn reports whether whoever replays r would get the same from other.
// Nothing less shows r to be unused: its test may have moved to any package, and
// the command replays it too. A private answer serves only its own test.
func (r *run) isCopiedIn(other *run) bool {
	if r.Variant != other.Variant || r.Trial != other.Trial || other.Incomplete || !r.Now.IsZero() && !r.Now.Equal(other.Now) {
		return false
	}
	return !slices.ContainsFunc(r.Answers, func(a *answer) bool {
		return a.Private || !slices.ContainsFunc(other.Answers, func(b *answer) bool { return reflect.DeepEqual(a, b) })
	})
}
