package filestamp

import (
	"io/fs"
	"syscall"

	"golang.org/x/sys/unix"
)

// Of returns the stamp of a file on a disk.
func Of(info fs.FileInfo) Stamp {
	s, ok := info.Sys().(*syscall.Stat_t)
	if !ok {
		return Stamp{}
	}
	//nolint:unconvert // the device's type differs between processors
	return Stamp{s.Ctim.Nano(), info.ModTime().UnixNano(), s.Size, uint64(s.Dev), s.Ino, s.Uid, s.Gid}
}

// Exact reports whether the file system of dir is known to stamp every write.
// tmpfs, for one, misses those made through mapped memory.
func Exact(dir string) bool {
	var system unix.Statfs_t
	if unix.Statfs(dir, &system) != nil {
		return false
	}
	switch uint32(system.Type) {
	case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.OVERLAYFS_SUPER_MAGIC:
		return true
	}
	return false
}
