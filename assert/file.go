package assert

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/evals/evals/internal/sys/private"
	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/text/excerpt"
	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/text/textfile"
)

const noSuchFile = "no such file"

// FileExists wants a file that is not empty, or a folder. An empty file fails
// under [Not] as well. Files spell it file.
func FileExists(pathOrGlob string) Matcher {
	return inDir("file", pathOrGlob, func(_ context.Context, _ Output, root folder, g glob) (Result, error) {
		entries, err := g.entries(root)
		if err != nil {
			return Result{}, err
		}
		for _, e := range entries {
			switch {
			case e.IsDir():
				return Result{Pass: true, Found: excerpt.Verbatim(e.path) + " is a folder"}, nil
			case e.Mode().IsRegular() && e.Size() > 0:
				return Result{Pass: true, Found: excerpt.Verbatim(e.path) + " has " + plain.Count(int(e.Size()), "byte")}, nil
			}
		}
		if len(entries) > 0 {
			return Result{Moot: true, Found: counted("empty file", paths(entries))}, nil
		}
		return nothingAt(root)
	})
}

// FileContains wants m to pass with the text of some matching file as the
// reply. It fails where there is no such file, whatever m is.
func FileContains(pathOrGlob string, m Matcher) Matcher {
	c := inDir("file-contains", pathOrGlob, func(ctx context.Context, out Output, root folder, g glob) (Result, error) {
		files, err := g.files(root)
		if err != nil {
			return Result{}, err
		}
		if len(files) == 0 {
			return nothingAt(root)
		}
		var shown Result
		var at int
		for i, file := range files {
			result, err := matchFile(ctx, out, root, file, m)
			if err != nil || result.Pass {
				return result, err
			}
			if i == 0 || result.Moot && !shown.Moot {
				shown, at = result, i
			}
		}
		if len(files) > 1 {
			shown.Found += "; also tried " + list(slices.Delete(paths(files), at, at+1))
		}
		return shown, nil
	})
	c.wanted += " " + describe(m)
	c.invalid, c.paid, c.inner = cmp.Or(c.invalid, Validate(m)), IsPaid(m), []Matcher{m}
	return c
}

func matchFile(ctx context.Context, out Output, root folder, file entry, m Matcher) (Result, error) {
	if file.Size() > textfile.MaxSize {
		return Result{}, unreadable(file.path, textfile.ErrTooLarge)
	}
	data, err := fs.ReadFile(root.FS, file.path)
	if err != nil {
		return Result{}, unreadable(file.path, err)
	}
	result, err := match(ctx, m, asReply(out, textfile.Decode(data)))
	if err != nil {
		return Result{}, fmt.Errorf("%s: %w", excerpt.Verbatim(file.path), err)
	}
	if private.Named(file.path) {
		result.Found, result.Diff = "it is named like a secret, and so not shown", ""
	}
	result.Found = excerpt.Verbatim(file.path) + ": " + result.Found
	return result, nil
}

// FileCount wants least to most matching files, empty ones included. A folder
// stands for every file below it. A negative most sets no upper limit.
func FileCount(pathOrGlob string, least, most int) Matcher {
	want := span{least, most}
	c := inDir("file-count", pathOrGlob, func(_ context.Context, _ Output, root folder, g glob) (Result, error) {
		files, err := g.files(root)
		if err != nil {
			return Result{}, err
		}
		return Result{Pass: want.holds(len(files)), Found: counted("file", paths(files))}, nil
	})
	c.wanted += " " + want.String()
	c.invalid = cmp.Or(c.invalid, want.validate())
	return c
}

// inDir makes a matcher that can reach Output.Dir and nothing else.
func inDir(name, pathOrGlob string, look func(context.Context, Output, folder, glob) (Result, error)) *check {
	g, invalid := parseGlob(pathOrGlob)
	c := &check{wanted: name + " " + excerpt.Quote(pathOrGlob), invalid: invalid, files: g}
	c.match = func(ctx context.Context, out Output) (Result, error) {
		if out.Dir == "" {
			view := viewFor(ctx, c)
			if view == nil {
				return Result{}, ErrNoDir
			}
			return look(ctx, out, folder{view, out.Changes}, g)
		}
		root, err := os.OpenRoot(out.Dir)
		if err != nil {
			return Result{}, err
		}
		defer root.Close()
		return look(ctx, out, folder{root.FS(), out.Changes}, g)
	}
	return c
}

// viewFor returns the files of a case's folder that is not yet made, if that is
// all that c needs. Where the view cannot tell, its error is [ErrNoDir].
func viewFor(ctx context.Context, c *check) fs.FS {
	trial := tape.TrialOf(ctx)
	if trial == nil || tape.Nested(ctx) || holds(c, func(c *check) bool { return c.opaque || c.shell || c.paid || under(string(c.files), ".git") }) {
		return nil
	}
	if space, ok := trial.Folder.(interface{ View() fs.FS }); ok {
		return space.View()
	}
	return nil
}

// nothingAt is the failure for a missing file. It says what is there instead,
// since the folder is gone by the time anyone reads it.
func nothingAt(root folder) (Result, error) {
	switch top, err := search(root, "*"); {
	case errors.Is(err, ErrNoDir):
		return Result{}, err
	case err != nil:
		return Result{Found: noSuchFile}, nil //nolint:nilerr // the listing is only a hint
	case len(top) == 0:
		return Result{Found: noSuchFile + "; the folder is empty"}, nil
	default:
		return Result{Found: noSuchFile + "; the folder holds " + list(paths(top))}, nil
	}
}
