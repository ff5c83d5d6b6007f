package workspace

import (
	"fmt"
	"io/fs"
	"runtime"
	"strconv"
)

// A mode is a file's permissions, numbered as chmod numbers them.
type mode uint16

// none is the mode of what is no regular file.
const none mode = 1 << 12

var specialBits = map[mode]fs.FileMode{0o4000: fs.ModeSetuid, 0o2000: fs.ModeSetgid, 0o1000: fs.ModeSticky}

func modeOf(info fs.FileInfo) mode {
	if runtime.GOOS == "windows" {
		return 0o644 // it keeps no such bits
	}
	m := mode(info.Mode().Perm())
	for bit, flag := range specialBits {
		if info.Mode()&flag != 0 {
			m |= bit
		}
	}
	return m
}

func (m mode) executable() bool { return m&0o100 != 0 }
func (m mode) String() string   { return fmt.Sprintf("%04o", uint16(m)) }

// impliedMode is the mode of a change that states none. The umask has no say
// in it, since a recording may be replayed under another.
func (c Change) impliedMode() mode {
	if c.Executable {
		return 0o755
	}
	return 0o644
}

// withMode returns c with m as its mode.
func (c Change) withMode(m mode) Change {
	c.Executable = m.executable()
	if m != none && m != c.impliedMode() {
		c.Mode = m.String()
	}
	return c
}

// fileMode returns the mode to write c with.
func (c Change) fileMode() (fs.FileMode, error) {
	m := c.impliedMode()
	if c.Mode != "" {
		exact, err := strconv.ParseUint(c.Mode, 8, 12)
		if err != nil {
			return 0, fmt.Errorf("%s has the mode %q; want one such as \"0644\"", c.Path, c.Mode)
		}
		m = mode(exact)
	}
	flags := fs.FileMode(m).Perm()
	for bit, flag := range specialBits {
		if m&bit != 0 {
			flags |= flag
		}
	}
	return flags, nil
}
