package claudeplugin

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/evals/evals/internal/load/layout"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/sys/private"
	"github.com/evals/evals/internal/sys/repo"
	"github.com/evals/evals/internal/sys/workspace"
	"github.com/evals/evals/internal/text/digest"
	"github.com/evals/evals/internal/text/lazyregexp"
	"github.com/evals/evals/internal/text/textfile"
)

// readScaffold runs the script from a copy of the repository, where it finds the files around it.
func (d *caseDecoder) readScaffold(f field) {
	script := d.locate(f, d.dir)
	if script == "" {
		return
	}
	var sums []string
	for _, used := range d.usedBy(script) {
		sum, err := once(&d.reader.digests, used, func() func() (string, error) {
			return sync.OnceValues(func() (string, error) { return d.digestOf(used) })
		})()
		if sums = append(sums, sum); err != nil {
			d.errorf(f, "scaffold_script: cannot read the files that it uses: %s", textfile.Cause(err))
		}
	}
	line := 1
	if f.path == d.file.Path {
		line = f.line
	}
	d.c.World.SetupFolders = map[string]string{"EVALS_SCAFFOLD_DIR": repo.Rel(d.file.Catalog.Root, filepath.Dir(script))}
	d.c.World.Setup = []spec.Script{{
		Line: line, Text: `bash "$EVALS_SCAFFOLD_DIR/$EVALS_SCAFFOLD"`,
		Values: []string{"EVALS_SCAFFOLD=" + filepath.Base(script), "EVALS_SCAFFOLD_DIGEST=" + digest.Of(sums...)},
	}}
}

// outwardPath matches what follows a variable, a command or .., as in "$ROOT/data/a.txt".
// A plain relative path is in the agent's folder.
var outwardPath = lazyregexp.New(`(?:\$\w+|[})"]|\.\.)(?:/\.\.?)*/([\pL\pN_./@+-]+)([*?$]?)`)

// usedBy lists what a script's recordings go stale with: its case's folder, the paths that it
// and the scripts that it names lead to and, if one has .., the evals' files that are in no case.
func (d *caseDecoder) usedBy(script string) []string {
	used, seen := []string{d.dir, script}, map[string]bool{d.dir: true, script: true}
	add := func(file string) {
		if !seen[file] && d.file.Permit(file) == nil {
			used = append(used, file)
		}
		seen[file] = true
	}
	for i := 1; i < len(used); i++ {
		if i > 1 && !slices.Contains([]string{"", ".sh", ".bash"}, filepath.Ext(used[i])) {
			continue
		}
		text, _ := textfile.Read(used[i]) // a folder names nothing
		if strings.Contains(text, "..") || i == 1 && !repo.Contains(d.dir, script) {
			add(d.evals)
		}
		folders := d.file.Catalog.FoldersAbove(d.rel(used[i]))
		for _, found := range outwardPath.FindAllStringSubmatch(text, -1) {
			name := found[1]
			if found[2] != "" {
				name = path.Dir(name)
			}
			for _, folder := range folders {
				if file := filepath.Join(folder, name); !repo.Contains(file, d.dir) {
					add(file)
				}
			}
		}
	}
	return used
}

// digestOf fingerprints a file, or those below a folder, less the cases and what no script is given.
func (d *caseDecoder) digestOf(top string) (string, error) {
	if info, err := os.Stat(top); err == nil && info.Mode().IsRegular() {
		return workspace.File{Source: top}.Digest()
	}
	var parts, own []string
	if top == d.evals || isCaseFolder(top) {
		own = []string{promptFile, caseFile, gradersFolder, mocksFolder, resultsFolder, "README.md"}
	}
	isPrivate := private.New(d.file.Catalog.Root).Under(top)
	err := filepath.WalkDir(top, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == top {
			return err
		}
		skip := slices.Contains(layout.OutputFolders, entry.Name()) || slices.Contains(own, repo.Rel(top, name)) || entry.IsDir() && isCaseFolder(name)
		if !skip {
			skip, err = isPrivate(name)
		}
		switch {
		case err == nil && skip && entry.IsDir():
			return fs.SkipDir
		case err != nil || skip || !entry.Type().IsRegular():
			return err
		}
		sum, err := workspace.File{Source: name}.Digest()
		parts = append(parts, repo.Rel(top, name), sum)
		return err
	})
	return digest.Of(parts...), err
}
