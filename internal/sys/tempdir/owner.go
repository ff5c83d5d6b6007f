package tempdir

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/gofrs/flock"

	"github.com/evals/evals/internal/sys/filestamp"
)

// Beside each folder is a file that its process keeps locked. The system drops
// the lock however the process ends, which tells a leftover from a folder in use.
const prefix, digits, lockSuffix = "evals-", 12, ".in-use"

var locks sync.Map // *flock.Flock, by folder

// Make makes a temporary folder, whose name has label in it. Pass it to [Remove] or [Keep].
func Make(label string) (string, error) { return MakeIn(os.TempDir(), label) }

// MakeIn is [Make] for another spelling of the system's temporary folder.
func MakeIn(temp, label string) (string, error) {
	dir := filepath.Join(temp, fmt.Sprintf("%s%s%0*d", prefix, label, digits, rand.Uint64N(1e12)))
	// The lock comes first, so that no sweep finds the folder without it.
	lock := flock.New(dir + lockSuffix)
	if lock.Lock() != nil { // a file system without locks is not swept
		_ = os.Remove(lock.Path())
	}
	locks.Store(dir, lock)
	if err := os.Mkdir(dir, 0o700); err != nil {
		disown(dir)
		return "", err
	}
	return dir, nil
}

// IsLock reports whether a path is named like the lock of a folder from [Make].
func IsLock(path string) bool {
	name, ok := strings.CutSuffix(filepath.Base(path), lockSuffix)
	return ok && strings.HasPrefix(name, prefix) && len(name)-len(strings.TrimRight(name, "0123456789")) >= digits
}

// Keep leaves a folder from [Make] to the user.
func Keep(dir string) { disown(dir) }

func disown(dir string) {
	if lock, ok := locks.LoadAndDelete(dir); ok {
		release(lock.(*flock.Flock))
	}
}

func release(lock *flock.Flock) {
	err := os.Remove(lock.Path())
	_ = lock.Close()
	if err != nil {
		_ = os.Remove(lock.Path()) // Windows removes no open file
	}
}

// Sweep removes the folders of processes that were killed. It looks once in a process.
func Sweep() { swept.Do(func() { sweep(os.TempDir()) }) }

var swept sync.Once

func sweep(temp string) {
	entries, _ := os.ReadDir(temp) // what is missed is only litter
	for _, entry := range entries {
		if !IsLock(entry.Name()) || !entry.Type().IsRegular() {
			continue
		}
		dir := filepath.Join(temp, strings.TrimSuffix(entry.Name(), lockSuffix))
		if anothers(dir) || anothers(dir+lockSuffix) {
			continue
		}
		lock := flock.New(dir+lockSuffix, flock.SetFlag(os.O_RDWR))
		if free, _ := lock.TryLock(); !free {
			continue
		}
		// Its owner may have just kept the folder. One that is still written to waits for the next sweep.
		if _, err := os.Lstat(lock.Path()); err == nil && removeAll(dir) == nil {
			release(lock)
		} else {
			_ = lock.Close()
		}
	}
}

// anothers reports whether another user owns name. Permissions would not stop root.
func anothers(name string) bool {
	info, err := os.Lstat(name)
	if err != nil {
		return false
	}
	stamp := filestamp.Of(info)
	return stamp != filestamp.Stamp{} && int(stamp.User) != os.Geteuid()
}
