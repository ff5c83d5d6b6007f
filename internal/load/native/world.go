package native

import (
	"maps"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/sys/proc"
	"github.com/evals/evals/internal/text/lazyregexp"
	"github.com/evals/evals/internal/text/plain"
)

var (
	programName  = lazyregexp.New(`^\w[\w.+-]*$`)
	builtIns     = strings.Fields("alias cd command echo eval exec exit export false kill printf pwd read set source test time trap true type ulimit umask unset wait")
	variableName = lazyregexp.New(`^[A-Za-z_]\w*$`)
)

// WorldNodes returns the values of the keys that make a [spec.World].
func WorldNodes(f Fields) []*yaml.Node { return []*yaml.Node{f["commands"], f["env"], f["setup"]} }

// world adds to w, which may share its maps and lists with other cases.
func (r *Decoder) world(w *spec.World, f Fields) {
	w.Commands = withEntries(r, w.Commands, "commands", f["commands"], func(name, value *yaml.Node) spec.Script {
		if !programName.MatchString(name.Value) {
			r.Errorf(name.Line, "commands: %s is not a program's name; give the name alone, and read its arguments as $1 and $2", plain.Word(name.Value))
		}
		if slices.Contains(builtIns, name.Value) {
			r.Errorf(name.Line, "commands: %s is part of the shell, which would never run its stub", name.Value)
		}
		return r.script("a command", value)
	})
	w.Env = withEntries(r, w.Env, "env", f["env"], func(name, value *yaml.Node) string {
		text := r.Text("a variable", value)
		switch {
		case !variableName.MatchString(name.Value):
			r.Errorf(name.Line, "env: %s is not a variable's name", plain.Word(name.Value))
		case proc.Reserved(name.Value):
			r.Errorf(name.Line, "env cannot set %s, which decides what code runs or where a key goes", name.Value)
		case strings.ContainsRune(text, 0):
			r.Errorf(name.Line, "env: the value of %s holds a NUL byte", name.Value)
		}
		return text
	})
	steps := []*yaml.Node{f["setup"]}
	if isLeftOut(f["setup"]) || f["setup"].Kind != yaml.ScalarNode {
		steps = r.Items("setup", f["setup"])
	}
	for _, step := range steps {
		w.Setup = append(slices.Clip(w.Setup), r.script("setup", step))
	}
}

// withEntries returns base with the entries of the map n, and leaves base as it is.
func withEntries[V any](r *Decoder, base map[string]V, key string, n *yaml.Node, read func(name, value *yaml.Node) V) map[string]V {
	if isLeftOut(n) {
		return base
	}
	if n.Kind != yaml.MappingNode {
		r.Errorf(n.Line, "%s takes names and values, as in %[1]s: {name: value}", key)
	}
	all := map[string]V{}
	maps.Copy(all, base)
	for name, value := range (node.Value{Node: n}).Pairs() {
		all[name.Value] = read(name.Node, value.Node)
	}
	return all
}
