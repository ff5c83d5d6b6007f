package httptape

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
)

// A frame is a message of an AWS event stream, in which Bedrock answers. On the
// wire it is its length, that of its headers and a checksum, then the headers,
// the payload and another checksum.
type frame struct{ headers, payload []byte }

const (
	framePrelude  = 12
	frameOverhead = framePrelude + 4
)

// readFrames returns nil unless data is whole frames.
func readFrames(data []byte) (frames []frame) {
	for len(data) >= frameOverhead {
		size, headers := int64(binary.BigEndian.Uint32(data)), int64(binary.BigEndian.Uint32(data[4:]))
		if size > int64(len(data)) || size < headers+frameOverhead || crc32.ChecksumIEEE(data[:size-4]) != binary.BigEndian.Uint32(data[size-4:]) {
			return nil
		}
		frames = append(frames, frame{data[framePrelude:][:headers], data[framePrelude+headers : size-4]})
		data = data[size:]
	}
	if len(data) > 0 {
		return nil
	}
	return frames
}

func (f frame) bytes() []byte {
	checked := func(b []byte) []byte { return binary.BigEndian.AppendUint32(b, crc32.ChecksumIEEE(b)) }
	out := binary.BigEndian.AppendUint32(nil, uint32(len(f.headers)+len(f.payload)+frameOverhead))
	out = checked(binary.BigEndian.AppendUint32(out, uint32(len(f.headers))))
	return checked(append(append(out, f.headers...), f.payload...))
}

// header returns the value of a header that is a string.
func (f frame) header(name string) string {
	const stringType = "\x07"
	_, rest, _ := bytes.Cut(f.headers, []byte(name+stringType))
	if len(rest) < 2 {
		return ""
	}
	return string(rest[2:min(len(rest), 2+int(binary.BigEndian.Uint16(rest)))])
}

// editText passes an answer through edit, which must add and remove no line. It
// gives an event stream as a payload a line, and keeps the checksums right.
func editText(data []byte, edit func(string) string) []byte {
	frames := readFrames(data)
	if frames == nil {
		return []byte(edit(string(data)))
	}
	newline := []byte("\n")
	var payloads [][]byte
	for _, f := range frames {
		payloads = append(payloads, f.payload)
	}
	lines := bytes.Split([]byte(edit(string(bytes.Join(payloads, newline)))), newline)
	var out []byte
	for _, f := range frames {
		n := min(len(lines), bytes.Count(f.payload, newline)+1)
		f.payload, lines = bytes.Join(lines[:n], newline), lines[n:]
		out = append(out, f.bytes()...)
	}
	return out
}
