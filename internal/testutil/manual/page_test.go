package manual

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evals/evals/internal/testutil/testenv"
)

const (
	module    = "github.com/evals/evals"
	wordLimit = 22_000
)

var root, _ = filepath.Abs("../../..")

func TestMain(m *testing.M) { testenv.Main(m) }

type page struct {
	name   string // from the root
	words  int
	prose  []string // its lines, with those of blocks left empty
	blocks []block
}

type block struct {
	page           string
	line           int // of the first line of text
	language, mark string
	text           string
}

func (b block) String() string { return fmt.Sprintf("%s:%d", b.page, b.line) }

// file returns the path that the block is marked with, or "".
func (b block) file() string {
	if name, ok := strings.CutPrefix(b.mark, "file="); ok {
		return name
	}
	return ""
}

var (
	fence = regexp.MustCompile("^( *)(```+)(\\w*) *([^`]*)$")
	marks = regexp.MustCompile(`^(|fragment|settings|fails|file=\S+)$`)
)

func readPage(t *testing.T, name string) page {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(root, name))
	require.NoError(t, err)
	text := strings.ReplaceAll(string(data), "\r\n", "\n")
	p := page{name: name, words: len(strings.Fields(text)), prose: strings.Split(text, "\n")}
	var indent, closing string
	for i, line := range p.prose {
		switch m := fence.FindStringSubmatch(line); {
		case closing != "" && strings.TrimSpace(line) == closing:
			closing = ""
		case closing != "":
			p.blocks[len(p.blocks)-1].text += strings.TrimPrefix(line, indent) + "\n"
		case m != nil:
			indent, closing = m[1], m[2]
			p.blocks = append(p.blocks, block{page: name, line: i + 2, language: m[3], mark: m[4]})
			require.Regexp(t, marks, m[4], "%s:%d", name, i+1)
		default:
			continue
		}
		p.prose[i] = ""
	}
	require.Empty(t, closing, "%s has a block that does not end", name)
	return p
}

func readManual(t *testing.T) []page {
	t.Helper()
	entries, err := os.ReadDir(filepath.Join(root, "docs"))
	require.NoError(t, err)
	pages := []page{readPage(t, "README.md")}
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".md" {
			pages = append(pages, readPage(t, "docs/"+entry.Name()))
		}
	}
	return pages
}

func TestLength(t *testing.T) {
	words := 0
	for _, p := range readManual(t) {
		words += p.words
	}
	assert.LessOrEqual(t, words, wordLimit, "words in README.md and docs/")
}
