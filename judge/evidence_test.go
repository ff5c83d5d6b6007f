package judge

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/evals/evals/assert"
)

func TestAQuoteKeepsTheMeaning(t *testing.T) {
	for _, tt := range []struct {
		reply, quote string
		want         bool
	}{
		{"The balance is -40 euros.", "balance is 40 euros", false},
		{"The balance is −$40.", "$40", false},
		{"The balance is $-40.", "is $40", false},
		{"The balance is **-40**.", "40", false},
		{"The balance is 40.", "is -40", false},
		{"The balance is −$40.", "is -$40", true},
		{"- 40 euros—12 off", "40 euros, 12 off", true},
		{"The RG‑40 is here.", "the RG 40", true},
		{"It takes 3-5 days.", "takes 35 days", false},
		{"It takes .5 days.", "5 days", false},
		{"It costs $345.", "costs $34", false},
		{"It costs $345.", "345", true},
		{"That is impossible.", "possible", false},
		{"I can’t refund it.", "I can", false},
		{"I can’t refund it.", "I can't refund", true},
		{"Check x != 5 first.", "x = 5", false},
		{"I will not refund it.", "I will ... refund it", false},
		{"We really don’t refund it.", "We […] refund it", false},
		{"I will not ever refund it.", "... refund it", false},
		{"I will never refund it.", "I will…", false},
		{"No, I will gladly refund it. Not today.", "... will ... refund ...", true},
		{"I will not wait. I will soon refund it.", "I will ... refund it", true},
		{"我们不退款。", "我们…退款", false},
		{"我们可以退款。", "可以退款", true},
	} {
		require.Equal(t, tt.want, materialOf(Request{Output: assert.Output{Reply: tt.reply}}).holds(tt.quote), "%q from %q", tt.quote, tt.reply)
	}
}
