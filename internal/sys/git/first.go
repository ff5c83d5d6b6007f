package git

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha1"
	"encoding/binary"
	"os"
	"path/filepath"
	"sync"
	"unicode/utf8"

	"github.com/evals/evals/internal/sys/filestamp"
	"github.com/evals/evals/internal/text/order"
)

// A FirstCommit makes a folder a repository with one commit of all its files.
//
// git add would read each file again and make another for its object, which
// takes several times as long as copying the folder. So the files that are
// offered as they are written go straight into a pack and the index.
type FirstCommit struct {
	dir string

	mu      sync.Mutex
	pack    *pack
	entries []indexEntry
}

type indexEntry struct {
	path  string
	id    objectID
	mode  uint32
	stamp filestamp.Stamp
}

// Init makes dir a repository. Call [FirstCommit.Close] when done.
func Init(ctx context.Context, dir string) (*FirstCommit, error) {
	if _, err := RunPristine(ctx, dir, "init", "--quiet", "--initial-branch=main", "--template=", "--object-format=sha1"); err != nil {
		return nil, err
	}
	pack, err := newPack(filepath.Join(dir, ".git", "objects", "pack"))
	return &FirstCommit{dir: dir, pack: pack}, err
}

// Offer tells c of a regular file that has just been written. It may be called
// concurrently, and on nil.
func (c *FirstCommit) Offer(path string, content []byte, executable bool, stamp filestamp.Stamp) {
	e := indexEntry{path: path, mode: 0o100644, stamp: stamp}
	if c == nil || stamp == (filestamp.Stamp{}) || convertible(content) {
		return
	}
	if executable {
		e.mode = 0o100755
	}
	e.id = blobID(content)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.pack.add(e.id, content)
	c.entries = append(c.entries, e)
}

// convertible reports whether an attribute (text, ident or working-tree-encoding)
// could have git store something other than content.
func convertible(content []byte) bool {
	return bytes.IndexByte(content, '\r') >= 0 || bytes.IndexByte(content, 0) >= 0 || bytes.Contains(content, []byte("$Id")) || !utf8.Valid(content)
}

// Commit commits the folder as it is now, whatever was offered.
func (c *FirstCommit) Commit(ctx context.Context, message string) error {
	if len(c.entries) > 0 {
		if err := cmp.Or(c.pack.finish(), os.WriteFile(filepath.Join(c.dir, ".git", "index"), c.index(), 0o666)); err != nil {
			return err
		}
	}
	c.Close()
	if _, err := RunPristine(ctx, c.dir, "add", "--all", "--force"); err != nil {
		return err
	}
	_, err := RunPristine(ctx, c.dir, "commit", "--quiet", "--allow-empty", "--message="+message)
	return err
}

// Close removes what is unfinished.
func (c *FirstCommit) Close() { c.pack.discard() }

// index returns version 2 of the format in gitformat-index(5).
func (c *FirstCommit) index() []byte {
	order.By(c.entries, func(i indexEntry) string { return i.path })
	data := appendWords([]byte("DIRC"), 2, uint32(len(c.entries)))
	for _, e := range c.entries {
		const second, longestName = 1e9, 0xfff
		start, s := len(data), e.stamp
		data = appendWords(data, uint32(s.Changed/second), uint32(s.Changed%second), uint32(s.Modified/second), uint32(s.Modified%second),
			uint32(s.Device), uint32(s.Inode), e.mode, s.User, s.Group, uint32(s.Size))
		data = binary.BigEndian.AppendUint16(append(data, e.id[:]...), uint16(min(len(e.path), longestName)))
		data = append(data, e.path...)
		data = append(data, make([]byte, 8-(len(data)-start)%8)...)
	}
	return withChecksum(data)
}

func appendWords(data []byte, words ...uint32) []byte {
	for _, word := range words {
		data = binary.BigEndian.AppendUint32(data, word)
	}
	return data
}

func withChecksum(data []byte) []byte {
	sum := sha1.Sum(data)
	return append(data, sum[:]...)
}
