package workspace

import (
	"context"
	"errors"
	"hash/maphash"
	"io"
	"io/fs"
	"os"
	"path"
	"runtime"
	"slices"
	"sync"
	"syscall"

	"golang.org/x/sync/errgroup"

	"github.com/evals/evals/internal/sys/filestamp"
	"github.com/evals/evals/internal/sys/git"
	"github.com/evals/evals/internal/text/digest"
)

// maxHeldBytes is the size past which a file is streamed.
const maxHeldBytes = 256 << 10

// lay writes files in order, each over whatever is at its path.
func (w *Workspace) lay(root *os.Root, files []File) error {
	for _, f := range files {
		if err := context.Cause(w.ctx); err != nil {
			return err
		}
		if err := w.clearLinks(root, f.Path); err != nil {
			return err
		}
		if err := root.MkdirAll(path.Dir(f.Path), 0o777); err != nil {
			return err
		}
		laid, _, err := f.create(root, f.Path, nil)
		if err != nil {
			return err
		}
		w.before[f.Path] = laid
	}
	return nil
}

// clearLinks removes a link that stands where one of name's folders should be,
// so that the file lands at the path that it is later measured by.
func (w *Workspace) clearLinks(root *os.Root, name string) error {
	for dir := path.Dir(name); dir != "." && dir != "/"; dir = path.Dir(dir) {
		if w.before[dir].link != "" {
			delete(w.before, dir)
			return root.Remove(dir)
		}
	}
	return nil
}

// copyTree lays a working tree's files in an empty root, several folders at a
// time, and returns the digests of the copies. first, if set, is offered them.
func (w *Workspace) copyTree(root *os.Root, files []File, first *git.FirstCommit) (map[string]string, error) {
	digests, byFolder := make(map[string]string, len(files)), map[string][]File{}
	for _, f := range files {
		dir := path.Dir(f.Path)
		byFolder[dir] = append(byFolder[dir], f)
	}
	var mu sync.Mutex
	group, ctx := errgroup.WithContext(w.ctx)
	group.SetLimit(min(runtime.GOMAXPROCS(0), 4))
	for name, files := range byFolder {
		group.Go(func() error {
			if err := root.MkdirAll(name, 0o777); err != nil {
				return err
			}
			dir, err := root.OpenRoot(name)
			if err != nil {
				return err
			}
			defer dir.Close()
			buffer := buffers.Get().(*[maxHeldBytes]byte)
			defer buffers.Put(buffer)
			for _, f := range files {
				if err := context.Cause(ctx); err != nil {
					return err
				}
				laid, content, err := f.create(dir, path.Base(f.Path), buffer[:])
				if err != nil {
					return err
				}
				var sum string
				if content != nil {
					sum = digest.OfBytes(content)
					first.Offer(f.Path, content, laid.mode.executable(), laid.stamp)
				} else if sum, err = (File{Source: w.abs(f.Path), Link: f.Link}).Digest(); err != nil {
					return err
				}
				mu.Lock()
				w.before[f.Path], digests[f.Path] = laid, sum
				mu.Unlock()
			}
			return nil
		})
	}
	return digests, group.Wait()
}

var buffers = sync.Pool{New: func() any { return new([maxHeldBytes]byte) }}

// notUnder returns the files that none of over replaces. What is replaced must
// not reach git's objects, where an agent could read it.
func notUnder(files, over []File) []File {
	replaced := map[string]bool{}
	for _, f := range over {
		replaced[path.Clean(f.Path)] = true
	}
	return slices.DeleteFunc(files, func(f File) bool {
		name := f.Path
		for name != "." && !replaced[name] {
			name = path.Dir(name)
		}
		return name != "."
	})
}

// create writes f at name in dir. content is set for a file that fits in buffer.
func (f File) create(dir *os.Root, name string, buffer []byte) (laid original, content []byte, err error) {
	laid.read = f.read
	if f.Link != "" {
		if err = (Change{Path: name, Link: f.Link}).write(dir); err == nil {
			laid.state, err = look(dir, name)
		}
		return laid, nil, err
	}
	from, err := f.open()
	if err != nil {
		return laid, nil, err
	}
	defer from.Close()
	source, err := from.Stat()
	if err != nil {
		return laid, nil, err
	}
	want := fs.FileMode(Change{Executable: modeOf(source).executable()}.impliedMode())
	to, err := createNew(dir, name, want)
	if err != nil {
		return laid, nil, err
	}
	defer func() { err = errors.Join(err, to.Close()) }()

	if source.Size() < int64(len(buffer)) {
		content = buffer[:source.Size()]
		if _, err = io.ReadFull(from, content); err == nil {
			_, err = to.Write(content)
		}
		laid.sum = maphash.Bytes(seed, content)
	} else {
		laid.sum, _, err = sumOf(io.TeeReader(from, to))
	}
	if err != nil {
		return laid, nil, err
	}
	info, err := to.Stat()
	if err == nil && info.Mode().Perm() != want { // the umask has no say
		if err = to.Chmod(want); err == nil {
			info, err = to.Stat()
		}
	}
	if err != nil {
		return laid, nil, err
	}
	laid.size, laid.mode, laid.stamp = info.Size(), modeOf(info), filestamp.Of(info)
	return laid, content, nil
}

// unpolled saves the five system calls with which Go tries to poll a regular file.
const unpolled = syscall.O_NONBLOCK

// createNew replaces whatever is at name, so that no write goes through a link.
func createNew(dir *os.Root, name string, mode fs.FileMode) (*os.File, error) {
	const flags = os.O_WRONLY | os.O_CREATE | os.O_EXCL | unpolled
	if file, err := dir.OpenFile(name, flags, mode); err == nil {
		return file, nil
	}
	if err := dir.RemoveAll(name); err != nil {
		return nil, err
	}
	return dir.OpenFile(name, flags, mode)
}

// seed keys the sums, which never leave this process, so no one can aim for a collision.
var seed = maphash.MakeSeed()

// sumOf streams r.
func sumOf(r io.Reader) (sum uint64, size int64, err error) {
	buffer := buffers.Get().(*[maxHeldBytes]byte)
	defer buffers.Put(buffer)
	var h maphash.Hash
	h.SetSeed(seed)
	size, err = io.CopyBuffer(&h, struct{ io.Reader }{r}, buffer[:]) // a file's WriteTo would not use the buffer
	return h.Sum64(), size, err
}
