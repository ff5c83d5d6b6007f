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

// A place is a list that new cases go to.
type place struct {
	file  *evalFile
	list  *casefile.List
	form  form
	cases []analyser.Case
}

// A placer decides which file each of one target's new cases goes to.
type placer struct {
	catalog *discover.Catalog
	target  *discover.Target
	files   []*evalFile
	// apart keeps new cases out of the files that hold a person's.
	apart  bool
	places []*place
}

func (p *placer) add(c analyser.Case) error {
	found, err := p.find(c)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(p.places, func(known *place) bool { return known.file.path == found.file.path })
	if i < 0 {
		i, p.places = len(p.places), append(p.places, found)
	}
	p.places[i].cases = append(p.places[i].cases, c)
	return nil
}

func (p *placer) find(c analyser.Case) (*place, error) {
	if i := slices.IndexFunc(p.files, isJSONLSet); i >= 0 && !p.apart {
		name := "golden"
		if c.Kind != "" {
			name = "adversarial"
		} else if c.Trigger {
			name = "trigger"
		}
		return p.first(jsonlForm, "", path.Join(path.Dir(p.files[i].path), name+".jsonl"))
	}
	// Files that have generated cases come first, so that those stay where they are.
	for _, f := range slices.SortedStableFunc(slices.Values(p.files), func(a, b *evalFile) int { return cmp.Compare(min(b.generated, 1), min(a.generated, 1)) }) {
		if found := p.likeOneIn(f, c); found != nil {
			return found, nil
		}
	}
	return p.fresh(c)
}

func isJSONLSet(f *evalFile) bool {
	return slices.Contains([]string{"trigger.jsonl", "golden.jsonl", "adversarial.jsonl"}, path.Base(f.path))
}

func isEvalYAML(file string) bool {
	return casefile.SyntaxOf(file) == casefile.YAML && strings.EqualFold(path.Ext(strings.TrimSuffix(file, path.Ext(file))), ".eval")
}

// takesCases is false of a file whose cases do not run by default.
func (p *placer) takesCases(f *evalFile) bool {
	return f.lists != nil && !f.suite.Manual && !f.suite.TestData && f.suite.Skip == "" && (!p.apart || f.authored == 0)
}

// likeOneIn returns the list in f that already has a case of c's sort, if there is one.
func (p *placer) likeOneIn(f *evalFile, c analyser.Case) *place {
	if !p.takesCases(f) {
		return nil
	}
	like := slices.IndexFunc(f.suite.Cases, func(like discover.Case) bool {
		return like.Prompt != "" && like.Meta == nil && (c.Trigger && like.Trigger != nil || !c.Trigger && len(like.Checks)+len(like.Criteria) > 0)
	})
	for _, list := range f.lists.Lists {
		switch {
		case isEvalYAML(f.path) && strings.EqualFold(list.Key, "cases"):
			return &place{file: f, list: list, form: nativeForm}
		case isEvalYAML(f.path) || like < 0:
			continue
		}
		for _, item := range list.Items {
			if form, ok := formOf(item.Value, &f.suite.Cases[like]); ok && (!c.Trigger || form.flag != "") {
				return &place{file: f, list: list, form: form}
			}
		}
	}
	return nil
}

// fresh returns a new file, in the format nearest to those that the target has.
func (p *placer) fresh(c analyser.Case) (*place, error) {
	t, home := p.target, homeOf(p.target, p.files)
	in := func(names ...string) []string {
		for i := range names {
			names[i] = path.Join(home, names[i])
		}
		return names
	}
	ours := func(f *evalFile) bool { return isEvalYAML(f.path) || casefile.SyntaxOf(f.path) == casefile.Other }
	switch stem := strings.TrimSuffix(path.Base(t.Path), path.Ext(t.Path)); {
	case t.Kind != discover.Skill:
		return p.first(zotoForm, jsonSeed("target_id", t.ID, "cases"), in(stem+".json", stem+".generated.json")...)
	case len(p.files) > 0 && !slices.ContainsFunc(p.files, func(f *evalFile) bool { return !ours(f) }):
		// YAML cannot write an empty list with dashes, so the seed has a case to replace.
		return p.first(nativeForm, "cases:\n  - _meta: {generated: true}\n", in("generated.eval.yaml", "generated-2.eval.yaml")...)
	case c.Trigger:
		return p.first(triggerForm, "[]\n", in("trigger-evals.json", "generated-trigger-evals.json")...)
	}
	return p.first(evalsForm, jsonSeed("skill_name", analyser.NameOf(t), "evals"), in("evals.json", "generated-evals.json")...)
}

func jsonSeed(ownerKey, owner, listKey string) string {
	return fmt.Sprintf("{\n  %q: %s,\n  %q: []\n}\n", ownerKey, casefile.With(nil, ownerKey, owner)[0].Value, listKey)
}

// homeOf returns the folder for a target's new files.
func homeOf(target *discover.Target, files []*evalFile) string {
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

// first returns the first of paths that is free, and then starts as seed, or
// that has a list for cases of this form.
func (p *placer) first(form form, seed string, paths ...string) (*place, error) {
	for _, name := range paths {
		if i := slices.IndexFunc(p.files, func(f *evalFile) bool { return f.path == name }); i >= 0 {
			if f := p.files[i]; form.typed && p.takesCases(f) {
				return &place{file: f, list: f.lists.Lists[0], form: form}, nil
			}
			continue
		}
		if err := confine(p.catalog, name); err != nil {
			return nil, err
		}
		data, err := os.ReadFile(p.catalog.Abs(name))
		start := data
		if errors.Is(err, fs.ErrNotExist) {
			start = []byte(seed)
		} else if err != nil {
			return nil, err
		}
		// A file that is there, and is no suite, may be one with no cases yet.
		if lists, err := casefile.Parse(name, start); err == nil && len(lists.Lists) == 1 && (data == nil || len(lists.Lists[0].Items) == 0) {
			return &place{file: &evalFile{path: name, data: data, lists: lists}, list: lists.Lists[0], form: form}, nil
		}
	}
	return nil, fmt.Errorf("there is no file to write to, since %s holds something else", strings.Join(paths, " or "))
}

// objects returns the place's cases as they are written.
func (pl *place) objects(meta casefile.Object) []casefile.Object {
	last := 0
	for i := 0; pl.file.suite != nil && i < len(pl.file.suite.Cases); i++ {
		if c := &pl.file.suite.Cases[i]; !c.Generated {
			id, _ := strconv.ParseInt(c.ID, 10, 32) // zero if it is no number
			last = max(last, int(id))
		}
	}
	objects := make([]casefile.Object, len(pl.cases))
	for i, c := range pl.cases {
		objects[i] = pl.form.object(c, last+1+i, meta)
	}
	return objects
}
