package upkeep

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evals/evals/discover"
	"github.com/evals/evals/internal/engine"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/text/digest"
)

// A usage says which of an eval file's recordings are wanted.
type usage struct {
	keys, freed []string
	wanted      map[string]bool // keys, as a set
	// unrecorded are the cases that may replay an orphan, for want of their own.
	unrecorded []tape.Header
	// unsure is set if the file has a mistake, which may hide a case or change its name.
	unsure bool
}

func usageOf(suite *discover.Suite, dir string, stripped bool) usage {
	_, unsure := firstError(suite.Problems)
	u := usage{keys: engine.RecordingKeys(suite), unsure: unsure || slices.ContainsFunc(suite.Cases, func(c discover.Case) bool {
		_, found := firstError(c.Problems)
		return found
	})}
	if stripped {
		rest := *suite
		rest.Cases = keep(slices.Clone(suite.Cases), func(c discover.Case) bool { return !c.Generated })
		u.freed, u.keys = u.keys, engine.RecordingKeys(&rest)
		u.unsure, suite = u.unsure && len(rest.Cases) > 0, &rest
	}
	var written []*discover.Case
	rows := map[string]*discover.Case{} // by key
	for i := range suite.Cases {
		if c := &suite.Cases[i]; c.Row != nil {
			rows[spec.FullName(c)] = c
		} else {
			written = append(written, c)
		}
	}
	u.wanted = make(map[string]bool, len(u.keys))
	for _, key := range u.keys {
		u.wanted[key] = true
		h := tape.Header{Eval: filepath.Base(suite.Path), Case: key}
		if exists(h.Path(dir)) {
			continue
		}
		u.unrecorded = append(u.unrecorded, h) // as an audit is, which has no prompt
		if c := rows[key]; c != nil {
			h.Prompt = digest.Of(c.Prompt)
			u.unrecorded = append(u.unrecorded, h)
			continue
		}
		for _, c := range written {
			// A key is a case's name, with at most a word on either side.
			if strings.Contains(" "+key+" ", " "+c.Name+" ") {
				h.Prompt = digest.Of(c.Prompt)
				u.unrecorded = append(u.unrecorded, h)
			}
		}
	}
	return u
}

func exists(file string) bool {
	_, err := os.Lstat(file)
	return !errors.Is(err, fs.ErrNotExist)
}

// evalFiles are those of one folder that the command reads, by name.
type evalFiles map[string]usage

// fateOf judges the recording of an eval file, given all those beside it.
func (files evalFiles) fateOf(file string, h tape.Header, recorded []tape.Header) fate {
	u, read := files[h.Eval]
	switch {
	case !exists(h.EvalFile(file)):
		if name := files.unreadRename(file, h, recorded); name != "" {
			return spared("its eval file is gone, but may now be %s, which this command does not read; if not, delete the recording", name)
		}
		return files.unlessHidden(file, "its eval file is gone")
	case u.wanted[h.Case]:
		return fate{}
	case h.Custom:
		return spared("only your own reader knows the cases of %s; delete the recording if %q is gone", h.Eval, h.Case)
	case !read: // a file that is inert here may be run by its name
		return fate{}
	case slices.Contains(u.freed, h.Case):
		return files.unlessBorrowed(file, "its case goes too")
	case u.unsure:
		return spared("its eval file has an error, which may hide its case; see evals check")
	}
	return files.unlessHidden(file, "no case uses it")
}

// unlessHidden is unlessBorrowed, for an orphan whose case a mistake may hide.
func (files evalFiles) unlessHidden(file, why string) fate {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if files[name].unsure {
			return spared("%s has an error, which may hide a case that replays it; see evals check", name)
		}
	}
	return files.unlessBorrowed(file, why)
}

// unlessBorrowed lets an orphan go, unless a case that is known may replay it.
func (files evalFiles) unlessBorrowed(file, why string) fate {
	var unrecorded []tape.Header
	for _, name := range slices.Sorted(maps.Keys(files)) {
		unrecorded = append(unrecorded, files[name].unrecorded...)
	}
	if h, ok := tape.Borrower(file, unrecorded); ok {
		return spared("%q in %s has no recording, and may replay this one; a record run moves it, free", h.Case, h.Eval)
	}
	return goes(why)
}

// unreadRename returns a file that h's eval file may have become, where that is
// one whose cases the command cannot see: it is of the same sort, and unrecorded.
func (files evalFiles) unreadRename(file string, h tape.Header, recorded []tape.Header) string {
	if !h.Custom && len(files) > 0 {
		return ""
	}
	entries, _ := os.ReadDir(filepath.Dir(h.EvalFile(file))) // it was listed a moment ago
	for _, entry := range entries {
		name := entry.Name()
		if !entry.IsDir() && filepath.Ext(name) == filepath.Ext(h.Eval) && !slices.ContainsFunc(recorded, func(r tape.Header) bool { return r.Eval == name }) {
			return name
		}
	}
	return ""
}
