package proc

import (
	"bytes"
	"context"
)

// A capture keeps one stream of a process, up to MaxOutput.
type capture struct {
	buf       bytes.Buffer
	unbounded bool
	onLine    func([]byte) bool
	stop      context.CancelCauseFunc
	line      int  // offset of the line that is not yet complete
	full      bool // a write was dropped, so a later one would leave a gap
}

// Write never fails, so that the process meets our kill and not a broken pipe.
func (c *capture) Write(p []byte) (int, error) {
	if c.full = c.full || !c.unbounded && c.buf.Len()+len(p) > MaxOutput; c.full {
		c.onLine = nil
		c.stop(ErrOutputLimit)
		return len(p), nil
	}
	for piece := range bytes.Lines(p) {
		c.buf.Write(piece)
		if piece[len(piece)-1] == '\n' {
			c.flush()
		}
	}
	return len(p), nil
}

// flush hands the pending line to onLine.
func (c *capture) flush() {
	line := c.buf.Bytes()[c.line:]
	c.line = c.buf.Len()
	if c.onLine != nil && len(line) > 0 && !c.onLine(bytes.TrimRight(line, "\r\n")) {
		c.onLine = nil
		c.stop(errStopped)
	}
}
