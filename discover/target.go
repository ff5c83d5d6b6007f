package discover

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/evals/evals/internal/sys/repo"
	"github.com/evals/evals/internal/text/textfile"
)

// readTarget reads a skill, command, agent or hook. It leaves the ID to assignIDs.
func readTarget(c *Catalog, file targetFile) *Target {
	t := &Target{Kind: file.kind, Path: file.path, Name: targetName(c, file)}
	s := &source{catalog: c, path: file.path}
	text, err := textfile.Read(c.Abs(file.path))
	if err != nil {
		t.Problems = []Problem{s.errorf(1, "cannot read the file: %s", causeOf(err))}
		return t
	}
	t.Text, t.Body, t.ContentHash = text, text, contentHash(text)
	if file.kind == Hook {
		root, problems := parseJSON(s, text, 1)
		t.Description, t.Problems = datum{root}.get("description").word(), problems
		return t
	}
	front, body, _, err := textfile.Frontmatter(text)
	if err != nil {
		t.Problems = []Problem{s.errorf(1, "%v", err)}
		return t
	}
	fields, problems := parseLoosely(s, front)
	t.Body, t.Problems = body, problems
	t.Declared, t.Description = fields.get("name").word(), fields.get("description").word()
	t.Tier = cmp.Or(fields.get("tier").word(), fields.get("metadata").get("tier").word())
	return t
}

func targetName(c *Catalog, file targetFile) string {
	dir := filepath.Dir(c.Abs(file.path))
	switch file.kind {
	case Skill:
		return filepath.Base(dir)
	case Hook:
		if filepath.Base(dir) == "hooks" {
			dir = filepath.Dir(dir)
		}
		if name, hidden := strings.CutPrefix(filepath.Base(dir), "."); hidden {
			return name + "-workspace"
		}
		return filepath.Base(dir)
	}
	return fileStem(file.path)
}

// contentHash is SHA-256 over the lines that are not blank, without the space
// at their ends or before the first. Manifests written by JavaScript tools hold
// this hash, so space means what it means there.
func contentHash(text string) string {
	isSpace := func(r rune) bool { return r == '\uFEFF' || r != '\u0085' && unicode.IsSpace(r) }
	kept := make([]byte, 0, len(text))
	for line := range strings.Lines(strings.TrimLeftFunc(text, isSpace)) {
		if line = strings.TrimRightFunc(line, isSpace); line != "" {
			kept = append(append(kept, line...), '\n')
		}
	}
	sum := sha256.Sum256(kept[:max(len(kept)-1, 0)])
	return hex.EncodeToString(sum[:])
}

const lastPrecedence = 3

// precedence orders targets of one name: the first keeps the plain ID, and wins
// a suite that could belong to either.
func precedence(t *Target) int {
	switch file := "/" + strings.ReplaceAll(t.Path, "../", ""); {
	case strings.Contains(file, "/.agents/skills/"):
		return 0
	case strings.Contains(file, "/."):
		return lastPrecedence
	case strings.Contains(file, "/upstream-vendor/"):
		return 2
	}
	return 1
}

// assignIDs gives each target an ID that is not yet taken.
func assignIDs(c *Catalog, targets []*Target, taken map[string]*Target) {
	ranked := slices.Clone(targets)
	slices.SortStableFunc(ranked, func(a, b *Target) int { return cmp.Compare(precedence(a), precedence(b)) })
	for _, t := range ranked {
		kind := string(t.Kind) + ":"
		t.ID = kind + t.Name
		if taken[t.ID] != nil {
			t.ID = kind + path.Join(qualifier(c, t), t.Name)
		}
		if taken[t.ID] != nil {
			t.ID = kind + t.Path
		}
		taken[t.ID] = t
	}
}

// qualifier tells a target from others of its name: "cursor" for one under
// .cursor/commands, "plugins/docs" for one under plugins/docs/skills.
func qualifier(c *Catalog, t *Target) string {
	dir := repo.Rel(c.Root, c.folderOf(t.Path))
	if t.Kind == Skill {
		dir = path.Dir(dir)
	}
	return strings.TrimLeft(strings.TrimSuffix(dir, "/"+string(t.Kind)+"s"), "./")
}
