package jsonpath

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/evals/evals/internal/text/jsonenc"
)

// FuzzQuery holds that a key is only a key, whatever it would mean to gjson.
func FuzzQuery(f *testing.F) {
	for _, seed := range []string{"name", "a.b", "#", "@this", "*", `a\|b`, "$.items[*].a", "0", "!true", "{a}"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, key string) {
		_, _ = Query(key) // as a path, it need only not panic
		if key == "" || key == "other" || strings.Contains(key, "'") || !utf8.ValidString(key) {
			return
		}
		doc := `{"other":[0,1],` + jsonenc.Compact(key) + `:[0,{"other":2,` + jsonenc.Compact(key) + `:3}]}`
		query, err := Query(fmt.Sprintf("$['%s'][1]['%[1]s']", key))
		require.NoError(t, err)
		assert.Equal(t, "3", gjson.Get(doc, query).Raw, query)
	})
}
