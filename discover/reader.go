package discover

// A fileReader knows one format of eval file. It is used concurrently.
type fileReader interface {
	// Recognize judges a file by its name and place, before it is opened.
	Recognize(at location) likelihood
	// Read returns the zero result for a file that is not in its format after
	// all, which then goes to the next reader.
	Read(file *source) reading
}

// A location is a file's name, with what the folders above it say.
type location struct {
	dir, name    string // dir is "." for the folder being loaded
	inEvals      bool   // anywhere below an evals folder
	topOfEvals   bool   // directly in one
	inSkill      bool   // in a skill, other than the folder being loaded
	inSideFolder bool   // in a folder such as a skill's tests
}

// A likelihood is how strongly a file's name and place say that it is an eval.
// The less they say, the more its content must.
type likelihood int

// The likelihoods, from the lowest.
const (
	unrecognized likelihood = iota
	possible                // a usual name, or a folder that may hold evals
	likely                  // somewhere in an evals folder
	certain                 // a usual name there, or evals.json anywhere
)

// A reading is what one file gave: a suite, problems, or neither.
type reading struct {
	suite    *Suite
	problems []Problem
}

// owners answers a reader's questions about the targets around a file.
type owners interface {
	// assign sets the suite's target, from the one that its file declares and
	// from the file's place. It returns the problem with a name that does not fit.
	assign(file *source, suite *Suite, declared declaration) *Problem
	// enclosingSkill returns the nearest skill whose folder holds file.
	enclosingSkill(file string) *Target
	// skillOfEvals is like enclosingSkill, for a file among that skill's evals or tests.
	skillOfEvals(file string) *Target
	// loadedSkill returns the skill of exactly that name in the folder being loaded.
	loadedSkill(name, file string) *Target
	// named returns the target that file calls name, anywhere in the repository.
	// A name may have a plugin's prefix ("docs:pdf"), or be a path.
	named(kind TargetKind, name, file string) *Target
	// nearest returns the name that a mistyped one may stand for.
	nearest(kind TargetKind, name string) (string, bool)
	// filesNamed returns the repository's data files with a base name.
	filesNamed(base string) []string
}

// A declaration is what a file says of its owner.
type declaration struct {
	kind TargetKind // empty if it says nothing
	name string
	line int
	// spansSkills is set if the cases may be about several skills.
	spansSkills bool
}
