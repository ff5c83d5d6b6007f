package workspace

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	evals "github.com/evals/evals/assert"
	"github.com/evals/evals/internal/text/secret"
)

// stored returns changes as a recording gives them back.
func stored(t *testing.T, changes ...Change) (back []Change) {
	t.Helper()
	data, err := json.Marshal(changes)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(data, &back))
	return back
}

func TestStoredForm(t *testing.T) {
	for want, c := range map[string]Change{
		`{"path":"a","kind":"modified","text":"x\ny\n","diff":"+x\n+y\n"}`: {Path: "a", Kind: evals.Modified, Content: []byte("x\ny\n"), Diff: "+x\n+y\n"},
		`{"path":"a","kind":"created","base64":"AP8="}`:                    {Path: "a", Kind: evals.Created, Content: []byte{0, 0xff}},
		`{"path":"a","kind":"created","executable":true,"mode":"0700"}`:    {Path: "a", Kind: evals.Created, Executable: true, Mode: "0700"},
		`{"path":"a","kind":"created","link":"$W/b","workspace_as":"$W"}`:  {Path: "a", Kind: evals.Created, Link: "$W/b", RootMark: "$W"},
		`{"path":"a","kind":"removed","folder":true}`:                      {Path: "a", Kind: evals.Removed, Folder: true},
	} {
		got, err := json.Marshal(c)
		require.NoError(t, err)
		assert.Equal(t, want, string(got))
		assert.Equal(t, []Change{c}, stored(t, c))
	}
}

func TestListsOfLinesAreRead(t *testing.T) {
	var c Change
	require.NoError(t, json.Unmarshal([]byte(`{"path": "a", "text": ["x", "y", ""], "diff": ["+x", "+y"]}`), &c))
	assert.Equal(t, Change{Path: "a", Content: []byte("x\ny\n"), Diff: "+x\n+y"}, c)
	assert.Error(t, json.Unmarshal([]byte(`{"text": [1]}`), &c))
	assert.Error(t, json.Unmarshal([]byte(`{"text": 1}`), &c))
}

func TestKeysAreNotStored(t *testing.T) {
	const key = "dummy-key-of-the-workspace-tests"
	secret.Add(key)
	for name, holding := range map[string]func(string) Change{
		"path":   func(s string) Change { return Change{Path: s} },
		"diff":   func(s string) Change { return Change{Diff: s} },
		"link":   func(s string) Change { return Change{Link: s} },
		"text":   func(s string) Change { return Change{Content: []byte(s)} },
		"binary": func(s string) Change { return Change{Content: []byte("\x00" + s)} },
	} {
		assert.True(t, holding(key).HoldsKey(), name)
		assert.False(t, holding("harmless").HoldsKey(), name)
		assert.Equal(t, []Change{holding(secret.Masked)}, stored(t, holding(key)), name)
	}
}

func TestHide(t *testing.T) {
	assert.Equal(t, "cat $WORKSPACE/a $WORKSPACE/b", Hide("cat /w/a /w/b", "/w"))
	assert.Equal(t, `$WORKSPACE\a "$WORKSPACE\\a"`, Hide(`C:\w\a "C:\\w\\a"`, `C:\w`), "also as JSON spells it")
	assert.Equal(t, "text", Hide("text", ""))
}
