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

// impliedMode is the mode of a change that states none: the layout's, or else
// the umask's. Only the umask in force counts, or chmod 600 would pass for 077.
func (w *Workspace) impliedMode(c Change) mode {
	if was, ok := w.before[c.Path]; ok && was.mode != none && was.mode.executable() == c.Executable {
		return was.mode
	}
	m := w.newFolder & 0o777
	if m != 0o775 && m != 0o700 {
		m = 0o755
	}
	if c.Executable {
		return m
	}
	return m &^ 0o111
}

// modeFor returns the mode to write c with.
func (w *Workspace) modeFor(c Change) (fs.FileMode, error) {
	m := w.impliedMode(c)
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
