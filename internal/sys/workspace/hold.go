package workspace

import (
	"fmt"
	"io/fs"
	"os"
	"strings"
)

// maxHeldTogether bounds the memory that one call of [Hold] takes.
const maxHeldTogether = 1 << 20

// held is a file as it was. Of one that is not whole, only a change can be told.
type held struct {
	fs.FileInfo
	text  string
	whole bool
}

// Hold fixes files as they are now, so that every case is given what was
// fingerprinted, whatever the user edits meanwhile. Those that are too large to
// keep in memory fail to open once they change.
func Hold(files []File) error {
	room := int64(maxHeldTogether)
	for i, f := range files {
		if f.Source == "" || f.held != nil {
			continue
		}
		info, err := os.Stat(f.Source)
		if err != nil {
			return err
		}
		now := &held{FileInfo: info, whole: info.Size() <= min(room, maxHeldBytes)}
		if now.whole {
			data, err := os.ReadFile(f.Source)
			if err != nil {
				return err
			}
			now.text, room = string(data), room-info.Size()
		}
		files[i].held = now
	}
	return nil
}

// Holding returns f, which [Hold] has fixed, with other content.
func (f File) Holding(text string) File {
	f.held = &held{f.held.FileInfo, text, true}
	return f
}

func (h *held) Size() int64 {
	if h.whole {
		return int64(len(h.text))
	}
	return h.FileInfo.Size()
}

func (h *held) open(source string) (content, error) {
	if h.whole {
		return inline{strings.NewReader(h.text), h}, nil
	}
	if now, err := os.Stat(source); err == nil && (now.Size() != h.Size() || !now.ModTime().Equal(h.ModTime())) {
		return nil, fmt.Errorf("%s was edited during the run; run it again", source)
	}
	return os.OpenFile(source, os.O_RDONLY|unpolled, 0)
}
