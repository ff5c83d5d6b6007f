package promptfoo

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/evals/evals/internal/load/layout"
	"github.com/evals/evals/internal/load/promptfoo/code"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/text/lazyregexp"
	"github.com/evals/evals/internal/text/plain"
)

// A prompt is a template, or the code that makes one.
type prompt struct {
	// id and label are promptfoo's, by which tests and providers choose prompts.
	id, label string
	// name is its variant's. Until that is settled, it is the first choice.
	name string
	// file is the one that it was read from, as the config names it.
	file string

	raw      string
	function *code.Ref
	config   written
	at       written // where it is written
	problems []spec.Problem
}

func (c *config) readPrompts(w written) {
	switch {
	case w.IsNull():
		c.prompts = []*prompt{{raw: "{{prompt}}", label: "{{prompt}}", at: w}}
	case w.IsMap():
		for key, label := range w.Pairs() {
			c.addPrompts(prompt{raw: key.Value, label: label.Text(), at: within(w, key)})
		}
	default:
		seen := map[string]bool{}
		for item := range w.Items() {
			if at := within(w, item); item.IsMap() {
				id := get(item, "id").Text()
				c.addPrompts(prompt{
					id: id, raw: cmp.Or(get(item, "raw").Text(), id), label: get(item, "label").Text(),
					config: field(at, "config"), at: at, problems: checkKeys(at, "a prompt", promptKeys),
				})
			} else if !seen[item.Text()] {
				seen[item.Text()] = true
				c.addPrompts(prompt{raw: item.Text(), at: at})
			}
		}
	}
	if len(c.prompts) == 0 {
		c.addPrompts(prompt{at: w})
	}
	names := uniqueNames(len(c.prompts), func(i int) []string {
		p := c.prompts[i]
		return []string{cmp.Or(p.name, "prompt"), shortDigest(p.file), shortDigest(p.raw)}
	})
	for i, p := range c.prompts {
		if p.name = names[i]; len(names) == 1 {
			p.name = ""
		}
	}
}

// addPrompts adds what an entry stands for. One that cannot be read is still
// a prompt, whose cases have the error.
func (c *config) addPrompts(entry prompt) {
	entry.name = entry.label
	found, err := c.promptsOf(entry)
	if err == nil && len(found) == 0 {
		err = errors.New("there is no prompt here; write its text, or name a file that has one")
	}
	if err != nil {
		entry.name, entry.label = cmp.Or(entry.name, layout.Stem(entry.raw)), cmp.Or(entry.label, strings.TrimPrefix(entry.raw, fileURL))
		entry.problems = append(entry.problems, errorAt(entry.at, "%v", err))
		found = []prompt{entry}
	}
	for i := 0; i < len(found) && c.spend(len(found[i].raw)+caseBytes); i++ {
		c.prompts = append(c.prompts, &found[i])
	}
}

var (
	remotePrompt = lazyregexp.New(`^(portkey|langfuse|helicone)://`)
	likePath     = lazyregexp.New(`[*/\\]|\..{2,3}$|\.([cm]?[jt]s|j2|jsonl?|md|py|txt|ya?ml)(:[^:]*)?$`)
)

func (c *config) promptsOf(entry prompt) ([]prompt, error) {
	inline := entry
	inline.name, inline.label = cmp.Or(entry.name, entry.id, opening(entry.raw)), cmp.Or(entry.label, entry.raw)
	switch kind := remotePrompt.FindString(entry.raw); {
	case entry.raw == "":
		return nil, nil
	case strings.HasPrefix(entry.raw, "exec:"):
		ref, err := code.Open(c.file, entry.raw)
		if inline.raw, inline.function = "", &ref; ref.Path != "" {
			c.code = append(c.code, ref.Path)
		}
		return []prompt{inline}, err
	case kind != "":
		return nil, errors.New("a prompt from " + kind + " is not supported; save it in a file, or make it in JavaScript or Python")
	case strings.Contains(entry.raw, "\n") || !likePath.MatchString(entry.raw):
		return []prompt{inline}, nil
	}
	// promptfoo takes a sentence for a path if it has a slash, and sends it only if it is a glob too.
	isSentence := !strings.HasPrefix(entry.raw, fileURL) && strings.ContainsAny(entry.raw, " {")
	at, function := c.files.beside(entry.raw), ""
	if i := strings.LastIndexByte(at.name, ':'); i > 0 && code.Names(at.name) {
		at.name, function = at.name[:i], at.name[i:]
	}
	places, err := c.files.glob(at)
	switch {
	case isSentence && (err != nil || !layout.Exists(c.file.Catalog.Abs(at.dir), places[0].name)) && !endsAsFile.MatchString(entry.raw):
		return []prompt{inline}, nil
	case err != nil:
		return nil, err
	case places[0] != at:
		entry.id, entry.label, entry.name = "", "", ""
	}
	var all []prompt
	for _, at := range places {
		entry.file = path.Clean(at.name)
		found, err := c.promptsIn(entry, at, function)
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	return all, nil
}

var endsAsFile = lazyregexp.New(`^[^{*?]*/\S*\.(j2|jsonl?|md|txt|ya?ml|csv)$`)

// opening returns the first words of a prompt, as its name.
func opening(raw string) string {
	words := strings.Split(plain.Slug(raw), "-")
	return strings.Join(words[:min(len(words), 5)], "-")
}

// matches reports whether a test's or a provider's ref chooses something with these names.
func matches(ref string, names ...string) bool {
	prefix, isGlob := strings.CutSuffix(ref, "*")
	return slices.ContainsFunc(names, func(name string) bool {
		return name != "" && (name == ref || strings.HasPrefix(name, ref+":") || isGlob && strings.HasPrefix(name, prefix))
	})
}

func (c *config) unmatchedPrompt(ref written) []spec.Problem {
	if slices.ContainsFunc(c.prompts, func(p *prompt) bool { return matches(ref.Text(), p.label, p.id) }) {
		return nil
	}
	return []spec.Problem{errorAt(ref, "no prompt has the label or id %s", plain.Quote(ref.Text(), 80))}
}
