package pack

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evals/evals/internal/testutil/testenv"
)

// unchanged fails if do writes to anything in dir, even the same bytes.
func unchanged(t *testing.T, dir string, do func()) {
	t.Helper()
	past := time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
	require.NoError(t, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error { return os.Chtimes(path, past, past) }))
	do()
	require.NoError(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		assert.True(t, err == nil && info.ModTime().Equal(past), path)
		return err
	}))
}

func TestCRLFAndAByteOrderMarkReadTheSame(t *testing.T) {
	dir := newStore(t)
	path, doc := filepath.Join(dir, "a.json"), asking(prompt("a\r\n"), "b\r\nc\nd")
	put(t, path, doc)
	for name, content := range testenv.Read(t, dir) {
		testenv.Write(t, dir, testenv.Files{name: "\ufeff" + strings.ReplaceAll(content, "\n", "\r\n")})
	}
	unchanged(t, dir, func() {
		assert.Equal(t, doc, get(t, path))
		put(t, path, doc)
	})
}

func TestReadWritesNothing(t *testing.T) {
	dir := newStore(t)
	put(t, filepath.Join(dir, "a.json"), asking(prompt("a")))
	t.Setenv("TMPDIR", dir)
	unchanged(t, dir, func() {
		get(t, filepath.Join(dir, "a.json"))
		_, err := Read(filepath.Join(dir, "sub", "b.json"))
		assert.ErrorIs(t, err, fs.ErrNotExist)
	})
}

func TestABadSharedFileIsAnErrorUntilRecordedAgain(t *testing.T) {
	for content, want := range map[string]string{
		"":                               "is missing",
		"<<<<<<< HEAD":                   "is damaged",
		`"edited"`:                       "is damaged",
		`{"$shared":"0123456789abcdef"}`: "is damaged",
	} {
		dir := newStore(t)
		path, doc := filepath.Join(dir, "a.json"), asking(prompt("a"))
		put(t, path, doc)
		shared := sharedFiles(dir)[0]
		require.NoError(t, os.Remove(shared))
		if content != "" {
			require.NoError(t, os.WriteFile(shared, []byte(content), 0o666))
		}
		_, err := Read(path)
		assert.ErrorContains(t, err, shared+" "+want)
		assert.ErrorAs(t, err, new(*fs.PathError))
		assert.NotErrorIs(t, err, fs.ErrNotExist, "that would mean that there is no recording")

		put(t, path, doc)
		assert.Equal(t, doc, get(t, path))
	}
}

func TestADamagedRecordingIsAnError(t *testing.T) {
	for members, want := range map[string]string{
		`"a":`:                                       "not JSON",
		`"a":{"$lines":"b"}`:                         `"$lines" is malformed`,
		`"a":{"$lines":[1]}`:                         `"$lines" is malformed`,
		`"a":{"$lines":[],"b":1}`:                    `"$lines" is malformed`,
		`"request":{"$shared":"../../"}`:             `"$shared" is malformed`,
		`"a":[{"$repeat":1}]`:                        `"$repeat" is malformed`,
		`"request":["a"],"request":[{"$repeat":2}]`:  `"$repeat" is malformed`,
		`"request":["a"],"request":[{"$repeat":-1}]`: `"$repeat" is malformed`,
	} {
		path := filepath.Join(testenv.Dir(t, testenv.Files{".recordings/a.json": `{"version":2,` + members + `}`}), rootFolder, "a.json")
		doc, err := Read(path)
		assert.ErrorContains(t, err, "read "+path+": "+want, members)
		assert.Nil(t, doc)
	}
}

func TestAFileOverTheLimitIsNotRead(t *testing.T) {
	path := filepath.Join(testenv.Dir(t, testenv.Files{"a.json": ""}), "a.json")
	require.NoError(t, os.Truncate(path, MaxSize+1))
	_, err := Read(path)
	assert.ErrorContains(t, err, "larger than 256 MiB")
}

func TestReadWhileAnUpdateRemovesSharedFiles(t *testing.T) {
	path := filepath.Join(newStore(t), "a.json")
	// The padding keeps a reader busy between the recording and its shared file.
	doc := func(i int) string {
		return `{"padding":"` + strings.Repeat("x", 300_000) + `",` + asking(prompt(i))[1:]
	}
	put(t, path, doc(0))
	done := make(chan struct{})
	go func() {
		defer close(done)
		for i := range 30 {
			assert.NoError(t, Update(path, func([]byte, error) ([]byte, error) { return []byte(doc(i)), nil }))
		}
	}()
	for {
		got, err := Read(path)
		assert.NoError(t, err)
		assert.True(t, strings.Contains(string(got), "You are"))
		select {
		case <-done:
			return
		default:
		}
	}
}
