package config

import (
	"cmp"
	"maps"
	"path/filepath"
	"reflect"
	"slices"

	"gopkg.in/yaml.v3"

	"github.com/evals/evals/internal/sys/private"
	"github.com/evals/evals/internal/text/lazyregexp"
	"github.com/evals/evals/internal/text/textfile"
)

// A Variant is other settings for the same cases. An empty field changes nothing.
type Variant struct {
	Agent      string `yaml:"agent"`
	Model      string `yaml:"model"`
	Effort     string `yaml:"effort"`
	Judge      string `yaml:"judge"`
	JudgeModel string `yaml:"judgeModel"`
	// Instructions is a system prompt, which InstructionsFile is read into.
	Instructions     string `yaml:"instructions"`
	InstructionsFile string `yaml:"instructionsFile"`

	Line int `yaml:"-"`
}

// Apply puts v's settings in force.
func (v Variant) Apply(c *Config) {
	c.Agent, c.Model, c.Effort = cmp.Or(v.Agent, c.Agent), cmp.Or(v.Model, c.Model), cmp.Or(v.Effort, c.Effort)
	c.Judge, c.JudgeModel = cmp.Or(v.Judge, c.Judge), cmp.Or(v.JudgeModel, c.JudgeModel)
	c.Instructions = cmp.Or(v.Instructions, c.Instructions)
	if c.Variant != "" {
		c.Varied.Model, c.Varied.Instructions = cmp.Or(v.Model, c.Varied.Model), cmp.Or(v.Instructions, c.Varied.Instructions)
	}
}

// VariantNames lists the file's variants, in its order.
func (c *Config) VariantNames() []string {
	return slices.SortedFunc(maps.Keys(c.Variants), func(a, b string) int {
		return cmp.Or(c.Variants[a].Line-c.Variants[b].Line, cmp.Compare(a, b))
	})
}

// Files lists those that the settings were read from.
func (c *Config) Files() (files []string) {
	for _, v := range c.Variants {
		if v.InstructionsFile != "" {
			files = append(files, v.file(c.Base))
		}
	}
	if c.Path != "" {
		files = append(files, c.Path)
	}
	return files
}

func (v Variant) file(base string) string {
	return filepath.Join(base, filepath.FromSlash(v.InstructionsFile))
}

// Vary makes c the named variant, whose settings are to be applied next. The judge
// keeps the model that it had, so that an agent's variants are held to one standard.
func (c *Config) Vary(name string) { c.Variant, c.JudgeModel = name, cmp.Or(c.JudgeModel, c.Model) }

// JudgeBorrows reports whether the judge has a variant's model only for want of
// one of its own, so that a verdict by any other may be replayed.
func (c *Config) JudgeBorrows() bool { return c.Variant != "" && c.JudgeModel == "" }

func (d *decoder) variant(node *yaml.Node, v *Variant, at key) {
	v.Line = node.Line
	d.section(node, reflect.ValueOf(v).Elem(), key{at.name, "variant"})
}

var variantName = lazyregexp.New(`^[\pL\pN][\pL\pN_.:@+-]*$`)

// checkVariants runs last, since a variant may name one of "agents".
func (d *decoder) checkVariants(c *Config) {
	for _, name := range c.VariantNames() {
		v, trial := c.Variants[name], *c
		if !variantName.MatchString(name) {
			d.errorf(v.Line, "variants: %q cannot name a subtest; use letters, digits, dots and dashes", name)
		}
		if v.Agent != "" {
			if err := trial.SetAgent(v.Agent); err != nil {
				d.errorf(v.Line, "variants.%s.agent is %q: %v", name, v.Agent, err)
			}
			v.Agent = trial.Agent
		}
		if v.InstructionsFile != "" {
			v.Instructions = d.instructions(c.Base, v, "variants."+name)
		}
		c.Variants[name] = v
	}
}

func (d *decoder) instructions(base string, v Variant, name string) string {
	if v.Instructions != "" {
		d.errorf(v.Line, "%s has both instructions and instructionsFile; keep one", name)
	}
	text, err := textfile.Read(v.file(base))
	if err == nil {
		_, err = private.New(base).NamedFrom(base, v.file(base))
	}
	switch {
	case private.Named(filepath.ToSlash(v.InstructionsFile)):
		d.errorf(v.Line, "%s.instructionsFile: %s is named like a secret; if it holds none, rename it", name, v.InstructionsFile)
	case err != nil:
		d.errorf(v.Line, "%s.instructionsFile: cannot read %s: %s", name, v.InstructionsFile, textfile.Cause(err))
	case text == "":
		d.errorf(v.Line, "%s.instructionsFile: %s is empty", name, v.InstructionsFile)
	}
	return text
}
