package tape

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/evals/evals/internal/sys/gosource"
	"github.com/evals/evals/internal/text/digest"
	"github.com/evals/evals/internal/text/secret"
)

// SourceInputs fingerprints the Go source of the package under test, which is
// all that can be known of a function that the host calls paid.
func SourceInputs() (Inputs, error) { return sourceInputs() }

var sourceInputs = sync.OnceValues(func() (Inputs, error) {
	files, err := gosource.Digests(gosource.Here)
	if err != nil {
		return nil, fmt.Errorf("reading the Go source that the answer depends on: %w", err)
	}
	in := Inputs{}
	in.List(Source, files)
	return in, nil
})

// FolderInputs fingerprints a folder that such a function can read. It leaves
// out what tools make, which a replay does not rebuild.
func FolderInputs(dir string) (Inputs, error) {
	files, root := Listing{}, os.DirFS(dir)
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains([]string{".git", "node_modules", "__pycache__", Recordings, ".results"}, entry.Name()):
			return fs.SkipDir
		case !entry.Type().IsRegular():
			return nil
		}
		files[name], err = digestIn(dir, name)
		return err
	})
	in := Inputs{}
	in.List(FolderFiles, files)
	return in, err
}

// digestIn leaves keys and dir's path out of a file that is small enough to have been recorded.
func digestIn(dir, name string) (string, error) {
	const mostHeld = 64 << 20
	file, err := os.Open(filepath.Join(dir, filepath.FromSlash(name)))
	if err != nil {
		return "", err
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Size() > mostHeld {
		return digest.OfStream(file, make([]byte, 256<<10))
	}
	data, err := io.ReadAll(file)
	return digest.Of(secret.Mask(strings.ReplaceAll(string(data), dir, WorkspaceMark))), err
}
