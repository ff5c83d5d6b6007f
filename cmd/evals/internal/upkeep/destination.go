package upkeep

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/evals/evals/cmd/evals/internal/analyser"
	"github.com/evals/evals/cmd/evals/internal/casefile"
	"github.com/evals/evals/discover"
)

// A destination is a list that new cases go to.
type destination struct {
	file    *evalFile
	list    *casefile.List
	dialect dialect
	cases   []analyser.Case
}

// A router decides which file each of one target's new cases goes to.
//
// A target's JSONL set, *.eval.yaml or list of the same sort takes them. Beside
// markdown they go to generated.eval.yaml. Otherwise a skill gets evals/evals.json and
// evals/trigger-evals.json, and any other target evals/<name>.json.
type router struct {
	catalog *discover.Catalog
	target  *discover.Target
	files   []*evalFile
	// separate keeps new cases out of the files that hold a person's.
	separate     bool
	destinations []*destination
}

func (r *router) add(c analyser.Case) error {
	found, err := r.find(c)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(r.destinations, func(known *destination) bool { return known.file.path == found.file.path })
	if i < 0 {
		i, r.destinations = len(r.destinations), append(r.destinations, found)
	}
	r.destinations[i].cases = append(r.destinations[i].cases, c)
	return nil
}

func (r *router) find(c analyser.Case) (*destination, error) {
	if i := slices.IndexFunc(r.files, isJSONLSet); i >= 0 && !r.separate {
		name := "golden"
		if c.Kind != "" {
			name = "adversarial"
		} else if c.Trigger {
			name = "trigger"
		}
		return r.firstUsable(jsonlDialect, "", path.Join(path.Dir(r.files[i].path), name+".jsonl"))
	}
	// Files that have generated cases come first, so that those stay where they are.
	for _, f := range slices.SortedStableFunc(slices.Values(r.files), func(a, b *evalFile) int { return cmp.Compare(min(b.generated, 1), min(a.generated, 1)) }) {
		if found := r.similarIn(f, c); found != nil {
			return found, nil
		}
	}
	return r.newFile(c)
}

func isJSONLSet(f *evalFile) bool {
	return slices.Contains([]string{"trigger.jsonl", "golden.jsonl", "adversarial.jsonl"}, path.Base(f.path))
}

func isEvalYAML(file string) bool {
	return casefile.SyntaxOf(file) == casefile.YAML && strings.EqualFold(path.Ext(strings.TrimSuffix(file, path.Ext(file))), ".eval")
}

// takesCases is false of a file whose cases do not run by default.
func (r *router) takesCases(f *evalFile) bool {
	return f.lists != nil && !f.suite.Manual && !f.suite.TestData && f.suite.Skip == "" && (!r.separate || f.authored == 0)
}

// similarIn returns the list in f that already has a case of the same category as c, if there is one.
func (r *router) similarIn(f *evalFile, c analyser.Case) *destination {
	if !r.takesCases(f) {
		return nil
	}
	similar := slices.IndexFunc(f.suite.Cases, func(similar discover.Case) bool {
		return similar.Prompt != "" && similar.Meta == nil && (c.Trigger && similar.Trigger != nil || !c.Trigger && len(similar.Checks)+len(similar.Criteria) > 0)
	})
	for _, list := range f.lists.Lists {
		switch {
		case isEvalYAML(f.path) && strings.EqualFold(list.Key, "cases"):
			return &destination{file: f, list: list, dialect: nativeDialect}
		case isEvalYAML(f.path) || similar < 0:
			continue
		}
		for _, item := range list.Items {
			if dialect, ok := dialectOf(item.Value, &f.suite.Cases[similar]); ok && (!c.Trigger || dialect.flag != "") {
				return &destination{file: f, list: list, dialect: dialect}
			}
		}
	}
	return nil
}

