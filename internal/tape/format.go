package tape

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/evals/evals/internal/tape/pack"
	"github.com/evals/evals/internal/text/digest"
	"github.com/evals/evals/internal/text/textfile"
)

// The types in this file, with their JSON names, are the stored format. Add to
// them, but rename and remove nothing.

const version = 2

// Recordings is the folder, beside an eval file or in testdata, that holds them.
const Recordings = ".recordings"

// A Header names the case that a recording is of.
type Header struct {
	// Eval is the eval file's name or, for a case in Go, Test is the test function's.
	Eval string `json:"eval,omitempty"`
	Test string `json:"test,omitempty"`
	Case string `json:"case"`
	// Prompt is a digest, by which a renamed case finds its recording.
	Prompt string `json:"prompt,omitempty"`
	// Custom is set if only a reader of the host's can tell which cases Eval has.
	Custom bool `json:"custom_reader,omitempty"`
}

// Path returns the case's file, given the folder that holds [Recordings]. The
// name is lower-case ASCII and ends in a digest, so it is safe and distinct on
// every file system.
func (h Header) Path(dir string) string {
	suite := cmp.Or(h.Eval, h.Test)
	stem, _, _ := strings.Cut(suite, ".")
	words := strings.FieldsFunc(strings.ToLower(stem+" "+h.Case), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9')
	})
	const longest = 56
	slug := strings.Join(words, "-")
	slug = strings.TrimRight(slug[:min(len(slug), longest)], "-")
	return filepath.Join(dir, Recordings, cmp.Or(slug, "case")+"-"+digest.Of(suite, h.Case)[:10]+".json")
}

// EvalFile returns the eval file beside the folder of the recording at path.
func (h Header) EvalFile(path string) string {
	return filepath.Join(filepath.Dir(filepath.Dir(path)), filepath.Base(h.Eval))
}

type file struct {
	Version int `json:"version"`
	Header
	// Runs that differ only in who answered are listed newest first.
	Runs []*run `json:"runs"`
}

// An Owner is the Go test that runs an eval file. It is empty for the command.
type Owner struct {
	// Package is the test's folder, from the eval file's, with forward slashes.
	Package string `json:"package,omitempty"`
	Test    string `json:"test,omitempty"`
}

// An identity tells a trial from the others of its case, but for who answered.
type identity struct {
	Owner
	Variant string `json:"variant,omitempty"`
	Trial   int    `json:"trial"`
}

// A run holds the answers that one trial used.
type run struct {
	identity
	Now time.Time `json:"now,omitzero"`
	// Incomplete marks what was paid for in a trial that ended in an error.
	Incomplete bool      `json:"incomplete,omitempty"`
	Answers    []*answer `json:"answers"`
}

type answer struct {
	Role     Role   `json:"role"`
	By       string `json:"by"`
	Asked    string `json:"model_asked,omitempty"`
	OwnModel bool   `json:"own_model,omitempty"`
	Private  bool   `json:"private,omitempty"` // from the host's paid code, so for its test alone
	// Within identifies the unfinished call that this one was a step of.
	Within string `json:"within,omitempty"`
	// Version1 marks an answer that depends only on what that format kept.
	Version1 bool `json:"version1,omitempty"`

	Inputs  Inputs          `json:"inputs,omitempty"`
	Key     string          `json:"key,omitempty"`
	Request json.RawMessage `json:"request,omitempty"`

	Value json.RawMessage `json:"answer,omitempty"`
	Fault string          `json:"fault,omitempty"`
	// FaultIs names the standard error that Fault was, for code that looks for one.
	FaultIs string `json:"fault_is,omitempty"`
	Final   bool   `json:"final,omitempty"`
	// SeenBy is set if a key is masked in Value, to the checks that saw it unmasked.
	SeenBy Inputs `json:"key_seen_by,omitempty"`
	// Failure is why a trial that gets this answer fails, whatever its checks say.
	Failure string `json:"failure,omitempty"`

	Model string `json:"model,omitempty"`
	Usage Usage  `json:"usage,omitzero"`
	// ByModel divides Usage, unless it is all Model's or Asked's.
	ByModel map[string]Usage `json:"usage_by_model,omitempty"`
	Date    time.Time        `json:"date"`
	Millis  int64            `json:"millis"`
}

func (a *answer) took() time.Duration { return time.Duration(a.Millis) * time.Millisecond }

var errNewer = errors.New("upgrade evaltest to read it")

func read(path string) (*file, error) {
	data, err := pack.Read(path)
	if err != nil {
		return nil, err
	}
	return decode(data)
}

func decode(data []byte) (*file, error) {
	var f file
	err := json.Unmarshal(data, &f)
	switch {
	case f.Version > version: // set even where a later field did not fit
		return nil, fmt.Errorf("has format version %d, and this release reads up to %d; %w", f.Version, version, errNewer)
	case err != nil:
		return nil, err
	case f.Version < 1:
		return nil, errors.New("it has no version")
	case f.Version == 1:
		return migrate(data)
	case len(f.Runs) == 0:
		return nil, errors.New("it has no runs")
	}
	if slices.ContainsFunc(f.Runs, func(r *run) bool { return r == nil || slices.Contains(r.Answers, nil) }) {
		return nil, errors.New("it has a null")
	}
	return &f, nil
}

// ReadHeader says whose the recording at path is. It reports false for a file
// that this release did not write there.
func ReadHeader(path string) (Header, bool) {
	var f struct {
		Version int
		Header
	}
	data, err := pack.ReadFile(path)
	if err == nil && bytes.Contains(data, []byte(`"case": {`)) { // a name of several lines is packed
		data, err = pack.Read(path)
	}
	if err != nil || json.Unmarshal([]byte(textfile.Decode(data)), &f) != nil || f.Version < 1 || f.Version > version {
		return Header{}, false
	}
	return f.Header, f.Path(filepath.Dir(filepath.Dir(path))) == path
}
