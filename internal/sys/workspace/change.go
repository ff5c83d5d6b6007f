package workspace

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/text/jsonenc"
	"github.com/evals/evals/internal/text/secret"
)

// Mark stands for the workspace's path, which is new in every run.
const Mark = tape.WorkspaceMark

// Hide replaces root in text with [Mark].
func Hide(text, root string) string {
	if root == "" {
		return text
	}
	text = strings.ReplaceAll(text, root, Mark)
	return strings.ReplaceAll(text, strings.ReplaceAll(root, `\`, `\\`), Mark)
}

// IsText reports whether data can be shown and stored as lines.
func IsText(data []byte) bool { return utf8.Valid(data) && !bytes.Contains(data, []byte{0}) }

// A Change is a file that differs from the layout, with enough to write it again.
type Change struct {
	Path string // from the workspace's root
	Kind assert.ChangeKind
	Diff string

	Content    []byte
	Link       string
	Executable bool
	// Mode is in octal, as "0600". It is empty for 0644, or 0755 if Executable.
	Mode string
	// Folder marks an empty folder. It is rebuilt, but is no changed file.
	Folder bool
	// RootMark, if set, stands for the workspace's path in Content and Link.
	RootMark string
}

// portable returns c as it would come back from a recording.
func (c Change) portable(root string) Change {
	c.Path, c.Diff = strings.ToValidUTF8(c.Path, "\uFFFD"), Hide(strings.ToValidUTF8(c.Diff, "\uFFFD"), root)
	if strings.Contains(c.Link, root) || bytes.Contains(c.Content, []byte(root)) && IsText(c.Content) {
		// A script may well have a variable of that name, which a replay must leave alone.
		for c.RootMark = Mark; strings.Contains(c.Link+string(c.Content), c.RootMark); {
			c.RootMark += "_"
		}
		c.Link = strings.ReplaceAll(c.Link, root, c.RootMark)
		c.Content = bytes.ReplaceAll(c.Content, []byte(root), []byte(c.RootMark))
	}
	if len(c.Content) == 0 {
		c.Content = nil
	}
	return c
}

// garbled reports whether c, made portable, would not come back as it is.
func (c Change) garbled(root string) bool {
	return !utf8.ValidString(c.Path) || !utf8.ValidString(c.Link) ||
		bytes.Contains(c.Content, []byte(root)) && !IsText(c.Content)
}

// HoldsKey reports whether storing c would mask a part of it.
func (c Change) HoldsKey() bool {
	return !bytes.Equal(secret.MaskFile(c.Content), c.Content) ||
		slices.ContainsFunc([]string{c.Path, c.Diff, c.Link}, func(s string) bool { return secret.Mask(s) != s })
}

// storedChange is the format in recordings. Add to it, but rename and remove nothing.
type storedChange struct {
	Path       string            `json:"path"`
	Kind       assert.ChangeKind `json:"kind"`
	Text       Text              `json:"text,omitempty"`
	Base64     []byte            `json:"base64,omitempty"`
	Link       string            `json:"link,omitempty"`
	Executable bool              `json:"executable,omitempty"`
	Mode       string            `json:"mode,omitempty"`
	Folder     bool              `json:"folder,omitempty"`
	Diff       Text              `json:"diff,omitempty"`
	RootMark   string            `json:"workspace_as,omitempty"`
}

// MarshalJSON implements [json.Marshaler]. Keys are masked.
func (c Change) MarshalJSON() ([]byte, error) {
	s := storedChange{
		Path: secret.Mask(c.Path), Kind: c.Kind, Diff: Text(secret.Mask(c.Diff)), Link: secret.Mask(c.Link),
		Executable: c.Executable, Mode: c.Mode, Folder: c.Folder, RootMark: c.RootMark,
	}
	if content := secret.MaskFile(c.Content); IsText(c.Content) {
		s.Text = Text(content)
	} else {
		s.Base64 = content
	}
	return jsonenc.Marshal(s, "")
}

// UnmarshalJSON implements [json.Unmarshaler].
func (c *Change) UnmarshalJSON(data []byte) error {
	var s storedChange
	err := json.Unmarshal(data, &s)
	*c = Change{
		Path: s.Path, Kind: s.Kind, Diff: string(s.Diff), Content: append(s.Base64, s.Text...), Link: s.Link,
		Executable: s.Executable, Mode: s.Mode, Folder: s.Folder, RootMark: s.RootMark,
	}
	return err
}

// Text is a stored string, which version 1 may hold as a list of lines.
type Text string

// UnmarshalJSON implements [json.Unmarshaler].
func (t *Text) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return json.Unmarshal(data, (*string)(t))
	}
	var lines []string
	err := json.Unmarshal(data, &lines)
	*t = Text(strings.Join(lines, "\n"))
	return err
}
