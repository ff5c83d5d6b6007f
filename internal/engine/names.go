package engine

import (
	"strconv"
)

// A namer hands out names that differ from all that it gave before. It maps a
// name to the last number that was tried after it.
type namer map[string]int

func (n namer) unique(name string) string {
	candidate := name
	for n[candidate] > 0 {
		n[name]++
		candidate = name + "~" + strconv.Itoa(n[name])
	}
	n[candidate] = 1
	return candidate
}
