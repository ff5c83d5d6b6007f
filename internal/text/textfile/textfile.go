// Package textfile reads the files that people write by hand.
package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"syscall"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxSize is the largest file that [Read] accepts.
const MaxSize = 64 << 20

var (
	// ErrTooLarge reports a file past [MaxSize].
	ErrTooLarge = fmt.Errorf("the file is larger than the limit of %d MiB", MaxSize>>20)

	errNotRegular = errors.New("not a regular file")
)

// Read returns a file's text, as [Decode] gives it. Errors are *fs.PathError.
func Read(path string) (string, error) {
	data, err := ReadBytes(path)
	return Decode(data), err
}

// ReadBytes is like [Read], without the decoding.
func ReadBytes(path string) ([]byte, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0) // else a pipe would block
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, &fs.PathError{Op: "read", Path: path, Err: errNotRegular}
	case info.Size() > MaxSize:
		return nil, &fs.PathError{Op: "read", Path: path, Err: ErrTooLarge}
	}
	data := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	if _, err := data.ReadFrom(file); err != nil {
		return nil, err
	}
	return data.Bytes(), nil
}

// Cause words an error without its path, for a message that gives the path.
func Cause(err error) string {
	if pathErr := new(fs.PathError); errors.As(err, &pathErr) {
		err = pathErr.Err
	}
	return err.Error()
}

// Decode turns UTF-8, or UTF-16 with a byte order mark, into text whose lines
// end in LF.
func Decode(data []byte) string {
	text := bytes.TrimPrefix(data, []byte("\ufeff"))
	if !utf8.Valid(text) {
		// These decoders replace what they cannot read, and so never fail.
		text, _, _ = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	}
	return strings.ReplaceAll(strings.ReplaceAll(string(text), "\r\n", "\n"), "\r", "\n")
}

// Frontmatter splits text into the YAML between its opening pair of "---"
// lines and the body after them. The YAML is padded with blank lines, so that a
// parser's line numbers are the file's. bodyLine is the body's first line.
// Without frontmatter the body is all of text; an unclosed one is an error.
func Frontmatter(text string) (front, body string, bodyLine int, err error) {
	start, offset, number, opened := 0, 0, 0, 0
	for line := range strings.Lines(text) {
		number++
		fence := strings.TrimRight(line, " \t\n") == "---"
		switch {
		case opened > 0 && fence:
			return strings.Repeat("\n", opened) + text[start:offset], text[offset+len(line):], number + 1, nil
		case fence:
			opened, start = number, offset+len(line)
		case opened == 0 && strings.TrimSpace(line) != "":
			return "", text, 1, nil
		}
		offset += len(line)
	}
	if opened > 0 {
		return "", text, 1, errors.New(`the frontmatter has no closing "---" line`)
	}
	return "", text, 1, nil
}
