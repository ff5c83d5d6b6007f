package parallel

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestMapKeepsTheOrder(t *testing.T) {
	for _, n := range []int{0, 1, 1000} {
		items, want := make([]int, n), make([]string, n)
		for i := range n {
			items[i], want[i] = i, strconv.Itoa(i)
		}
		assert.Equal(t, want, Map(items, strconv.Itoa))
	}
}
