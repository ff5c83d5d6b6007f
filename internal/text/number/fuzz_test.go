package number

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// FuzzOnly holds that a number is read as it was written, and that saying it twice changes nothing.
func FuzzOnly(f *testing.F) {
	f.Add("minus $1,234.50 for the RG-40", 0.1)
	f.Add("١٢ million, or 1.2e7", -1e21)
	f.Add("1.234,5 or 5m", 1234.567)
	f.Fuzz(func(t *testing.T, text string, x float64) {
		if !math.IsNaN(x) && !math.IsInf(x, 0) {
			got, err := Only(fmt.Sprintf("It is %v.", x))
			require.NoError(t, err)
			assert.Zero(t, got.Cmp(Decimal(x)), got)
		}
		once, err := Only("So: " + text + " ;")
		if err != nil {
			return
		}
		twice, err := Only("So: " + text + " ; So: " + text + " ;")
		require.NoError(t, err)
		assert.Zero(t, once.Cmp(twice), "%v and %v", once, twice)
	})
}

// FuzzShare holds that a percentage is exactly the quotient of the counts that reach it.
func FuzzShare(f *testing.F) {
	f.Add(uint16(9990))
	f.Add(uint16(6670))
	f.Add(uint16(10001))
	f.Add(uint16(0))
	f.Fuzz(func(t *testing.T, n uint16) {
		share, ok := Share(fmt.Sprintf("%d.%02d %%", n/100, n%100))
		assert.Equal(t, n > 0 && n <= 10000, ok)
		assert.Equal(t, float64(n)/10000, share)
	})
}
