package waza

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/sys/private"
	"github.com/evals/evals/internal/text/digest"
	"github.com/evals/evals/internal/text/linediff"
	"github.com/evals/evals/internal/text/plain"
)

// only keeps a path from being read as a glob, which another file could satisfy.
var only = strings.NewReplacer("*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`).Replace

func (d *decoder) file(v node.Value) {
	config := d.fields(v, "a file grader", "must_exist must_not_exist content_patterns")
	for _, name := range d.texts(config["must_exist"]) {
		d.checkRun(name.Line, exists(name.Text()))
	}
	for _, name := range d.texts(config["must_not_exist"]) {
		d.checkRun(name.Line, assert.Not(assert.FileExists(name.Text())))
	}
	for item := range config["content_patterns"].Items() {
		file := d.fields(item, "a content pattern", "path must_match must_not_match")
		name, before := d.text(file["path"]), d.size()
		for _, pattern := range d.texts(file["must_match"]) {
			d.checkRun(pattern.Line, assert.FileContains(only(name), d.search(pattern, matches)))
		}
		for _, pattern := range d.texts(file["must_not_match"]) {
			d.checkRun(pattern.Line, assert.FileContains(only(name), d.search(pattern, matches.negated())))
		}
		if d.size() == before {
			d.checkRun(item.Line, exists(name))
		}
	}
}

// exists takes an empty file too.
func exists(name string) assert.Matcher {
	return assert.Any(assert.FileExists(only(name)), assert.FileCount(only(name), 1, -1))
}

func (d *decoder) diff(v node.Value) {
	config := d.fields(v, "a diff grader", "expected_files context_dir update_snapshots")
	folders := d.folders(config["context_dir"])
	for item := range config["expected_files"].Items() {
		file := d.fields(item, "an expected file", "path snapshot contains")
		name, fragments := d.text(file["path"]), d.texts(file["contains"])
		if snapshot := file["snapshot"]; snapshot.Word() != "" {
			if from, want := d.read("snapshot", snapshot, folders); from != "" && d.ok(item.Line, assert.Validate(exists(name))) {
				d.checkRun(snapshot.Line, sameBytes(name, snapshot.Word(), want))
			}
		} else if len(fragments) == 0 {
			d.fail(item.Line, "an expected file needs a snapshot, or fragments under contains")
		}
		for _, fragment := range fragments {
			text, absent := strings.CutPrefix(fragment.Text(), "-")
			if !absent {
				text = strings.TrimPrefix(text, "+")
			}
			m := assert.Contains(strings.TrimSpace(text))
			if absent {
				m = assert.Not(m)
			}
			d.checkRun(fragment.Line, assert.FileContains(only(name), m))
		}
	}
}

func sameBytes(name, snapshot string, want []byte) assert.Matcher {
	wanted := "file " + plain.Quote(name, 200) + " equals " + plain.Quote(snapshot, 200)
	return assert.Keyed(assert.Func(wanted, func(_ context.Context, out assert.Output) (assert.Result, error) {
		if out.Dir == "" {
			return assert.Result{}, assert.ErrNoDir
		}
		root, err := os.OpenRoot(out.Dir)
		if err != nil {
			return assert.Result{}, err
		}
		defer root.Close()
		const mostCompared = 1 << 20
		switch info, err := root.Stat(path.Clean(name)); {
		case errors.Is(err, fs.ErrNotExist), err == nil && !info.Mode().IsRegular():
			return assert.Result{Found: "no such file"}, nil
		case err != nil:
			return assert.Result{}, err
		case info.Size() > int64(len(want)+mostCompared):
			return assert.Result{Found: "a much longer file"}, nil
		}
		got, err := root.ReadFile(path.Clean(name))
		if bytes.Equal(got, want) {
			return assert.Result{Pass: true, Found: "the same bytes"}, err
		}
		if private.Named(path.Clean(name)) {
			return assert.Result{Found: "other content"}, err
		}
		return assert.Result{Found: "other content", Diff: linediff.Of(string(want), string(got))}, err
	}), digest.Of(string(want)))
}
