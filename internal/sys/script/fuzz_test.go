package script

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
)

// FuzzNamesIn holds that no text before an import hides it, since an edit to that file must make a recording stale.
func FuzzNamesIn(f *testing.F) {
	for _, seed := range []string{"", `log("a b")`, "import (a,\n b)", "x = 'it''s' / \"a\"", "from . import *; import a.b as c", "`${a}`,"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, before string) {
		assert.Contains(t, namesIn("a.js", before+";require('./lib/b');\n"), "./lib/b.js")
		assert.Contains(t, namesIn("a.py", before+"\nfrom lib import b\n"), filepath.Join("lib", "b.py"))
		assert.Contains(t, namesIn("a.sh", before+"\n. lib/b.sh\n"), "lib/b.sh")
	})
}
