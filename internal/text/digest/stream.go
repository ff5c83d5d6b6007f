package digest

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"io"
)

// OfStream is [Of] for one part, which need fit neither in memory nor in buffer.
func OfStream(part io.ReadSeeker, buffer []byte) (string, error) {
	// The length comes first, and depends on whether all of the part is text.
	var size, lineEnds, pieces int
	var last []byte
	isText := true
	err := eachPiece(part, buffer, func(piece []byte) {
		size, lineEnds, pieces, last = size+len(piece), lineEnds+bytes.Count(piece, crlf), pieces+1, piece
		isText = isText && bytes.IndexByte(piece, 0) < 0
	})
	if err != nil {
		return "", err
	}
	if isText {
		size -= lineEnds
	}
	h := sha256.New()
	h.Write(binary.BigEndian.AppendUint64(nil, uint64(size)))
	write := func(piece []byte) {
		if isText && lineEnds > 0 {
			piece = bytes.ReplaceAll(piece, crlf, crlf[1:])
		}
		h.Write(piece)
	}
	if pieces == 1 {
		write(last)
	} else if _, err = part.Seek(0, io.SeekStart); err == nil {
		err = eachPiece(part, buffer, write)
	}
	return hex.EncodeToString(h.Sum(nil)[:8]), err
}

// OfBytes is [Of] for one part, which it does not copy.
func OfBytes(part []byte) string {
	if bytes.Contains(part, crlf) {
		return Of(string(part))
	}
	h := sha256.New()
	h.Write(binary.BigEndian.AppendUint64(nil, uint64(len(part))))
	h.Write(part)
	return hex.EncodeToString(h.Sum(nil)[:8])
}

var crlf = []byte("\r\n")

// eachPiece reads r to its end, in pieces that split no line ending.
func eachPiece(r io.Reader, buffer []byte, use func([]byte)) error {
	for kept := 0; ; {
		n, err := io.ReadFull(r, buffer[kept:])
		switch {
		case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
			use(buffer[:kept+n])
			return nil
		case err != nil:
			return err
		}
		piece := bytes.TrimSuffix(buffer, crlf[:1])
		use(piece)
		kept = copy(buffer, buffer[len(piece):])
	}
}
