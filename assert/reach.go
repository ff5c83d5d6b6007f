package assert

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// reaches reports whether m could see anything at or below one of gaps. They
// and start, which is Output.Dir, are slashed paths from the workspace's root.
func reaches(m Matcher, start string, gaps []string) bool {
	return len(gaps) > 0 && holds(m, func(c *check) bool {
		return c.opaque || c.shell || c.files != "" && slices.ContainsFunc(gaps, func(gap string) bool {
			if within(start, gap) {
				return true
			}
			return within(gap, start) && c.files.reaches(strings.TrimPrefix(gap, path.Clean(start)+"/"))
		})
	})
}

// holds reports whether is picks m or a check inside it. A matcher of an
// unknown type is offered as an opaque check.
func holds(m Matcher, is func(*check) bool) bool {
	switch m := m.(type) {
	case *check:
		return is(m) || slices.ContainsFunc(m.inner, func(inner Matcher) bool { return holds(inner, is) })
	case negation:
		return holds(m.inner, is)
	case Scorer:
		return holds(m.inner, is)
	case nil, containsCased, containsFolded, *patternMatcher, ToolMatcher, *ToolMatcher:
		return false
	case selfRecording, imported:
		r, ok := m.(interface{ Ready(context.Context) error })
		return ok && is(&check{ready: r.Ready})
	}
	return is(&check{opaque: true})
}

// within reports whether name is dir or lies below it.
func within(name, dir string) bool {
	dir = path.Clean(dir)
	return dir == "." || strings.HasPrefix(name+"/", dir+"/")
}

// reaches reports whether g could find gap or something below it.
func (g glob) reaches(gap string) bool {
	pattern := string(g)
	// Other scenery shows once it is among the changes, as git's folder never is.
	if path.Base(gap) == ".git" && (folder{}).hides(pattern, gap) {
		return false
	}
	if within(gap, pattern) || within(pattern, gap) {
		return true
	}
	parts := strings.Split(pattern, "/")
	for i, name := range strings.Split(gap, "/") {
		switch {
		case i == len(parts):
			return g.endsInName()
		// A slash between braces leaves parts that cannot be judged alone.
		case strings.Contains(parts[i], "**"), !doublestar.ValidatePattern(parts[i]):
			return true
		case name != parts[i] && !doublestar.MatchUnvalidated(parts[i], name):
			return false
		}
	}
	return true
}
