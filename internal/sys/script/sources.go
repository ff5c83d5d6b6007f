package script

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evals/evals/internal/sys/private"
	"github.com/evals/evals/internal/sys/repo"
	"github.com/evals/evals/internal/text/lazyregexp"
)

const quoted = "[\"'`][^\"'`\\s]{1,200}[\"'`]"

var (
	// literals matches a string, or several that are joined as the parts of a path are.
	literals     = lazyregexp.New(quoted + `(?:\s*[,/]\s*` + quoted + `)*`)
	literal      = lazyregexp.New(quoted)
	shellWord    = lazyregexp.New(`[\w.-]+(?:/[\w.-]+)*\.\w+`)
	pythonImport = lazyregexp.New(`(?m)(?:^|[;:])[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?import[ \t]+(\([^)]*\)|[\w., \t*]+)`)
	pythonName   = lazyregexp.New(`[\w.]+`)
	moduleFile   = lazyregexp.New(`(?i)\.([cm]?[jt]s|py)$`)
	codeFile     = lazyregexp.New(`(?i)(\.([cm]?[jt]sx?|py|sh|bash|rb)|[/\\][^./\\]+)$`)
	installed    = lazyregexp.New(`(^|/)(node_modules|site-packages|__pycache__)/`)

	moduleEndings = []string{"", ".js", ".cjs", ".mjs", ".ts", ".json", "/index.js", "/index.ts"}
)

// Sources returns those of files that exist, with what they import or name in a
// string, and so on. It only reads, and leaves out installed packages, private
// files, and all outside root. The code is taken to run in dir.
func Sources(root, dir string, files ...string) ([]string, error) {
	return follow(root, files, func(file string) ([]string, error) {
		if !codeFile.MatchString(file) {
			return nil, nil
		}
		text, err := os.ReadFile(file)
		return mentioned(root, dir, file, string(text)), err
	})
}

// follow returns those of files that are the code's own, and of all that next leads to from them.
func follow(root string, files []string, next func(file string) ([]string, error)) ([]string, error) {
	isPrivate, found := private.New(root).Under(root), map[string]bool{}
	inside, err := filepath.EvalSymlinks(root)
	if err != nil {
		return nil, err
	}
	for queue := slices.Clone(files); len(queue) > 0; queue = queue[1:] {
		file := queue[0]
		if found[file] || !repo.Contains(root, file) || installed.MatchString(repo.Rel(root, file)) {
			continue
		}
		if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
			continue
		}
		if target, err := filepath.EvalSymlinks(file); err != nil || !repo.Contains(inside, target) {
			continue
		}
		hidden, err := isPrivate(file)
		if err != nil {
			return nil, err
		}
		if hidden && (!moduleFile.MatchString(file) || private.Named(repo.Rel(root, file))) { // git ignores built code too
			continue
		}
		more, err := next(file)
		if err != nil {
			return nil, err
		}
		found[file], queue = true, append(queue, more...)
	}
	return slices.Sorted(maps.Keys(found)), nil
}

// mentioned returns the paths that a file's text may mean. Code often climbs to
// a folder above its own before it names a file, so each of those is tried.
func mentioned(root, dir, file, text string) (paths []string) {
	names := namesIn(file, text)
	slices.Sort(names)
	folders := []string{dir}
	for folder := filepath.Dir(file); repo.Contains(root, folder); folder = filepath.Dir(folder) {
		if folders = append(folders, folder); folder == filepath.Dir(folder) {
			break
		}
	}
	for _, name := range slices.Compact(names) {
		for _, folder := range folders {
			paths = append(paths, filepath.Join(folder, name))
		}
	}
	return paths
}

func namesIn(file, text string) (names []string) {
	ext := strings.ToLower(filepath.Ext(file))
	for _, run := range runsIn(text) {
		const mostParts = 8
		parts := literal.FindAllString(run, -1)
		for i, part := range parts {
			parts[i] = part[1 : len(part)-1]
			if i > 0 && i < mostParts {
				names = append(names, filepath.Join(parts[:i+1]...))
			}
			if names = append(names, parts[i]); strings.HasPrefix(parts[i], ".") && ext != ".py" {
				for _, ending := range moduleEndings {
					names = append(names, parts[i]+ending)
				}
			}
		}
	}
	switch ext {
	case ".py":
		return append(names, pythonModules(text)...)
	case "", ".sh", ".bash":
		return append(names, shellWord.FindAllString(text, -1)...)
	}
	return names
}

// runsIn returns what matches literals. The quote that ends one may start the
// next, since the code between two strings looks like a string too.
func runsIn(text string) (runs []string) {
	for at := literals.FindStringIndex(text); at != nil; at = literals.FindStringIndex(text) {
		runs, text = append(runs, text[at[0]:at[1]]), text[at[1]-1:]
	}
	return runs
}

// pythonModules returns the files that the text's imports may load, with their packages'.
func pythonModules(text string) (names []string) {
	for _, statement := range pythonImport.FindAllStringSubmatch(text, -1) {
		for _, name := range append(pythonName.FindAllString(statement[2], -1), "") {
			module := ""
			for part := range strings.FieldsFuncSeq(statement[1]+"."+name, func(r rune) bool { return r == '.' }) {
				module = filepath.Join(module, part)
				names = append(names, module+".py", filepath.Join(module, "__init__.py"), filepath.Join("src", module+".py"), filepath.Join("src", module, "__init__.py"))
			}
		}
	}
	return names
}
