package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/evals/evals/cmd/evals/internal/compare"
	"github.com/evals/evals/cmd/evals/internal/regrade"
	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/result/runs"
	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/text/suggest"
)

// splitFolder takes the folder of evals from the end of args, or from their start.
// It is not one if that would leave no ref and fewer than two sides.
func splitFolder(ctx context.Context, args []string) (words []string, dir string) {
	settings, _ := settingsIn(".") // the replay reports its mistakes
	for _, i := range []int{len(args) - 1, 0} {
		dir, words = args[i], slices.Delete(slices.Clone(args), i, i+1)
		if len(words) == 0 || !isFolder(dir) || isSaved(dir) || slices.Contains(settings.VariantNames(), dir) {
			continue
		}
		if len(words) == 1 && isRef(ctx, dir, words[0]) || len(words) > 1 && slices.ContainsFunc(words, func(word string) bool { return !isFolder(word) || isSaved(word) }) {
			return words, dir
		}
	}
	return args, "."
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// isSaved reports whether path can only mean saved runs.
func isSaved(path string) bool {
	return slices.ContainsFunc([]string{path, filepath.Join(path, runs.ReportFile), filepath.Join(path, runs.HistoryFile)}, func(file string) bool {
		info, err := os.Stat(file)
		return err == nil && !info.IsDir() && (file != path || strings.EqualFold(filepath.Ext(file), ".json"))
	})
}

func isRef(ctx context.Context, dir, word string) bool {
	_, _, err := regrade.Resolve(ctx, dir, word)
	return err == nil
}

// A sideFinder works out what the words of a command line stand for.
type sideFinder struct {
	*app
	dir  string
	tree func() (regrade.Results, error)
}

func (a *app) sidesOf(ctx context.Context, words []string, dir string) (sides []*compare.Side, _ error) {
	f := sideFinder{a, dir, sync.OnceValues(func() (regrade.Results, error) {
		results, err := regrade.WorkingTree(ctx, dir)
		if err != nil {
			err = fmt.Errorf("in the working tree: %w", err)
		}
		return results, err
	})}
	if len(words) == 1 {
		return f.refAndTree(ctx, words[0])
	}
	for i, word := range words {
		if slices.Contains(words[:i], word) {
			return nil, fmt.Errorf("%q is named twice", word)
		}
		side, err := f.side(ctx, word)
		if err != nil {
			return nil, err
		}
		sides = append(sides, side)
	}
	return sides, nil
}

func (f sideFinder) refAndTree(ctx context.Context, word string) ([]*compare.Side, error) {
	if _, _, err := regrade.Resolve(ctx, f.dir, word); err != nil {
		if errors.Is(err, regrade.ErrNoRef) {
			err = errors.New("git has no commit of that name; in a shallow clone, fetch it first")
		}
		return nil, fmt.Errorf("%q is alone, so it was taken for a git ref: %w\nvariants and saved runs are compared two or more at a time", word, err)
	}
	ref, err := f.ref(ctx, word)
	if err != nil {
		return nil, err
	}
	results, err := f.tree()
	return []*compare.Side{ref, {Name: "working tree", About: "its recordings, regraded", Results: results}}, err
}

func (f sideFinder) ref(ctx context.Context, word string) (*compare.Side, error) {
	name, commit, err := regrade.Resolve(ctx, f.dir, word)
	if err != nil {
		return nil, err
	}
	results, err := regrade.Commit(ctx, f.dir, commit)
	if err != nil {
		return nil, fmt.Errorf("in %s: %w", name, err)
	}
	return &compare.Side{Name: name, About: fmt.Sprintf("a git ref at %.7s, regraded", commit), Results: results}, nil
}

// side takes word for the first that it is of a saved run, a variant, a git ref
// and a folder that holds saved runs.
func (f sideFinder) side(ctx context.Context, word string) (*compare.Side, error) {
	if isSaved(word) {
		return f.savedAt(ctx, word, word)
	} else if runs.IDPattern.MatchString(word) {
		return f.savedWithID(ctx, word)
	}
	side, known, err := f.variant(ctx, word)
	switch ref := isRef(ctx, f.dir, word); {
	case side != nil && ref:
		f.warn(fmt.Sprintf("%s was taken for the variant; for the git ref, write %[1]s^0", word))
		fallthrough
	case side != nil || err != nil:
		return side, err
	case ref && isFolder(word):
		f.warn(fmt.Sprintf("%s was taken for the git ref; for the folder, write ./%[1]s", word))
		fallthrough
	case ref:
		return f.ref(ctx, word)
	case isFolder(word):
		side, err := f.savedAt(ctx, word, word)
		if err != nil {
			err = fmt.Errorf("%s was taken for a folder of saved runs: %w", word, err)
		}
		return side, err
	}
	results, _ := f.tree() // it gave no error above
	lines := []string{fmt.Sprintf("%q is no variant, saved run, git ref or folder%s", word, suggest.Hint(word, known))}
	if len(known) > 0 {
		lines = append(lines, "the variants are: "+strings.Join(known, ", "))
	}
	return nil, errors.New(strings.Join(append(lines, results.Gaps...), "\n"))
}

// variant returns no side if there is none of that name among those known. It
// prefers recordings, unless a saved run that is up to date has more verdicts.
func (f sideFinder) variant(ctx context.Context, word string) (_ *compare.Side, known []string, _ error) {
	results, err := f.tree()
	if err != nil {
		return nil, nil, err
	}
	side := &compare.Side{Name: word, About: "a variant, regraded from its recordings", Results: regrade.Results{Gaps: results.Gaps}}
	for _, whole := range results.Runs {
		for _, run := range append(whole.FileVariants(), whole.Run) {
			if isVariant(run, word) {
				side.Runs = append(side.Runs, regrade.Run{Run: run, Package: whole.Package})
			} else if run.Variant != "" && !slices.Contains(known, run.Variant) {
				known = append(known, run.Variant)
			}
		}
	}
	saved, outdated := f.savedVariant(ctx, word)
	switch {
	case saved != nil && saved.Decided() > side.Decided() && outdated == nil:
		return saved, known, nil
	case outdated != nil && side.Decided() == 0:
		return nil, known, fmt.Errorf("the variant %s has no recording that is up to date, and %w", word, outdated)
	case len(side.Runs) == 0:
		return nil, known, nil
	}
	return side, known, nil
}

// isVariant reports whether word names run's variant. A file's own is known
// with or without that of the settings before it.
func isVariant(run *result.Run, word string) bool {
	return run.Variant == word || run.Variant != "" && path.Base(run.Variant) == plain.SubtestName(word)
}
