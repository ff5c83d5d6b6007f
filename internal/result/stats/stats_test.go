package stats

import (
	"math/bits"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

// The four examples of Newcombe (1998), "Two-sided confidence intervals for the
// single proportion", by the score method.
func TestWilsonMatchesPublishedValues(t *testing.T) {
	for _, tt := range []struct {
		n, c      int
		low, high float64
	}{{263, 81, 0.2553, 0.3662}, {148, 15, 0.0624, 0.1605}, {20, 0, 0, 0.1611}, {29, 1, 0.0061, 0.1718}} {
		got := Wilson(tt.n, tt.c)
		assert.InDelta(t, tt.low, got.Low, 5e-5, "%d of %d", tt.c, tt.n)
		assert.InDelta(t, tt.high, got.High, 5e-5, "%d of %d", tt.c, tt.n)
	}
}

// Both estimators are the share of all k-subsets of the runs that have the property.
func TestEstimatorsEqualACountOfSubsets(t *testing.T) {
	const n = 8
	for c := 0; c <= n; c++ {
		for k := 1; k <= n; k++ {
			var subsets, some, all float64
			for set := range uint(1 << n) {
				if bits.OnesCount(set) != k {
					continue
				}
				subsets++
				passes := bits.OnesCount(set & (1<<c - 1))
				some += float64(min(passes, 1))
				all += float64(passes / k)
			}
			assert.InDelta(t, some/subsets, PassAtK(n, c, k), 1e-12)
			assert.InDelta(t, all/subsets, PassHatK(n, c, k), 1e-12)
		}
	}
}

func pairs(wins, losses, ties int) []float64 {
	return slices.Concat(slices.Repeat([]float64{1}, wins), slices.Repeat([]float64{-1}, losses), make([]float64, ties))
}

// Fagerland, Lydersen and Laake (2014) give -0.508 to -0.013 as the Bonett-Price
// interval for 21 pairs of which 1 went one way and 7 the other.
func TestPairedLiftMatchesPublishedValues(t *testing.T) {
	lift := PairedLift(pairs(1, 7, 13))
	assert.InDelta(t, -0.286, lift.Mean, 5e-4)
	assert.InDelta(t, -0.508, lift.Low, 5e-4)
	assert.InDelta(t, -0.013, lift.High, 5e-4)
	assert.False(t, lift.Noise())
}

func TestAFewWinsAreNoise(t *testing.T) {
	assert.True(t, PairedLift(pairs(2, 0, 0)).Noise())
	assert.False(t, PairedLift(pairs(8, 0, 0)).Noise())
}
