//go:build !linux && !darwin

package filestamp

import "io/fs"

// Of returns the zero stamp.
func Of(fs.FileInfo) Stamp { return Stamp{} }

// Exact reports false.
func Exact(string) bool { return false }
