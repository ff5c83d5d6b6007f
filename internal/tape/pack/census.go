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
	store
	users    map[string]set       // digest to the recordings that may use it
	modified map[string]time.Time // digest to its file's time when users was right
	complete bool                 // every recording could be read
	credit   int                  // a new census is due when this runs out
}

// readsPerUpdate is what an update may spend, on average, on a new census,
// which finds the recordings that git or an editor has brought in.
const readsPerUpdate = 8

var censuses sync.Map // store to *census

func (s store) census() *census {
	c, _ := censuses.LoadOrStore(s, &census{store: s, users: map[string]set{}, modified: map[string]time.Time{}})
	return c.(*census)
}

// claim gives the recording at path a shared file.
func (c *census) claim(path, sum, value string, isNewUser bool) error {
	// A file that this process has never seen may have users that it has not.
	current := c.isCurrent(sum)
	if err := c.write(sum, value); err != nil {
		return err
	}
	if isNewUser {
		_ = os.Chtimes(c.path(sum), time.Time{}, time.Now()) // another account's file refuses
	}
	if current {
		c.modified[sum] = c.modTime(sum)
	}
	addUser(c.users, sum, path)
	return nil
}

// release removes those of sums that the recording at path was the last to use.
// Whatever it fails to remove is left to [Unused].
func (c *census) release(path string, sums set) {
	c.credit -= readsPerUpdate
	read := map[string]set{path: nil}
	for sum := range sums {
		if c.confirmUser(sum, read) {
			continue
		}
		if c.credit < 0 || !c.isCurrent(sum) {
			c.take()
		}
		if c.complete && len(c.users[sum]) == 0 && os.Remove(c.path(sum)) == nil {
			delete(c.modified, sum)
			c.removeEmpty(c.shared())
		}
	}
}

func (c *census) isCurrent(sum string) bool { return c.modified[sum].Equal(c.modTime(sum)) }

// confirmUser looks for a recording that still uses sum, and forgets those that
// it finds do not. It keeps their references in read, to open each only once.
func (c *census) confirmUser(sum string, read map[string]set) bool {
	for path := range c.users[sum] {
		if _, ok := read[path]; !ok {
			sums, err := references(path)
			if err != nil {
				return true
			}
			read[path] = sums
		}
		if read[path][sum] {
			return true
		}
		delete(c.users[sum], path)
	}
	return false
}

func (c *census) take() {
	sums, _ := c.list() // a file that is not listed is never current
	clear(c.modified)
	for _, sum := range sums {
		c.modified[sum] = c.modTime(sum)
	}
	c.credit = len(sums)
	users, err := c.findUsers(func(string) bool {
		c.credit++
		return false
	})
	c.users, c.complete = users, err == nil
}

// modTime is zero for a file that is missing.
func (s store) modTime(sum string) time.Time {
	info, err := os.Stat(s.path(sum))
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}
