package filestamp

import (
	"io/fs"
	"syscall"
)

// Of returns the stamp of a file on a disk.
func Of(info fs.FileInfo) Stamp {
	s, ok := info.Sys().(*syscall.Stat_t)
	if !ok {
		return Stamp{}
	}
	//nolint:unconvert // the device's type differs between processors
	return Stamp{s.Ctimespec.Nano(), info.ModTime().UnixNano(), s.Size, uint64(s.Dev), s.Ino, s.Uid, s.Gid}
}

// Exact reports false: macOS may stamp a write through mapped memory late.
func Exact(string) bool { return false }
