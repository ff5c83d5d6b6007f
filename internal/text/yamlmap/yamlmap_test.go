package yamlmap

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestParseRefuses(t *testing.T) {
	for text, want := range map[string]SyntaxError{
		"a:\n\tb: 1\n":           {2, "invalid YAML: found character that cannot start any token; indent with spaces, not tabs, and quote a value that starts with @, % or `"},
		"a: 1\nb: **/drafts\n":   {2, "invalid YAML: did not find expected alphabetic or numeric character; quote a value that starts with * or &"},
		"a: 1\nb: use: this\n":   {2, `invalid YAML: mapping values are not allowed in this context; quote a value that holds ": ", and check the indentation`},
		"```yaml\na: 1\n```\n":   {1, "invalid YAML: " + CodeFence},
		"a:\u00a01\nb: 2\n":      {1, "invalid YAML: a no-break space follows the colon; type a plain space"},
		"a: 1\na: 2\n":           {2, `bad YAML: mapping key "a" already defined at line 1`},
		"a: 1\n---\nb: 2\n":      {2, `a second YAML document starts here; give each one its own file`},
		"a: &a {b: 1, <<: *a}\n": {1, "bad YAML: anchor 'a' value contains itself"},
	} {
		_, err := Parse(text)
		assert.Equal(t, &want, err, text)
	}
}

func TestParseFindsNothing(t *testing.T) {
	for _, text := range []string{"", "# a comment\n", "---\n", "---\n---\n"} {
		root, err := Parse(text)
		require.Nil(t, err, text)
		assert.True(t, IsNull(root), text)
		assert.Empty(t, Pairs(root), text)
	}
}

func TestPairsMerge(t *testing.T) {
	root, err := Parse("a: &a {x: 1, y: 2}\nb: &b {y: 3, z: 4}\nc:\n  <<: [*a, *b]\n  x: 5\n---\n")
	require.Nil(t, err)
	var got []string
	for _, pair := range Pairs(Pairs(root)[2].Value) {
		got = append(got, fmt.Sprintf("%d:%s=%s", pair.Key.Line, pair.Key.Value, pair.Value.Value))
	}
	assert.Equal(t, []string{"5:x=5", "1:y=2", "2:z=4"}, got)
}

func TestAQuestionMarkInBracesIsText(t *testing.T) {
	root, err := Document("a: {q: Why? Who ??, url: /x?y=1}\nb: [How?, 'So?']\n? c\n: d\n")
	require.Nil(t, err)
	var got map[string]any
	require.NoError(t, root.Decode(&got))
	assert.Equal(t, map[string]any{"a": map[string]any{"q": "Why? Who ??", "url": "/x?y=1"}, "b": []any{"How?", "So?"}, "c": "d"}, got)
}
