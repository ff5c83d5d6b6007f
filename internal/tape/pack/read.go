package pack

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"
)

// MaxSize is the most bytes that a recording may have, packed or not.
const MaxSize = 256 << 20

// ErrTooLarge reports a file or a document past [MaxSize].
var ErrTooLarge = fmt.Errorf("larger than %d MiB", MaxSize>>20)

// Read returns the document at path as it was given to [Update], compacted.
// JSON of another version is returned as it is. An error is an [fs.PathError],
// and is [fs.ErrNotExist] only if there is no file at path.
func Read(path string) ([]byte, error) {
	for {
		data, before, err := readAndStat(path)
		if err != nil {
			return nil, err
		}
		doc, err := unpack(data, storeOf(path))
		if err == nil {
			return doc, nil
		}
		// Otherwise an update has replaced it, and may have removed its shared files.
		if after, _ := os.Stat(path); os.SameFile(before, after) && before.ModTime().Equal(after.ModTime()) {
			return nil, &fs.PathError{Op: "read", Path: path, Err: err}
		}
	}
}

func unpack(data []byte, s store) ([]byte, error) {
	// Most use none of the notation. A small one cannot nest too deeply for gjson.
	if len(data) < 64<<10 && !bytes.Contains(data, []byte(`"$`)) && gjson.GetBytes(data, "version").Num == version && gjson.ValidBytes(data) {
		return pretty.UglyInPlace(data), nil
	}
	root, err := parse(data)
	if err != nil || !isCurrent(root) {
		return data, err
	}
	u := unpacker{store: s, shared: map[string]string{}}
	err = u.value(root, outside, nil)
	return u.out, err
}

// ReadFile returns any file of a .recordings folder as it is stored, less a byte
// order mark. It refuses one past [MaxSize] unread.
func ReadFile(path string) ([]byte, error) {
	data, _, err := readAndStat(path)
	return data, err
}

// readAndStat drops a byte order mark. CRLF is only spacing to JSON.
func readAndStat(path string) ([]byte, fs.FileInfo, error) {
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0) // or a named pipe would hang
	if err != nil {
		return nil, nil, err
	}
	defer f.Close()
	info, err := f.Stat()
	switch {
	case err != nil:
		return nil, nil, err
	case !info.Mode().IsRegular():
		return nil, nil, &fs.PathError{Op: "read", Path: path, Err: errors.New("not a regular file")}
	case info.Size() > MaxSize:
		return nil, nil, &fs.PathError{Op: "read", Path: path, Err: ErrTooLarge}
	}
	data := make([]byte, info.Size())
	if _, err := io.ReadFull(f, data); err != nil {
		return nil, nil, &fs.PathError{Op: "read", Path: path, Err: err}
	}
	return bytes.TrimPrefix(data, []byte("\ufeff")), info, nil
}

// parse checks and compacts data, neither of which gjson does.
func parse(data []byte) (gjson.Result, error) {
	var compact bytes.Buffer
	if err := json.Compact(&compact, data); err != nil {
		return gjson.Result{}, fmt.Errorf("not JSON: %w", err)
	}
	return gjson.Parse(compact.String()), nil
}

func isCurrent(root gjson.Result) bool { return root.IsObject() && root.Get("version").Num == version }
