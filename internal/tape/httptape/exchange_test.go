package httptape

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestWaitedCountsSharedTimeOnce(t *testing.T) {
	span := func(from, to int64) Exchange { return Exchange{Date: time.UnixMilli(from), Millis: to - from} }
	for name, test := range map[string]struct {
		exchanges []Exchange
		want      time.Duration
	}{
		"none":              {nil, 0},
		"one after another": {[]Exchange{span(0, 10), span(10, 30)}, 30},
		"on different days": {[]Exchange{span(1e9, 1e9+10), span(0, 20)}, 30},
		"overlapping":       {[]Exchange{span(5, 20), span(0, 10)}, 20},
		"one within one":    {[]Exchange{span(4, 5), span(0, 10), span(8, 12)}, 12},
	} {
		assert.Equal(t, test.want*time.Millisecond, Waited(test.exchanges), name)
	}
}
