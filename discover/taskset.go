package discover

import (
	"path"
	"slices"

	"github.com/bmatcuk/doublestar/v4"
	"gopkg.in/yaml.v3"

	"github.com/evals/evals/internal/text/textfile"
)

// inheritGraders gives a file of one case the graders of the eval.yaml above it,
// if that lists the file under "tasks". Without them the case would pass too easily.
func (f *foreignFile) inheritGraders() {
	if len(f.entries) != 1 || f.entries[0].Node != f.root.Node {
		return
	}
	folder := path.Dir(f.path)
	for _, name := range []string{"eval.yaml", "eval.yml"} {
		s := &source{catalog: f.catalog, options: f.options, path: path.Join(folder, "..", name)}
		text, err := textfile.Read(f.catalog.Abs(s.path))
		if err != nil {
			continue
		}
		root, _ := parseYAML(s, text) // its problems are reported when it is read for itself
		own := path.Join(path.Base(f.catalog.folderOf(f.path)), path.Base(f.path))
		lists := slices.ContainsFunc(slices.Collect(datum{root}.get("tasks").items()), func(glob datum) bool {
			matched, _ := doublestar.Match(path.Clean(glob.word()), own)
			return matched
		})
		if graders := (datum{root}).get("graders"); lists && graders.isList() {
			moveTo(graders.Node, f.root.Line) // a check's line is one of its case's file
			f.entries[0].common = append(f.entries[0].common, caseField{knownKey: caseKeys.lookup("graders"), key: graders, value: graders})
		}
	}
}

func moveTo(n *yaml.Node, line int) {
	n.Line = line
	for _, child := range n.Content {
		moveTo(child, line)
	}
}
