package skill

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evals/evals/internal/sys/repo"
	"github.com/evals/evals/internal/sys/workspace"
	"github.com/evals/evals/internal/text/lazyregexp"
	"github.com/evals/evals/internal/text/textfile"
)

var (
	// outwardPath matches a path from the plugin's root, or one that climbs.
	outwardPath = lazyregexp.New(`(?:(\$\{?CLAUDE_PLUGIN_ROOT\}?"?)|\.\./)[\pL\pN_./@+-]*`)
	// linkTarget matches a markdown link, by which shared documents name each other.
	linkTarget = lazyregexp.New(`\]\(([^)#\s]+)|([\pL\pN_./-]+\.md)\b`)
	// skillName matches the ways to name a skill: plugin:name, /name, $name, "skill name" and "name skill".
	skillName = lazyregexp.New("(?im)(?:\\w:|(?:^|[\\s`(])[/$])([\\w-]+)|\\bskill\\W{1,3}([\\w-]+)")
	namedLast = lazyregexp.New("(?i)([\\w-]+)[`*\"']* skill")
	word      = lazyregexp.New(`[\w-]+`)

	programs = []string{".sh", ".bash", ".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".ps1"}
	// memberFolders hold what an agent loads, and no library of a program's.
	memberFolders = []string{"skills", "commands", "agents"}
)

// references gathers what a member needs of its plugin. Staging no more keeps an
// edit elsewhere in the plugin from making its recordings stale.
type references struct {
	*member
	seen map[string]bool

	files     []workspace.File
	siblings  []*member
	namesRoot bool
}

// follow adds what files refer to, and what that does in turn.
func (r *references) follow(files []workspace.File) error {
	for _, f := range files {
		r.seen[f.Source] = true
	}
	for queue := slices.Clone(files); len(queue) > 0; queue = queue[1:] {
		for _, source := range r.in(queue[0]) {
			listed, err := r.add(source)
			if err != nil {
				return err
			}
			queue = append(queue, listed...)
		}
	}
	return nil
}

// in returns the paths that f may refer to, and notes the skills that it names.
func (r *references) in(f workspace.File) (paths []string) {
	ext := strings.ToLower(filepath.Ext(f.Source))
	isProgram := slices.Contains(programs, ext) || ext == "" && f.Executable()
	if ext != ".md" && !isProgram {
		return nil
	}
	text, _ := textfile.Read(f.Source) // one that is not text refers to nothing
	dir, root, shared := filepath.Dir(f.Source), r.plugin.dir, !repo.Contains(r.source, f.Source)
	for _, match := range outwardPath.FindAllStringSubmatch(text, -1) {
		name := strings.TrimRight(strings.TrimPrefix(match[0], match[1]), "./")
		switch {
		case match[1] == "":
			paths = append(paths, filepath.Join(dir, name), filepath.Join(r.source, name))
		case name == "":
			r.namesRoot, paths = true, append(paths, r.libraries(text)...)
		default:
			r.namesRoot, paths = true, append(paths, filepath.Join(root, name))
		}
	}
	switch {
	case isProgram && shared: // which may import what lies beside it
		paths = append(append(paths, dir), r.libraries(text)...)
	case shared:
		for _, match := range linkTarget.FindAllStringSubmatch(text, -1) {
			paths = append(paths, filepath.Join(dir, match[1]+match[2]))
		}
	}
	if r.plugin.declared && !isProgram {
		for _, match := range slices.Concat(skillName.FindAllStringSubmatch(text, -1), namedLast.FindAllStringSubmatch(text, -1)) {
			r.addSibling(r.plugin.byName[strings.Join(match[1:], "")])
		}
	}
	return paths
}

// libraries returns the plugin's top folders that text has the name of.
func (r *references) libraries(text string) (paths []string) {
	entries, _ := os.ReadDir(r.plugin.dir) // listing a file in it says why
	words := word.FindAllString(text, -1)
	for _, entry := range entries {
		if name := entry.Name(); entry.IsDir() && !slices.Contains(memberFolders, name) && slices.Contains(words, name) {
			paths = append(paths, filepath.Join(r.plugin.dir, name))
		}
	}
	return paths
}

// add stages source if it is a part of the plugin, and returns the files that are new.
func (r *references) add(source string) (added []workspace.File, err error) {
	if r.seen[source] || !repo.Contains(r.plugin.dir, source) || repo.Contains(r.source, source) || repo.Contains(source, r.source) {
		return nil, nil
	}
	listed, err := r.plugin.list(source)
	for _, f := range listed {
		if sibling := r.plugin.byFolder[filepath.Dir(f.Source)]; sibling != nil && strings.EqualFold(filepath.Base(f.Source), "SKILL.md") {
			r.addSibling(sibling)
		} else if !r.seen[f.Source] {
			r.seen[f.Source], added = true, append(added, f)
		}
	}
	r.seen[source], r.files = true, append(r.files, added...)
	return added, err
}

func (r *references) addSibling(m *member) {
	if m != nil && m != r.member && !slices.Contains(r.siblings, m) {
		r.siblings = append(r.siblings, m)
	}
}
