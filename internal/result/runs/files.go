package runs

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/sys/atomicfile"
	"github.com/evals/evals/internal/text/lazyregexp"
	"github.com/evals/evals/internal/text/secret"
)

// FilesFolder holds, in a run's folder, the copies of what its agents made.
const FilesFolder = "files"

// The most bytes that are kept of one file, and of one run or shard.
const (
	maxFileBytes = 5 << 20
	maxRunBytes  = 50 << 20
)

// A Keeper holds the files of one run to the limits. The zero value is ready.
type Keeper struct {
	mu    sync.Mutex
	bytes int
}

// Keep returns the file with its content, keys masked, if there is room for it.
func (k *Keeper) Keep(name string, content []byte) result.File {
	file := result.File{Path: name, Size: len(content)}
	if file.Size > maxFileBytes {
		file.LeftOut = fmt.Sprintf("it is over the limit of %d MiB for a file", maxFileBytes>>20)
		return file
	}
	content = secret.MaskFile(content)
	if !k.reserve(len(content)) {
		file.LeftOut = fmt.Sprintf("it would pass the limit of %d MiB for a run", maxRunBytes>>20)
		return file
	}
	file.Size, file.Content, file.Copy = len(content), content, copyName(name, content)
	return file
}

func (k *Keeper) reserve(size int) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.bytes+size > maxRunBytes {
		return false
	}
	k.bytes += size
	return true
}

var (
	copyPattern = lazyregexp.New(`^` + FilesFolder + `/([0-9a-f]{16})\.[a-z0-9]+$`)
	// documents keep their endings. Another might be run by a click, compiled by
	// go test, or loaded as an eval.
	documents = strings.Fields(".png .jpg .jpeg .gif .webp .pdf .docx .xlsx .pptx .odt .ods .odp .zip .mp3 .mp4 .wav")
)

// copyName goes by the content, so that an agent has no say in where a copy lands.
func copyName(name string, content []byte) string {
	ending := strings.ToLower(path.Ext(name))
	switch {
	case slices.Contains(documents, ending):
	case utf8.Valid(content):
		ending = ".txt"
	default:
		ending = ".bin"
	}
	return FilesFolder + "/" + digestOf(content) + ending
}

func digestOf(content []byte) string { return fmt.Sprintf("%.8x", sha256.Sum256(content)) }

// saveFiles lists a file that cannot be written as left out, so as not to lose the report.
func saveFiles(folder string, run *result.Run) {
	written := map[string]bool{}
	for file := range run.Files() {
		if file.Folder = folder; file.Copy != "" && !written[file.Copy] {
			if err := atomicfile.Write(file.Place(), file.Content); err != nil {
				file.Copy, file.LeftOut = "", "it could not be written: "+err.Error()
			}
			written[file.Copy] = true
		}
		file.Content = nil
	}
}

// placeFiles ties a report's files to its folder. A downloaded one may name any path.
func placeFiles(folder string, run *result.Run) {
	for file := range run.Files() {
		if file.Folder = folder; file.Copy == "" {
			continue
		}
		if !copyPattern.MatchString(file.Copy) {
			file.Copy, file.LeftOut = "", "the report names no copy in the run's folder"
		} else if info, err := os.Lstat(file.Place()); err != nil || !info.Mode().IsRegular() || info.Size() != int64(file.Size) {
			file.Copy, file.LeftOut = "", "its copy is not beside the report"
		}
	}
}

// ReadFile returns the content of a kept file, if it is still what was saved.
func ReadFile(file *result.File) ([]byte, error) {
	name := copyPattern.FindStringSubmatch(file.Copy)
	if name == nil {
		return nil, errors.New(file.LeftOut)
	}
	content, err := os.ReadFile(file.Place())
	if err != nil {
		return nil, err
	}
	if digestOf(content) != name[1] {
		return nil, errors.New("its copy has changed since the run")
	}
	return content, nil
}

// Contents lists a run's folder, each folder after what is in it, and reports
// whether [Save] may have written all of that.
func Contents(folder string) (paths []string, ours bool) {
	err := fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
			return err
		case entry.IsDir() && name == FilesFolder,
			entry.Type().IsRegular() && (name == ReportFile || name == ignoreFile || temporary(entry.Name()) || copyPattern.MatchString(name)):
			paths = append(paths, filepath.Join(folder, filepath.FromSlash(name)))
			return nil
		}
		return fs.ErrInvalid
	})
	slices.Reverse(paths)
	return paths, err == nil && IDPattern.MatchString(filepath.Base(folder))
}
