package git

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/zlib"
	"crypto/sha1"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sort"
)

type objectID [sha1.Size]byte

func blobID(content []byte) objectID {
	h := sha1.New()
	fmt.Fprintf(h, "blob %d\x00", len(content))
	h.Write(content)
	return objectID(h.Sum(nil))
}

// A pack writes blobs, uncompressed and up to 2 GiB in all, in version 2 of the
// formats in gitformat-pack(5).
type pack struct {
	file    *os.File
	out     *bufio.Writer // which keeps the first error for finish
	size    int
	objects map[objectID]packed

	entry bytes.Buffer
	zlib  *zlib.Writer
}

type packed struct{ offset, crc uint32 }

func packHeader(objects int) []byte { return appendWords([]byte("PACK"), 2, uint32(objects)) }

func newPack(dir string) (*pack, error) {
	file, err := os.Create(filepath.Join(dir, "tmp_pack"))
	if err != nil {
		return nil, err
	}
	p := &pack{file: file, out: bufio.NewWriterSize(file, 256<<10), objects: map[objectID]packed{}}
	p.size, _ = p.out.Write(packHeader(0))
	p.zlib, err = zlib.NewWriterLevel(&p.entry, zlib.NoCompression)
	return p, err
}

func (p *pack) add(id objectID, content []byte) {
	if _, ok := p.objects[id]; ok {
		return
	}
	const blob, more = 3 << 4, 0x80
	header := []byte{blob | byte(len(content)&0xf)}
	if rest := len(content) >> 4; rest > 0 {
		header = binary.AppendUvarint([]byte{header[0] | more}, uint64(rest))
	}
	p.entry.Reset()
	p.entry.Write(header)
	p.zlib.Reset(&p.entry)
	_, _ = p.zlib.Write(content) // to memory
	_ = p.zlib.Close()

	p.objects[id] = packed{uint32(p.size), crc32.ChecksumIEEE(p.entry.Bytes())}
	n, _ := p.out.Write(p.entry.Bytes())
	p.size += n
}

// finish puts the pack and its index where git finds them.
func (p *pack) finish() error {
	if err := p.out.Flush(); err != nil {
		return err
	}
	if _, err := p.file.WriteAt(packHeader(len(p.objects)), 0); err != nil {
		return err
	}
	h := sha1.New()
	if _, err := io.Copy(h, io.NewSectionReader(p.file, 0, int64(p.size))); err != nil {
		return err
	}
	sum := h.Sum(nil)
	_, err := p.file.Write(sum)
	name := filepath.Join(filepath.Dir(p.file.Name()), fmt.Sprintf("pack-%x", sum))
	return cmp.Or(err, p.file.Close(), os.Rename(p.file.Name(), name+".pack"), os.WriteFile(name+".idx", p.index(sum), 0o666))
}

func (p *pack) index(packSum []byte) []byte {
	ids := slices.Collect(maps.Keys(p.objects))
	sort.Slice(ids, func(i, j int) bool { return bytes.Compare(ids[i][:], ids[j][:]) < 0 })
	var upTo [256]uint32 // how many ids start with that byte or a lower one
	var names, crcs, offsets []byte
	for _, id := range ids {
		upTo[id[0]]++
		names, crcs, offsets = append(names, id[:]...), appendWords(crcs, p.objects[id].crc), appendWords(offsets, p.objects[id].offset)
	}
	for i := 1; i < len(upTo); i++ {
		upTo[i] += upTo[i-1]
	}
	return withChecksum(slices.Concat(appendWords([]byte("\xfftOc"), 2), appendWords(nil, upTo[:]...), names, crcs, offsets, packSum))
}

// discard removes the pack, unless it was finished.
func (p *pack) discard() {
	_ = p.file.Close()
	_ = os.Remove(p.file.Name())
}
