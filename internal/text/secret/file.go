package secret

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"encoding/binary"
	"io"
	"unicode/utf8"
)

// maxUnpacked bounds the search of one file. What is past it might hold a key.
const maxUnpacked = 256 << 20

// MaskFile is [Mask] for a file's content. A key in a zip archive, a gzip file or
// a PDF's stream cannot be masked in place, so the whole file is.
func MaskFile(content []byte) []byte {
	mu.RLock()
	none := len(known) == 0
	mu.RUnlock()
	if room := int64(maxUnpacked); !none && packsKey(content, &room) {
		return []byte(Masked)
	}
	return []byte(Mask(string(content)))
}

// packings say how a compressed part starts, and open what follows from there.
var packings = []struct {
	mark string
	open func(from []byte) io.Reader
}{
	{"PK\x03\x04", func(from []byte) io.Reader {
		const header = 30 // which ends with the lengths of the name and the extra field
		if len(from) < header {
			return bytes.NewReader(nil)
		}
		return inflate(from, header+int(binary.LittleEndian.Uint16(from[26:]))+int(binary.LittleEndian.Uint16(from[28:])))
	}},
	{"\x1f\x8b\x08", func(from []byte) io.Reader {
		r, err := gzip.NewReader(bytes.NewReader(from))
		if err != nil {
			return bytes.NewReader(nil)
		}
		return r
	}},
	{"stream\nx", func(from []byte) io.Reader { return inflate(from, len("stream\nx")+1) }}, // zlib's header is "x" and a byte
	{"stream\r\nx", func(from []byte) io.Reader { return inflate(from, len("stream\r\nx")+1) }},
}

func inflate(data []byte, start int) io.Reader {
	return flate.NewReader(bytes.NewReader(data[min(start, len(data)):]))
}

// packsKey goes by marks, so that it sees into a damaged archive and one inside another.
func packsKey(data []byte, room *int64) bool {
	if utf8.Valid(data) {
		return false
	}
	const perPart = 4 << 10 // so that room bounds their number too
	for _, packing := range packings {
		for rest := data; ; rest = rest[1:] {
			at := bytes.Index(rest, []byte(packing.mark))
			if at < 0 {
				break
			}
			rest = rest[at:]
			part, _ := io.ReadAll(io.LimitReader(packing.open(rest), *room)) // what came before an error counts
			*room -= int64(len(part)) + perPart
			if text := string(part); *room < 0 || Mask(text) != text || packsKey(part, room) {
				return true
			}
		}
	}
	return false
}
