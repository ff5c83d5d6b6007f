package gosource

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/evals/evals/internal/text/lazyregexp"
)

var embedArgument = lazyregexp.New(`"(?:[^"\\]|\\.)*"|` + "`[^`]*`" + `|\S+`)

// embedPatterns returns nil unless comment is a go:embed directive.
func embedPatterns(comment string) []string {
	if !strings.HasPrefix(comment, "//go:embed ") && !strings.HasPrefix(comment, "//go:embed\t") {
		return nil
	}
	patterns := embedArgument.FindAllString(comment[len("//go:embed"):], -1)
	for i, pattern := range patterns {
		if unquoted, err := strconv.Unquote(pattern); err == nil {
			patterns[i] = unquoted
		}
	}
	return patterns
}

// embedded lists the files that a pattern embeds, less recordings, which cannot
// depend on themselves.
func embedded(dir, pattern string) ([]string, error) {
	pattern, all := strings.CutPrefix(pattern, "all:")
	matches, _ := fs.Glob(os.DirFS(dir), pattern) // a bad pattern is the compiler's to report
	var paths []string
	for _, match := range matches {
		if slices.ContainsFunc(strings.Split(match, "/"), neverEmbedded) {
			continue
		}
		root := filepath.Join(dir, filepath.FromSlash(match))
		err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err != nil {
				return err
			}
			skip := neverEmbedded(entry.Name()) || path != root && !all && isHidden(entry.Name())
			if entry.IsDir() && (skip || hasModFile(path)) {
				return fs.SkipDir
			}
			if entry.Type().IsRegular() && !skip {
				paths = append(paths, path)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return paths, nil
}

func neverEmbedded(name string) bool {
	return slices.Contains([]string{".git", ".hg", ".svn", ".bzr", ".recordings"}, name)
}
