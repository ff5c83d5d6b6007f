package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/evals/evals/discover"
	"github.com/evals/evals/internal/engine"
	"github.com/evals/evals/internal/project"
	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/text/suggest"
)

// A selection is what the arguments of run ask for.
type selection struct {
	stage result.Stage
	all   bool
	path  string
	names []string
}

var stageWords = []string{string(result.Audit), string(result.Triggers), string(result.Content)}

func parseSelection(args []string) (selection, error) {
	var s selection
	if len(args) > 0 && slices.Contains(stageWords, args[0]) {
		s.stage, args = result.Stage(args[0]), args[1:]
	}
	if len(args) > 0 && args[0] == "all" {
		s.all, args = true, args[1:]
	}
	for _, arg := range args {
		_, err := os.Stat(arg)
		switch {
		case err != nil && (filepath.IsAbs(arg) || strings.HasPrefix(filepath.ToSlash(arg), "./") || strings.HasPrefix(filepath.ToSlash(arg), "../")):
			return s, err
		case err != nil:
			s.names = append(s.names, arg)
		case s.path != "":
			return s, fmt.Errorf("%s and %s are both paths; give one", s.path, arg)
		default:
			s.path = arg
		}
	}
	s.path = cmp.Or(s.path, ".")
	return s, nil
}

// A picked variant is a project, and the cases of it that the command line asks for.
type picked struct {
	*project.Project
	cases []engine.Listed
	ids   map[string]bool
}

var errNothingFailed = errors.New("no case failed last time")

// An unknownName is the error for one that picks nothing.
type unknownName struct {
	error
	name string
}

// choose opens the project, and returns the variants that are to run, and whether it has several.
func (f *runFlags) choose(args []string) (variants []*project.Project, several bool, err error) {
	if variants, err = f.open(args); err != nil {
		return nil, false, err
	}
	several = len(variants) > 1 // a filter does not change the shape of the JSON
	root := variants[0].Catalog.Root
	variants, err = f.pick(variants, args)
	var unknown unknownName
	if !errors.As(err, &unknown) {
		return variants, several, err
	}
	at := slices.Index(args, unknown.name)
	for _, reading := range readingsOf(unknown.name, root) {
		if variants, several, err := f.choose(slices.Concat(args[:at], reading, args[at+1:])); !errors.As(err, new(unknownName)) && variants != nil {
			return variants, several, err
		}
	}
	return nil, false, err
}

var reportedID = regexp.MustCompile(`^(.+?)(?: \((.+?)\))?:(.+)$`)

// readingsOf returns the arguments that an id may stand for. Where several runs are
// shown together, it starts with "folder/", "folder:", "variant:" or "folder (variant):".
func readingsOf(id, root string) (readings [][]string) {
	for folder := path.Dir(id); folder != path.Dir(folder); folder = path.Dir(folder) {
		if rest, ok := strings.CutPrefix(id, folder+"/"); ok && !missing(folder) {
			readings = append(readings, []string{folder, rest})
		}
	}
	parts := reportedID.FindStringSubmatch(id)
	if parts == nil {
		return readings
	}
	label, variant, rest := parts[1], parts[2], parts[3]
	if folder := filepath.Join(root, label); !missing(folder) {
		readings = append(readings, []string{folder, inVariant(variant, rest)})
	}
	if variant == "" {
		readings = append(readings, []string{inVariant(label, rest)})
	}
	return readings
}

// pick settles the names, the ids and --failed for every variant, before any of
// them runs. It returns the variants that have a case left.
func (f *runFlags) pick(variants []*project.Project, args []string) ([]*project.Project, error) {
	chosen, err := parseSelection(args)
	if err != nil || f.task != "" || len(chosen.names) == 0 && !f.failed {
		return variants, err
	}
	all := make([]*picked, len(variants))
	for i, p := range variants {
		all[i] = &picked{p, engine.List(p, engine.Options{FromShell: true}), map[string]bool{}}
	}
	for _, name := range chosen.names {
		if !inAny(all, func(p *picked) bool { return p.addNamed(name) }) {
			// An id may be copied with the colon that follows it, and may end in one itself.
			if f.byID = true; !addID(all, name) && !addID(all, strings.TrimSuffix(name, ":")) {
				return nil, unknownName{errNoSuchName(all, name, chosen.path), name}
			}
		}
	}
	failed, err := f.lastFailures(variants[0])
	if err != nil {
		return variants[:1], err
	}

	variants, f.ids, f.gone = nil, map[string]map[string]bool{}, nil
	for _, p := range all {
		if ids := f.idsOf(p, chosen, failed); len(ids) > 0 {
			variants, f.ids[p.Config.Variant] = append(variants, p.Project), ids
		}
	}
	switch {
	case len(variants) > 0:
		return variants, nil
	case f.failed:
		return nil, fmt.Errorf("%s failed last time, and this command selects none of them; a run without --failed starts afresh", plain.Count(len(failed), "case"))
	}
	return nil, errors.New("no case is left after the filters")
}

