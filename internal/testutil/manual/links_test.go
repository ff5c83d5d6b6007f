package manual

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var (
	codeSpan    = regexp.MustCompile("`[^`]*`")
	link        = regexp.MustCompile(`\[([^\]]*)\]\(([^)\s]+)\)`)
	heading     = regexp.MustCompile(`^#+ +(.*)`)
	punctuation = regexp.MustCompile(`[^\pL\pN _-]`)
)

// anchors returns those that GitHub gives p's headings.
func (p page) anchors() map[string]bool {
	anchors := map[string]bool{}
	for _, line := range p.prose {
		m := heading.FindStringSubmatch(line)
		if m == nil {
			continue
		}
		words := punctuation.ReplaceAllString(link.ReplaceAllString(m[1], "$1"), "")
		first := strings.ReplaceAll(strings.ToLower(words), " ", "-")
		anchor := first
		for n := 1; anchors[anchor]; n++ {
			anchor = fmt.Sprintf("%s-%d", first, n)
		}
		anchors[anchor] = true
	}
	return anchors
}

func TestLinks(t *testing.T) {
	for _, p := range append(readManual(t), readPage(t, "CHANGELOG.md"), readPage(t, "examples/README.md")) {
		for i, line := range p.prose {
			for _, m := range link.FindAllStringSubmatch(codeSpan.ReplaceAllString(line, ""), -1) {
				if !strings.Contains(m[2], ":") && !resolves(t, p, m[2]) {
					t.Errorf("%s:%d: %s leads nowhere", p.name, i+1, m[2])
				}
			}
		}
	}
}

func resolves(t *testing.T, from page, target string) bool {
	name, anchor, _ := strings.Cut(target, "#")
	if name == "" {
		return from.anchors()[anchor]
	}
	name = path.Join(path.Dir(from.name), name)
	_, err := os.Stat(filepath.Join(root, name))
	return err == nil && (anchor == "" || readPage(t, name).anchors()[anchor])
}
