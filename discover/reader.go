package discover

import "github.com/evals/evals/internal/load/custom"

// A Reader reads a format of your own. One [Load] makes one call at a time, and
// may offer a file more than once. A panic is an error in the file.
type Reader interface {
	// Recognize reports whether to open a file. The path is from the
	// repository's root, and has forward slashes.
	Recognize(path string) bool

	// Read returns the file's suites, or [ErrSkipFile] to leave it to the next
	// reader. Any other error, or no suite, fails the file.
	//
	// Load sets each suite's Path, Target and Custom, finds each fixture's From
	// beside the file or in a folder above it, and applies [Validate].
	Read(file *File) ([]Suite, error)
}

// A File is what a [Reader] is given: its Path, its Data, and its decoded Text.
// Its Expect method adds a check to a case by name, as in a markdown eval.
// [custom.File] describes each.
type File = custom.File

// ErrSkipFile is returned by a [Reader] for a file that is not in its format.
var ErrSkipFile = custom.ErrSkipFile

// Validate holds a suite built in Go to the rules of an eval file: each case
// needs a name of its own, a prompt, something to check, valid matchers and
// settings in range, and no two may share an id.
//
// It adds each mistake to the Problems of the suite or of the case, where it
// fails what it touches, and returns all of their errors joined. It also fills
// in missing lines and paths, and names a case by its ID if it has no Name.
func Validate(suite *Suite) error { return custom.Validate(suite) }
