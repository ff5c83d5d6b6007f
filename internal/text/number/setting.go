package number

import (
	"math"
	"strconv"
	"strings"
)

// Amount reads a finite number in a setting, or a percentage as a share.
func Amount(text string) (amount float64, percent, ok bool) {
	text, percent = strings.CutSuffix(strings.TrimSpace(text), "%")
	if percent {
		text = strings.TrimSpace(text) + "e-2" // dividing would round: 66.7% must equal 0.667
	}
	amount, err := strconv.ParseFloat(text, 64)
	return amount, percent, err == nil && !math.IsNaN(amount) && !math.IsInf(amount, 0)
}

// Share reads an [Amount] above 0 and up to 1.
func Share(text string) (share float64, ok bool) {
	share, _, ok = Amount(text)
	return share, ok && share > 0 && share <= 1
}
