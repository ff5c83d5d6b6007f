package promptfoo

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/load/promptfoo/nunjucks"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/sys/proc"
	"github.com/evals/evals/internal/text/lazyregexp"
	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/text/secret"
)

// An environment is what env.NAME reads: the config's env, over what a command would get.
type environment struct {
	own     map[string]setting
	passEnv []string
	// dotenv is set if promptfoo would read a .env file, which we never do.
	dotenv bool
}

type setting struct {
	value string
	err   error
}

// define adds the config's env, whose values may read the process's.
func (e *environment) define(values node.Value) {
	own := map[string]setting{}
	for key, value := range values.Pairs() {
		if !value.IsNull() {
			filled, err := e.fill(value.Text())
			own[key.Value] = setting{filled, err}
		}
	}
	e.own = own
}

func (e *environment) lookup(name string) (value string, ok bool, err error) {
	own, ok := e.own[name]
	if value, err = own.value, own.err; !ok {
		value, ok = os.LookupEnv(name)
	}
	secret.AddEnv()
	switch _, isOwn := e.own[name]; {
	case err != nil:
		return "", false, err
	case secret.Named(name), secret.Mask(value) != value:
		return "", false, fmt.Errorf("the environment variable %s looks like a key, which no template may read", plain.Word(name))
	case isOwn, !ok && !e.dotenv, e.passes(name):
		return value, ok, nil
	case !ok:
		return "", false, fmt.Errorf("the environment variable %s is not set, and no .env file is read; put it under the config's env, or set it and list it under passEnv", plain.Word(name))
	}
	return "", false, fmt.Errorf("the environment variable %s is kept from templates; put it under the config's env, or list it under passEnv in the settings", plain.Word(name))
}

func (e *environment) passes(name string) bool {
	return slices.ContainsFunc(proc.Env(context.Background(), e.passEnv...), func(pair string) bool { return strings.HasPrefix(pair, name+"=") })
}

// withHost notes on a model at OpenAI that the config's env means it to be elsewhere.
func (e *environment) withHost(p *spec.Provider) *spec.Provider {
	for _, name := range []string{"OPENAI_BASE_URL", "OPENAI_API_BASE_URL", "OPENAI_API_HOST"} {
		if own, ok := e.own[name]; ok && p != nil && p.Host == "" && p.Own == nil && !strings.Contains(own.value, "api.openai.com") {
			elsewhere := *p
			elsewhere.Host = "env." + name
			return &elsewhere
		}
	}
	return p
}

var (
	expression = lazyregexp.New(`\{\{(?:[^}]|\}[^}])*\}\}`)
	envName    = lazyregexp.New(`\benv(?:\.(\w+)|\[['"]([^'"]+)['"]\])`)
)

// fill renders the expressions of s that read env, and leaves the others for later.
func (e *environment) fill(s string) (filled string, refused error) {
	if !strings.Contains(s, "{{") {
		return s, nil
	}
	filled = expression.ReplaceAllStringFunc(s, func(template string) string {
		name := envName.FindStringSubmatch(template)
		if name == nil {
			return template
		}
		_, ok, err := e.lookup(name[1] + name[2])
		if refused = cmp.Or(refused, err); err != nil || !ok && !strings.Contains(template, "|") {
			return template
		}
		if rendered, err := nunjucks.Render(template, nunjucks.Scope{Env: e.lookup}); err == nil {
			return rendered
		}
		return template
	})
	return filled, refused
}

// Under these keys a variable that is refused stays as it is written: a
// provider's apiKey is never used, and provider reports those that are.
var neverSent = []string{"env", "providers", "targets", "provider", "tracing", "sharing", "outputPath"}

// fillEnv fills env into every string of a config.
func (c *config) fillEnv(v node.Value, sent bool) node.Value {
	if !v.IsString() {
		return mapValues(v, func(key string, value node.Value) node.Value {
			return c.fillEnv(value, sent && !slices.Contains(neverSent, key))
		})
	}
	filled, err := c.env.fill(v.Value)
	if err != nil && sent {
		c.problems = append(c.problems, c.file.Errorf(v.Line, "%v", err))
	}
	if filled == v.Value || !c.spend(len(filled)) {
		return v
	}
	return text(filled, v.Line)
}
