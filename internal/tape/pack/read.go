package pack

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/tidwall/gjson"
)

// MaxSize is the most bytes that a recording may have, packed or not.
const MaxSize = 256 << 20

var errTooLarge = fmt.Errorf("larger than %d MiB", MaxSize>>20)

// Read returns the document at path as it was given to [Update], compacted.
// JSON of another version is returned as it is. An error is an [fs.PathError].
func Read(path string) ([]byte, error) {
	r, err := load(path, storeOf(path))
	return r.doc, err
}

// recording is what reading a file found.
type recording struct {
	doc     []byte
	missing map[string]string // placeholder to the digest that it stands for
}

func load(path string, s store) (recording, error) {
	data, err := readFile(path)
	if err != nil {
		return recording{}, err
	}
	r, err := unpack(data, s)
	if err != nil {
		return recording{}, &fs.PathError{Op: "read", Path: path, Err: err}
	}
	return r, nil
}

func unpack(data []byte, s store) (recording, error) {
	root, err := parse(data)
	if err != nil || !isCurrent(root) {
		return recording{doc: data}, err
	}
	missing, values := map[string]string{}, map[string]string{}
	u := unpacker{shared: func(sum string) (string, error) {
		if value, ok := values[sum]; ok {
			return value, nil
		}
		value, err := s.read(sum)
		if errors.Is(err, errTooLarge) {
			return "", err
		}
		if err != nil {
			value = fmt.Sprintf(`"(%s/%s.json is missing or damaged)"`, sharedFolder, sum)
			missing[value] = sum
		}
		values[sum] = value
		return value, nil
	}}
	err = u.value(root, outside, nil)
	return recording{u.out, missing}, err
}

// readFile drops a byte order mark. CRLF is only spacing to JSON.
func readFile(path string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, &fs.PathError{Op: "read", Path: path, Err: errors.New("not a regular file")}
	case info.Size() > MaxSize:
		return nil, &fs.PathError{Op: "read", Path: path, Err: errTooLarge}
	}
	data, err := os.ReadFile(path)
	return bytes.TrimPrefix(data, []byte("\ufeff")), err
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
