package recording

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/evals/evals/internal/text/digest"
)

// Folder is the name of the folder, beside an eval file, that holds its recordings.
const Folder = ".recordings"

// Path returns the file for the case that key names in evalFile. The name is
// lower-case ASCII and ends in a digest, so it is safe and distinct on every
// file system.
func Path(evalFile, key string) string {
	dir, base := filepath.Split(evalFile)
	stem, _, _ := strings.Cut(base, ".")
	words := strings.FieldsFunc(strings.ToLower(stem+" "+key), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9')
	})
	const longest = 56
	slug := strings.Join(words, "-")
	slug = strings.TrimRight(slug[:min(len(slug), longest)], "-")
	return filepath.Join(dir, Folder, cmp.Or(slug, "case")+"-"+digest.Of(base, key)[:10]+".json")
}
