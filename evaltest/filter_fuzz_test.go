package evaltest

import (
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
)

// FuzzPattern holds that a name, quoted level by level, selects its subtest among other alternatives.
func FuzzPattern(f *testing.F) {
	f.Add("TestEvals/a(b/[c|d", `x[/|]y/(z|/)\`)
	f.Fuzz(func(t *testing.T, name, other string) {
		if !utf8.ValidString(name) || strings.Contains(name, " ") {
			return
		}
		levels := strings.Split(name, "/")
		quoted := make([]string, len(levels))
		for i, level := range levels {
			quoted[i] = "^" + regexp.QuoteMeta(level) + "$"
		}
		assert.True(t, parsePattern(strings.Join(quoted, "/")+"|"+other).matches(levels, true))
		levels[len(levels)-1] += "x"
		assert.False(t, parsePattern(strings.Join(quoted, "/")).matches(levels, false))
	})
}