// newFile returns a new file, in the format nearest to those that the target has.
func (r *router) newFile(c analyser.Case) (*destination, error) {
	t, folder := r.target, folderFor(r.target, r.files)
	in := func(names ...string) []string {
		for i := range names {
			names[i] = path.Join(folder, names[i])
		}
		return names
	}
	ours := func(f *evalFile) bool { return isEvalYAML(f.path) || casefile.SyntaxOf(f.path) == casefile.Other }
	switch stem := strings.TrimSuffix(path.Base(t.Path), path.Ext(t.Path)); {
	case t.Kind != discover.Skill:
		return r.firstUsable(zotoDialect, emptyJSON("target_id", t.ID, "cases"), in(stem+".json", stem+".generated.json")...)
	case len(r.files) > 0 && !slices.ContainsFunc(r.files, func(f *evalFile) bool { return !ours(f) }):
		// YAML cannot write an empty list with dashes, so the template has a case to replace.
		return r.firstUsable(nativeDialect, "cases:\n  - _meta: {generated: true}\n", in("generated.eval.yaml", "generated-2.eval.yaml")...)
	case c.Trigger:
		return r.firstUsable(triggerDialect, "[]\n", in("trigger-evals.json", "generated-trigger-evals.json")...)
	}
	return r.firstUsable(evalsDialect, emptyJSON("skill_name", analyser.NameOf(t), "evals"), in("evals.json", "generated-evals.json")...)
}

func emptyJSON(ownerKey, owner, listKey string) string {
	return fmt.Sprintf("{\n  %q: %s,\n  %q: []\n}\n", ownerKey, casefile.With(nil, ownerKey, owner)[0].Value, listKey)
}

// folderFor returns the folder for a target's new files.
func folderFor(target *discover.Target, files []*evalFile) string {
	folder := path.Dir(target.Path)
	switch target.Kind {
	case discover.Skill:
		for _, f := range files { // a project may keep evals out of its skills, in evals/pdf
			if dir := path.Dir(f.path); path.Base(dir) == target.Name && dir != folder {
				return dir
			}
		}
	case discover.Hook:
		if path.Base(folder) != "hooks" {
			folder = path.Join(folder, "hooks")
		}
	default:
	}
	return path.Join(folder, "evals")
}

// firstUsable returns the first of paths that is free, and then starts as template, or
// that has a list for cases of this dialect.
func (r *router) firstUsable(dialect dialect, template string, paths ...string) (*destination, error) {
	for _, name := range paths {
		if i := slices.IndexFunc(r.files, func(f *evalFile) bool { return f.path == name }); i >= 0 {
			if f := r.files[i]; dialect.typed && r.takesCases(f) {
				return &destination{file: f, list: f.lists.Lists[0], dialect: dialect}, nil
			}
			continue
		}
		if err := confine(r.catalog, name); err != nil {
			return nil, err
		}
		data, err := os.ReadFile(r.catalog.Abs(name))
		start := data
		if errors.Is(err, fs.ErrNotExist) {
			start = []byte(template)
		} else if err != nil {
			return nil, err
		}
		// A file that is there, and is no suite, may be one with no cases yet.
		if lists, err := casefile.Parse(name, start); err == nil && len(lists.Lists) == 1 && (data == nil || len(lists.Lists[0].Items) == 0) {
			return &destination{file: &evalFile{path: name, data: data, lists: lists}, list: lists.Lists[0], dialect: dialect}, nil
		}
	}
	return nil, fmt.Errorf("there is no file to write to, since %s holds something else", strings.Join(paths, " or "))
}

// objects returns the destination's cases as they are written.
func (dest *destination) objects(meta casefile.Object) []casefile.Object {
	last := 0
	for i := 0; dest.file.suite != nil && i < len(dest.file.suite.Cases); i++ {
		if c := &dest.file.suite.Cases[i]; !c.Generated {
			id, _ := strconv.ParseInt(c.ID, 10, 32) // zero if it is no number
			last = max(last, int(id))
		}
	}
	objects := make([]casefile.Object, len(dest.cases))
	for i, c := range dest.cases {
		objects[i] = dest.dialect.object(c, last+1+i, meta)
	}
	return objects
}
