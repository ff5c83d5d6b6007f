package cli

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/evals/evals/internal/sys/repo"
	"github.com/evals/evals/internal/text/order"
	"github.com/evals/evals/internal/text/secret"
)

// An alias is a lasting name for a folder whose real path differs on every run.
type alias struct {
	path string
	name string
	// pattern matches path, and then a separator and the start of a name, or
	// else whatever shows that the path ends there.
	pattern *regexp.Regexp
}

// findAliases names the session's folders as seen from where the CLI starts.
// The workspace gave root and dir, which may lead through links.
func (s *session) findAliases(root, dir string) []alias {
	top := repo.Rel(s.dir, s.root)
	names := map[string]string{s.home: "~", s.tmp: "$TMPDIR", s.root: top, root: top, s.dir: ".", dir: "."}
	names[s.skillsHome()] = repo.Rel(s.dir, filepath.Join(s.root, sharedSkills))
	names[s.pluginsHome()] = repo.Rel(s.dir, filepath.Join(s.root, sharedPlugins))

	var aliases []alias
	for _, path := range slices.Sorted(maps.Keys(names)) {
		if !filepath.IsAbs(path) {
			continue
		}
		// Windows paths come with either slash, and doubled inside JSON.
		parts := strings.Split(filepath.ToSlash(path), "/")
		for i, part := range parts {
			parts[i] = regexp.QuoteMeta(part)
		}
		separator := "/"
		if filepath.Separator != '/' {
			separator = `(?:/|\\\\?)`
		}
		const inName = `\pL\pN_\-`
		pattern := strings.Join(parts, separator) + `(?:` + separator + `([.` + inName + `])|([^` + inName + `]|$))`
		aliases = append(aliases, alias{path, names[path], regexp.MustCompile(pattern)})
	}
	order.By(aliases, func(a alias) int { return -len(a.path) })
	return aliases
}

// sanitize makes text fit to check and to store: no key, and no path of this run.
func (s *session) sanitize(text string) string {
	for _, a := range s.aliases {
		text = a.pattern.ReplaceAllStringFunc(text, a.rename)
	}
	return secret.Mask(text)
}

func (a alias) rename(match string) string {
	groups := a.pattern.FindStringSubmatch(match)
	switch inside, after := groups[1], groups[2]; {
	case inside == "":
		return a.name + after
	case a.name == ".":
		return inside
	default:
		return a.name + "/" + inside
	}
}

// sanitizeJSON drops arguments that masking has broken, rather than show a key.
func (s *session) sanitizeJSON(args json.RawMessage) json.RawMessage {
	if args = json.RawMessage(s.sanitize(string(args))); json.Valid(args) {
		return args
	}
	return nil
}
