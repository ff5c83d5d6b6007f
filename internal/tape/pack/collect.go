package pack

import (
	"os"
	"sync"
	"time"
)

// census says who uses a store's shared files, so that an update need not read
// every recording. The store's lock guards it.
//
// Whoever starts to use a shared file touches it. That is how another process
// learns that its census is out of date, with no index file to merge.
type census struct {
	users    map[string]set       // digest to the recordings that may use it
	modified map[string]time.Time // digest to its file's time when users was right
	complete bool                 // every recording could be read
	credit   int                  // a new census is due when this runs out
}

// readsPerUpdate is what an update may spend, on average, on a new census,
// which finds the recordings that git or an editor has brought in.
const readsPerUpdate = 8

var censuses sync.Map // store to *census

// collect removes the shared files that the recording at path has just been the
// last to stop using. Whatever it fails to remove is left to [Unused].
func (s store) collect(path string, before set) {
	after, err := references(path)
	if err != nil {
		return
	}
	entry, _ := censuses.LoadOrStore(s, &census{users: map[string]set{}, modified: map[string]time.Time{}})
	c := entry.(*census)
	c.credit -= readsPerUpdate
	for sum := range after {
		if !before[sum] {
			c.claim(s, sum, path)
		}
	}
	var dropped []string
	for sum := range before {
		if !after[sum] && !c.confirmUser(sum) {
			dropped = append(dropped, sum)
		}
	}
	for _, sum := range dropped {
		if c.credit < 0 || !c.isCurrent(s, sum) {
			c.take(s)
			break
		}
	}
	for _, sum := range dropped {
		if c.complete && len(c.users[sum]) == 0 && os.Remove(s.path(sum)) == nil {
			delete(c.modified, sum)
			s.removeEmpty(s.shared())
		}
	}
}

func (c *census) claim(s store, sum, path string) {
	// A file that this process has never seen may have users that it has not.
	current := c.isCurrent(s, sum)
	_ = os.Chtimes(s.path(sum), time.Time{}, time.Now()) // at worst, a placeholder is read
	if current {
		c.modified[sum] = s.modified(sum)
	}
	c.add(sum, path)
}

func (c *census) add(sum, path string) {
	if c.users[sum] == nil {
		c.users[sum] = set{}
	}
	c.users[sum][path] = true
}

func (c *census) isCurrent(s store, sum string) bool { return c.modified[sum].Equal(s.modified(sum)) }

// confirmUser looks for a recording that still uses sum, and forgets those that
// it finds do not.
func (c *census) confirmUser(sum string) bool {
	for path := range c.users[sum] {
		if sums, err := references(path); err != nil || sums[sum] {
			return true
		}
		delete(c.users[sum], path)
	}
	return false
}

func (c *census) take(s store) {
	*c = census{users: map[string]set{}, modified: map[string]time.Time{}}
	entries, _ := os.ReadDir(s.shared())
	for _, entry := range entries {
		if sum := digestIn(entry.Name()); sum != "" {
			c.modified[sum] = s.modified(sum)
		}
	}
	c.credit = len(entries)
	c.complete = nil == s.walk(func(path string) error {
		c.credit++
		sums, err := references(path)
		for sum := range sums {
			c.add(sum, path)
		}
		return err
	})
}

// modified is zero for a file that is missing.
func (s store) modified(sum string) time.Time {
	info, err := os.Stat(s.path(sum))
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}
