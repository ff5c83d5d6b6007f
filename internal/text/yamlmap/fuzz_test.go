package yamlmap

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gopkg.in/yaml.v3"
)

// FuzzParse holds that a mistake has a line, and that a map has the keys that the library finds.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{"a: &a {b: 1}\nc: {<<: *a, b: 2}", "<<: [{a: 1}, {b: 2}]\na: 3", "{q: Why?}", "a: &a [*a]", "a: {{b}}", "a: 1\n---\nb: 2", "---\n", "a:\u00a0b\n c"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		root, mistake := Parse(text)
		if mistake != nil {
			assert.Positive(t, mistake.Line)
			assert.NotEmpty(t, mistake.Message)
			return
		}
		var keys []string
		for _, pair := range Pairs(root) {
			require.NotEqual(t, yaml.AliasNode, pair.Value.Kind)
			if pair.Key.ShortTag() != "!!str" {
				return
			}
			keys = append(keys, pair.Key.Value)
		}
		var want map[string]any
		if root.Decode(&want) == nil {
			for key := range want {
				assert.Contains(t, keys, key)
			}
		}
	})
}
