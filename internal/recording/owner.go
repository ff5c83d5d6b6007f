package recording

import (
	"encoding/json"
	"path/filepath"

	"github.com/evals/evals/internal/text/textfile"
)

// Owner returns the eval file and the case's key that the recording at path was
// made for. It reports false for a file that this release did not write there.
func Owner(path string, data []byte) (evalFile, key string, ok bool) {
	var f struct {
		Version    int
		Eval, Case string
	}
	if json.Unmarshal([]byte(textfile.Decode(data)), &f) != nil || f.Version < 1 || f.Version > version {
		return "", "", false
	}
	evalFile = filepath.Join(filepath.Dir(filepath.Dir(path)), filepath.Base(f.Eval))
	return evalFile, f.Case, Path(evalFile, f.Case) == path
}
