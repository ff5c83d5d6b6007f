// Package filestamp reads what a system notes of a file's last change.
package filestamp

// A Stamp changes with every write to a file, unless the clock has not ticked.
// It is zero on a system that keeps no time of change.
type Stamp struct {
	// Changed is the ctime, which no program can set. Both are in nanoseconds.
	Changed, Modified int64
	Size              int64
	Device, Inode     uint64
	User, Group       uint32
}
