package assert

import (
	"encoding/json"
	"math/big"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"mvdan.cc/sh/v3/syntax"
)

// FuzzWatched holds that a script that can be read is rewritten into one that can.
func FuzzWatched(f *testing.F) {
	for _, seed := range []string{
		"grep a <b | python3 c.py || true\n! test -f d", "set +e; a | b; [ ${PIPESTATUS[0]} = 1 ]", "f() { a; }; x=$(f) && exit 1 &",
		"while read a; do case $a in b) time c;; esac; done <<E\n$(d)\nE", "# nothing",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, script string) {
		rewritten, last, err := watched(script)
		if err != nil {
			return
		}
		require.Contains(t, script, last)
		var reprinted strings.Builder
		file, _ := parseScript(script)
		require.NoError(t, syntax.NewPrinter().Print(&reprinted, file))
		if _, err := parseScript(reprinted.String()); err != nil { // the library takes "{ }", which no shell does
			return
		}
		_, err = parseScript(rewritten)
		require.NoError(t, err, rewritten)
	})
}

// FuzzCanonical holds that two JSON numbers are the same only if their values are.
func FuzzCanonical(f *testing.F) {
	f.Add("1.50", "15E-1")
	f.Add("-0", "0.0e+5")
	f.Add("9007199254740993", "9007199254740992")
	number := regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d{1,3})?$`)
	f.Fuzz(func(t *testing.T, a, b string) {
		if number.MatchString(a) && number.MatchString(b) {
			x, _ := new(big.Rat).SetString(a)
			y, _ := new(big.Rat).SetString(b)
			require.Equal(t, x.Cmp(y) == 0, sameNumber(json.Number(a), json.Number(b)))
		}
	})
}
