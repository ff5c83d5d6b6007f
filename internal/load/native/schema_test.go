package native

import (
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

func TestSchemaHasEveryCheck(t *testing.T) {
	schema, err := os.ReadFile("../../../schema/eval.schema.json")
	require.NoError(t, err)
	keys := func(definition string) (names []string) {
		for name := range gjson.GetBytes(schema, "definitions."+definition+".properties").Map() {
			names = append(names, name)
		}
		return names
	}
	assert.ElementsMatch(t, toolCallKeys, keys("toolCall"))
	assert.ElementsMatch(t, append(NewChecks(nil).Names, "weight"), slices.Concat(keys("checks"), keys("criterion")))
}
