package discover

import "fmt"

// A source is an eval file on its way to a reader.
type source struct {
	catalog *Catalog
	options *Options
	path    string
	text    string // decoded, with LF line ends
}

func (s *source) errorf(line int, format string, args ...any) Problem {
	return Problem{s.path, line, Error, fmt.Sprintf(format, args...)}
}

func (s *source) warnf(line int, format string, args ...any) Problem {
	return Problem{s.path, line, Warning, fmt.Sprintf(format, args...)}
}
