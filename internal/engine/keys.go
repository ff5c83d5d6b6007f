package engine

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/evals/evals/discover"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/text/digest"
)

// RecordingKeys returns the key of every recording that a suite can use.
func RecordingKeys(suite *discover.Suite) (keys []string) {
	eachJob(suite, func(_ result.Stage, _ *discover.Case, key string) { keys = append(keys, key) })
	return keys
}

// suiteKeys are the keys of the recordings that a suite's cases use.
type suiteKeys struct {
	dir    string
	header tape.Header
	// unsure is set if the file has a mistake, which may hide a case.
	unsure bool
	// prompts holds each case's, by its key.
	prompts map[string]string
	byStage map[result.Stage]*stageKeys
}

type stageKeys struct {
	keys     []string
	recorded func() bool
}

func (e *Engine) newSuiteKeys(suite *discover.Suite) *suiteKeys {
	file := cmp.Or(e.options.RecordBeside, e.catalog.Abs(suite.Path))
	if e.keys[file] != nil { // a reader may find several suites in one file
		return e.keys[file]
	}
	k := &suiteKeys{
		dir: filepath.Dir(file), header: tape.Header{Eval: filepath.Base(file), Custom: suite.Custom},
		unsure: len(errorsIn(suite.Problems)) > 0, prompts: map[string]string{}, byStage: map[result.Stage]*stageKeys{},
	}
	if e.options.InGo {
		function, rest, _ := strings.Cut(e.options.Test, "/")
		function, again, _ := strings.Cut(function, "#")
		e.inGo = file
		k.dir, k.header = filepath.Join(e.catalog.Dir, "testdata"), tape.Header{Test: function, Case: path.Join(again, rest)}
	}
	e.keys[file] = k
	return k
}

func (k *suiteKeys) headerOf(key string) tape.Header {
	h := k.header
	if h.Case != "" {
		h.Case += "/"
	}
	h.Case += key
	return h
}

// add notes a case's key, and returns whether any case of its stage has a recording.
func (k *suiteKeys) add(stage result.Stage, key, prompt string) func() bool {
	s := k.byStage[stage]
	if s == nil {
		s = &stageKeys{}
		s.recorded = sync.OnceValue(func() bool {
			return slices.ContainsFunc(s.keys, func(key string) bool {
				_, err := os.Stat(k.headerOf(key).Path(k.dir))
				return err == nil
			})
		})
		k.byStage[stage] = s
	}
	s.keys, k.prompts[k.headerOf(key).Case] = append(s.keys, key), prompt
	return s.recorded
}

func (e *Engine) recordingOf(j *job) *tape.Recording {
	k := j.suite.keys
	r := &tape.Recording{Store: &e.store, Dir: k.dir, Header: k.headerOf(j.key), Expected: j.peers}
	if prompt := k.prompts[r.Case]; prompt != "" { // which its variants share
		r.Prompt = digest.Of(prompt)
	}
	return r
}

// claim says whether the case that a recording in dir was made for still exists.
func (e *Engine) claim(dir string, h tape.Header) tape.Claim {
	file := filepath.Join(dir, filepath.Base(h.Eval))
	if e.options.InGo {
		file = e.inGo
	}
	k := e.keys[file]
	if k != nil && k.header.Test == h.Test {
		if prompt, exists := k.prompts[h.Case]; exists && (h.Prompt == "" || h.Prompt == digest.Of(prompt)) {
			return tape.InUse
		} else if exists {
			return tape.Unsure // its name has gone to another prompt
		}
	}
	switch _, err := os.Lstat(file); {
	case e.options.InGo:
		return e.store.ClaimOfTest(k.header.Test, h)
	case h.Eval == "":
	case errors.Is(err, fs.ErrNotExist):
		return tape.Gone
	case k == nil:
	case k.unsure || k.header.Custom != h.Custom:
		return tape.Unsure
	default:
		return tape.Gone
	}
	return tape.InUse
}

// eachJob calls add for each stage that each of a suite's cases runs in, with
// the key of its recording there.
func eachJob(suite *discover.Suite, add func(stage result.Stage, c *discover.Case, key string)) {
	for _, audit := range auditsOf(suite) {
		add(result.Audit, audit, audit.Name)
	}
	for i, key := range caseKeys(suite.Cases) {
		c := &suite.Cases[i]
		if c.Meta != nil {
			add(metaStage(c.Meta), c, key)
			continue
		}
		if c.Trigger != nil {
			add(result.Triggers, c, "trigger "+key)
		}
		if c.Trigger == nil || len(c.Checks)+len(c.Criteria) > 0 || c.Kind == discover.Regression {
			add(result.Content, c, key)
		}
	}
}

// caseKeys names each case within its file. Cases that share a name are told
// apart by their prompts, so that their order does not matter.
func caseKeys(cases []discover.Case) []string {
	keys, uses, names := make([]string, len(cases)), make(map[string]int, len(cases)), namer{}
	for i := range cases {
		keys[i] = spec.FullName(&cases[i])
		uses[keys[i]]++
	}
	for i := range cases {
		if uses[keys[i]] > 1 {
			keys[i] = names.unique(keys[i] + " " + digest.Of(cases[i].Prompt)[:6])
		}
	}
	return keys
}
