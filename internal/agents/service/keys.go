package service

import (
	"fmt"
	"maps"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/evals/evals/internal/project/config"
	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/text/lazyregexp"
	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/text/secret"
)

func holdsKey(name string) bool {
	return secret.Named(name) && !secret.MayChoose(name) || strings.EqualFold(name, "Cookie")
}

// choosing matches the names of variables that choose the answer, and are no address or key.
var choosing = lazyregexp.New(`(?i)(^|_)(model|prompt|deployment|effort|temperature|variant)(_?(name|id|version))?$`)

// checkVariables refuses one whose change would leave a recording looking current.
func checkVariables(template string) error {
	for _, name := range namesIn(template, variable) {
		if choosing.MatchString(name) {
			return fmt.Errorf("a replay could not tell that ${%s} had changed; write its value out, or use {{model}}", name)
		}
	}
	return nil
}

// Keys names the variables whose values d keeps secret: all but those of its host.
func Keys(d config.Service) []string {
	parts := urlParts.FindStringSubmatch(d.URL)
	templates := slices.AppendSeq([]string{parts[2], parts[3], d.Body}, maps.Values(d.Headers))
	return namesIn(strings.Join(templates, "\n"), variable)
}

// hideKeys has d's keys masked from now on, whether they are in variables or written out.
func hideKeys(d config.Service) {
	for _, name := range Keys(d) {
		hide(os.Getenv(name))
	}
	for name, text := range d.Headers {
		if holdsKey(name) && !hole.MatchString(text) {
			hide(text)
		}
	}
	address := variable.ReplaceAllStringFunc(d.URL, os.ExpandEnv)
	if u, err := url.Parse(placeholder.ReplaceAllString(address, "")); err == nil {
		password, _ := u.User.Password()
		secret.Add(password)
		for name, values := range u.Query() {
			if holdsKey(name) {
				secret.Add(values[0])
			}
		}
	}
}

// hide also masks a key that comes back without its scheme, such as Bearer.
func hide(key string) {
	secret.Add(key)
	if words := strings.Fields(key); len(words) == 2 {
		secret.Add(words[1])
	}
}

// readEnv returns the values of d's variables, all of which must be set.
func readEnv(d config.Service) (map[string]string, error) {
	hideKeys(d)
	env := map[string]string{}
	var unset []string
	for _, name := range slices.Compact(slices.Sorted(slices.Values(append(Keys(d), namesIn(d.URL, variable)...)))) {
		if env[name] = strings.TrimSpace(os.Getenv(name)); env[name] == "" {
			unset = append(unset, name)
		}
	}
	if len(unset) > 0 {
		return nil, tape.SetupError(fmt.Errorf("the service cannot be called: set %s", plain.List(unset)))
	}
	return env, nil
}

// shortKeys find, by their variables, the keys that are too short for package
// secret to tell from ordinary words.
type shortKeys map[string]*regexp.Regexp

func newShortKeys(d config.Service, env map[string]string) shortKeys {
	names := slices.DeleteFunc(Keys(d), func(name string) bool { return !holdsKey(name) })
	for header, template := range d.Headers {
		if holdsKey(header) {
			names = append(names, namesIn(template, variable)...)
		}
	}
	keys := shortKeys{}
	for _, name := range names {
		if key := env[name]; secret.Mask(key) == key {
			keys[name] = regexp.MustCompile(`(^|\W|\\[nrt])` + regexp.QuoteMeta(strings.ToValidUTF8(key, "")) + `(\W|$)`)
		}
	}
	return keys
}

// mask hides every key in text from the service, before a cut can halve one.
func (keys shortKeys) mask(text string) string {
	for _, key := range keys {
		for range 2 { // neighbours share the character between them
			text = key.ReplaceAllString(text, "${1}"+secret.Masked+"${2}")
		}
	}
	return secret.Mask(text)
}

// check refuses an answer that would carry a key into a recording. To mask the
// word would change what the checks see.
func (keys shortKeys) check(answer string) error {
	for name, key := range keys {
		if key.MatchString(answer) {
			return fmt.Errorf("the answer holds the value of %s, which is too short to be masked; use a longer key", name)
		}
	}
	return nil
}
