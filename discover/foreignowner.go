package discover

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evals/evals/internal/text/plain"
)

// findOwner sets the suite's target, from the file's words and its place.
func (f *foreignFile) findOwner() {
	kind, name, line := f.declaredTarget()
	if name != "" {
		f.suite.TargetID = string(kind) + ":" + name
	}
	if kind != Skill {
		if f.suite.Target = f.loader.named(kind, name, f.path); f.suite.Target == nil {
			f.share(f.unresolved(kind, name, line))
		}
	} else {
		f.findSkill(name, line)
	}
}

func (f *foreignFile) findSkill(name string, line int) {
	spans := f.usesRubrics && name == "" || slices.ContainsFunc(f.entries, func(e caseEntry) bool { return e.routes(f) })
	owner := f.loader.skillFor(f.path, name, spans && name == "")
	f.suite.Target, f.declared = owner, name
	switch {
	case name == "" || owner.answersTo(name):
	case owner == nil:
		f.share(f.unresolved(Skill, name, line))
	case f.loader.index.find(Skill, path.Base(name), f.path) != owner && !strings.HasSuffix(name, ":"+owner.Name):
		f.suite.Problems = append(f.suite.Problems, f.warnf(line, "the file names the skill %s, but by its place it belongs to %q, and runs against that", plain.Quote(name, 80), owner.Name))
	}
}

// declaredTarget returns the target that the file names, or that its place in
// commands/evals or evals/commands does. The name of a skill may be empty.
func (f *foreignFile) declaredTarget() (kind TargetKind, name string, line int) {
	if id := f.root.get("targetid", "target"); strings.Contains(id.word(), ":") {
		prefix, name, _ := strings.Cut(id.word(), ":")
		switch kind := TargetKind(strings.ToLower(prefix)); {
		case kind == Hook && name == "cursor":
			return Hook, "cursor-workspace", id.Line
		case kind == Skill, kind == Command, kind == Agent, kind == Hook:
			return kind, strings.TrimSpace(name), id.Line
		}
	}
	for i, key := range []string{"commandname", "agentname", "hookplugin"} {
		if name := f.root.get(key); name.word() != "" {
			return []TargetKind{Command, Agent, Hook}[i], name.word(), name.Line
		}
	}
	if names := slices.Collect(f.root.get("skillname", "skill", "skills", "targetid").items()); len(names) == 1 {
		return Skill, names[0].word(), names[0].Line
	}
	for _, kind := range []TargetKind{Command, Agent} {
		dir, folder := "/"+filepath.ToSlash(f.catalog.folderOf(f.path)), string(kind)+"s"
		if (strings.HasSuffix(dir, "/"+folder+"/evals") || strings.HasSuffix(dir, "/evals/"+folder)) && f.loader.named(kind, fileStem(f.path), f.path) != nil {
			return kind, fileStem(f.path), 1
		}
	}
	return Skill, "", 1
}

func (f *foreignFile) unresolved(kind TargetKind, name string, line int) *Problem {
	const mostHints = 3 // each costs a pass over every name
	hint := "; add it, or correct the name"
	if f.hints++; f.hints <= mostHints {
		if nearest, ok := f.loader.repository().nearest(kind, name); ok {
			hint = "; did you mean " + plain.Quote(nearest, 80) + "?"
		}
	}
	return pointerTo(f.errorf(line, "there is no %s named %s%s", kind, plain.Quote(name, 80), hint))
}
