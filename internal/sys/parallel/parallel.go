// Package parallel spreads work over the processors.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Map returns f of each item, in order.
func Map[T, R any](items []T, f func(T) R) []R {
	results := make([]R, len(items))
	Each(len(items), func(i int) { results[i] = f(items[i]) })
	return results
}

// Each calls f with each index below n.
func Each(n int, f func(i int)) {
	var next atomic.Int64
	work := func() {
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			f(i)
		}
	}
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), n) - 1 {
		workers.Go(work)
	}
	work()
	workers.Wait()
}