// idsOf returns the cases of p that pass every filter, and notes the failures that are gone.
func (f *runFlags) idsOf(p *picked, chosen selection, failed failures) map[string]bool {
	ids, again := map[string]bool{}, map[string]bool{}
	for was, now := range failed.heirs(p.Project, p.cases) {
		for _, c := range now {
			again[c.ID] = true
		}
		if len(now) == 0 && len(chosen.names) == 0 {
			f.gone = append(f.gone, inVariant(was.Variant, cmp.Or(was.ID, was.File)))
		}
	}
	for _, c := range engine.List(p.Project, f.options(chosen)) {
		if (len(chosen.names) == 0 || p.ids[c.ID]) && (!f.failed || again[c.ID]) {
			ids[c.ID] = true
		}
	}
	return ids
}

// lastFailures returns what failed in p's folder, if --failed asks.
func (f *runFlags) lastFailures(p *project.Project) (failures, error) {
	if !f.failed {
		return nil, nil
	}
	failed, err := loadFailures(p)
	maps.DeleteFunc(failed, func(f failure, _ bool) bool { return !f.within(p) })
	if err == nil && len(failed) == 0 {
		err = errNothingFailed
	}
	return failed, err
}

// inAny calls add for every variant, and reports whether it found something in one.
func inAny(all []*picked, add func(*picked) bool) (found bool) {
	for _, p := range all {
		found = add(p) || found
	}
	return found
}

// addNamed picks the cases of the targets and evals that have that name.
func (p *picked) addNamed(name string) (found bool) {
	targets, files := map[*discover.Target]bool{}, map[string]bool{}
	for _, t := range p.Catalog.Targets {
		// Of several targets with one name, the id without a prefix is the one that wins.
		if t.ID == name || t.ID == string(t.Kind)+":"+name {
			targets[t] = true
		}
	}
	for _, suite := range p.Catalog.Suites {
		if suite.Target == nil && (name == suite.Name || name == suite.Agent || name == suite.Flow) {
			files[suite.Path] = true
		}
	}
	for _, c := range p.cases {
		p.ids[c.ID] = p.ids[c.ID] || targets[c.Target] || files[c.File]
	}
	return len(targets)+len(files) > 0
}

// addID picks a case or a group. An id from go test starts with the test's own
// levels, which end where a level is one of ours.
func addID(all []*picked, id string) bool {
	levels := strings.Split(strings.TrimRight(id, "/"), "/")
	ofTest := slices.ContainsFunc(levels, func(level string) bool { return strings.HasPrefix(level, "Test") })
	for i, level := range levels {
		if inAny(all, func(p *picked) bool { return p.addBelow(strings.Join(levels[i:], "/")) }) {
			return true
		}
		isGroup := inAny(all, func(p *picked) bool {
			return slices.ContainsFunc(p.cases, func(c engine.Listed) bool { return strings.HasPrefix(c.ID, level+"/") })
		})
		if !ofTest || isGroup || slices.Contains(stageWords, level) {
			break
		}
	}
	return false
}

// addBelow takes an id with or without its variants. A group brings the broken
// files that might have held more of its cases.
func (p *picked) addBelow(group string) (found bool) {
	targets, files := map[*discover.Target]bool{}, map[string]bool{}
	for _, c := range p.cases {
		bare := strings.TrimPrefix(c.ID, c.Variant+"/")
		for _, id := range []string{c.ID, bare, inVariant(p.Config.Variant, c.ID), inVariant(p.Config.Variant, bare)} {
			if strings.HasPrefix(id, group+"/") {
				targets[c.Target], files[c.File] = c.Target != nil, true
			} else if id != group {
				continue
			}
			p.ids[c.ID], found = true, true
		}
	}
	for _, c := range p.cases {
		p.ids[c.ID] = p.ids[c.ID] || c.Broken && (targets[c.Target] || files[c.File])
	}
	return found
}

func errNoSuchName(all []*picked, name, folder string) error {
	known, broken := slices.Clone(stageWords), ""
	for _, p := range all {
		for _, t := range p.Catalog.Targets {
			known = append(known, t.Name)
		}
		for _, c := range p.cases {
			// Only an id as deep as the name can be what was meant.
			for _, id := range []string{c.ID, inVariant(p.Config.Variant, c.ID)} {
				levels := strings.Split(id, "/")
				known = append(known, strings.Join(levels[:min(len(levels), strings.Count(name, "/")+1)], "/"))
			}
			if c.Broken {
				broken = "\n" + p.Place(c.File) + " has an error, which evals check shows"
			}
		}
	}
	slices.Sort(known)
	return fmt.Errorf("%q is no stage, path, target, eval or case in %s%s%s", name, folder, suggest.Hint(name, slices.Compact(known)), broken)
}
