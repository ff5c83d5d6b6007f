// Package bench holds the benchmarks behind docs/speed.md. Each times a whole
// test process that uses the library against one that does the bare work by
// hand, and reports the ratio.
package bench
