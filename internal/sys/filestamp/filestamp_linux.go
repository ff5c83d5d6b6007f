package filestamp

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
	"time"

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
	case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC:
		return true
	case unix.OVERLAYFS_SUPER_MAGIC: // which may lie over any other
		return stampsMappedWrites(dir)
	}
	return false
}

// stampsMappedWrites tries one, to a page that was read first.
func stampsMappedWrites(dir string) bool {
	file, err := os.CreateTemp(dir, "")
	if err != nil {
		return false
	}
	defer os.Remove(file.Name())
	defer file.Close()
	if _, err := file.WriteString("a"); err != nil {
		return false
	}
	memory, err := unix.Mmap(int(file.Fd()), 0, 1, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	if err != nil {
		return false
	}
	old := time.Unix(1, 0)
	if err = os.Chtimes(file.Name(), old, old); memory[0] == 'a' {
		memory[0] = 'b'
	}
	if errors.Join(err, unix.Munmap(memory)) != nil {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.ModTime().After(old)
}
