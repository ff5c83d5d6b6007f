// Package stats turns counts of trials into estimates with their uncertainty.
package stats

import "math"

// z95 is the standard normal quantile for a two-sided 95% interval.
const z95 = 1.959963984540054

// PassAtK estimates, without bias, the chance that at least one of k runs
// passes, given that c of n did: 1 - C(n-c, k)/C(n, k). It needs k <= n.
func PassAtK(n, c, k int) float64 { return 1 - PassHatK(n, n-c, k) }

// PassHatK estimates, without bias, the chance that all of k runs pass, given
// that c of n did: C(c, k)/C(n, k). It needs k <= n.
func PassHatK(n, c, k int) float64 {
	if c < k {
		return 0
	}
	p := 1.0
	for i := range k {
		p *= float64(c-i) / float64(n-i)
	}
	return p
}

// An Interval is a 95% confidence interval.
type Interval struct{ Low, High float64 }

// Wilson returns the score interval for a rate, given c passes in n > 0 runs.
func Wilson(n, c int) Interval {
	size, rate := float64(n), float64(c)/float64(n)
	scale := 1 + z95*z95/size
	centre := (rate + z95*z95/(2*size)) / scale
	half := z95 * math.Sqrt(rate*(1-rate)/size+z95*z95/(4*size*size)) / scale
	return Interval{max(0, centre-half), min(1, centre+half)}
}

// A Lift is the mean gain in pass rate over paired cases.
type Lift struct {
	Mean float64
	Interval
}

// Noise reports whether the interval leaves room for no difference at all.
func (l Lift) Noise() bool { return l.Low <= 0 && l.High >= 0 }

// PairedLift summarises one difference in pass rate for each case, from -1 to
// 1. Cases are the unit, since the trials of one case are not independent.
//
// The interval is that of Bonett and Price (2012), which adds one imagined win
// and one imagined loss. A plain interval would have no width when a few cases
// all agree, and would call that certain.
func PairedLift(differences []float64) Lift {
	var sum, squares float64
	for _, d := range differences {
		sum += d
		squares += d * d
	}
	n := float64(len(differences))
	centre := sum / (n + 2)
	half := z95 * math.Sqrt(((squares+2)/(n+2)-centre*centre)/(n+2))
	return Lift{sum / max(n, 1), Interval{max(-1, centre-half), min(1, centre+half)}}
}
