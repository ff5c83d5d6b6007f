package discover

import (
	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/load"
)

// Options adjust [Load]. The zero value is ready to use.
type Options struct {
	// Ignore holds doublestar globs for files and folders to leave out. They
	// are matched against paths from IgnoreBase, which defaults to the folder
	// being loaded.
	Ignore     []string
	IgnoreBase string

	// Matchers adds checks to markdown and YAML evals, and to [File]'s Expect. Each
	// function gets the check's value: its text, or JSON for a YAML list or map.
	Matchers map[string]func(value string) (assert.Matcher, error)

	// Readers add formats. They are offered each file in order, before the
	// built-in formats.
	Readers []Reader

	// NoteKeys names keys of other tools' files that hold no check. Any other
	// key that is neither read nor plainly a note is an error of its cases.
	NoteKeys []string

	// PassEnv names environment variables that promptfoo's templates may read,
	// beside those that any command gets. A key is refused all the same.
	PassEnv []string
}

// Load reads the targets and evals in a folder, or the evals in one file. The
// error is only for a path that cannot be opened: whatever is wrong in the files
// is a [Problem] in the catalog.
func Load(path string, opts Options) (*Catalog, error) {
	options := load.Options{Ignore: opts.Ignore, IgnoreBase: opts.IgnoreBase, Matchers: opts.Matchers, NoteKeys: opts.NoteKeys, PassEnv: opts.PassEnv}
	for _, reader := range opts.Readers {
		options.Readers = append(options.Readers, reader)
	}
	return load.Load(path, options)
}
