// Package order sorts by a key.
package order

import (
	"cmp"
	"sort"
)

// By sorts items by key, and keeps the order of those with the same one.
//
// Package slices would add its whole algorithm to the user's test binary for
// each struct type that is sorted.
func By[T any, K cmp.Ordered](items []T, key func(T) K) {
	sort.SliceStable(items, func(i, j int) bool { return key(items[i]) < key(items[j]) })
}
