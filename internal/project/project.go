// Package project opens a folder of evals together with its settings, in the
// one way that the library and every command share.
package project

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/discover"
	"github.com/evals/evals/internal/agents/defined"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/project/config"
	"github.com/evals/evals/internal/sys/repo"
	"github.com/evals/evals/internal/text/plain"
)

// A Project is a catalog and the settings that it was loaded under.
type Project struct {
	Catalog *discover.Catalog
	Config  config.Config
	// ConfigErr holds the mistakes in the settings. Nothing may run while
	// there are any, but the catalog can still be listed and checked.
	ConfigErr error

	// Live is set by a host that will let the run call models. Any other run has
	// the variants that its cases were recorded under.
	Live bool

	// LoadOptions are those that gave the catalog. Loading another folder with
	// them recognises the same eval files.
	LoadOptions discover.Options

	// Distant are those of the catalog's neighbours that only the settings bring in.
	Distant []*discover.Target

	cwd string // the working directory, if paths from it to the catalog are short
}

// Options hold what a host adds in code.
type Options struct {
	// Configure changes the settings after the file and the environment.
	Configure func(*config.Config)
	Matchers  map[string]func(value string) (assert.Matcher, error)
	Readers   []discover.Reader
}

// ErrInGo matches the use of a matcher that the settings declare and only the
// host's Go code has.
var ErrInGo = fmt.Errorf("registered in Go, so only go test can run it%.0w", errors.ErrUnsupported)

// Open loads path, a folder or one file.
func Open(path string, options Options) (*Project, error) { return open(path, options, discover.Load) }

// Of is [Open] for a suite that is in no file, and belongs to the folder at path.
func Of(suite *discover.Suite) func(path string, options Options) (*Project, error) {
	return func(path string, options Options) (*Project, error) {
		return open(path, options, func(dir string, _ discover.Options) (*discover.Catalog, error) {
			return &discover.Catalog{Dir: dir, Root: repo.Root(dir), Suites: []*discover.Suite{suite}}, nil
		})
	}
}

func open(path string, options Options, load func(string, discover.Options) (*discover.Catalog, error)) (*Project, error) {
	dir, err := folderOf(path)
	if err != nil {
		return nil, err
	}
	p := &Project{}
	p.Config, p.ConfigErr = config.Load(dir)
	p.ConfigErr = errors.Join(p.ConfigErr, defined.Check(&p.Config))
	if options.Configure != nil {
		options.Configure(&p.Config)
	}
	matchers := map[string]func(string) (assert.Matcher, error){}
	for _, name := range p.Config.Registered.Matchers {
		matchers[name] = declared(name)
	}
	maps.Copy(matchers, options.Matchers)
	p.LoadOptions = discover.Options{Ignore: p.Config.Ignore, IgnoreBase: p.Config.Base, Matchers: matchers, Readers: options.Readers, NoteKeys: p.Config.NoteKeys, PassEnv: p.Config.PassEnv}
	p.Catalog, err = load(path, p.LoadOptions)
	if err != nil {
		return nil, err
	}
	p.addDistant()
	if cwd, err := os.Getwd(); err == nil && (repo.Contains(cwd, dir) || repo.Contains(p.Catalog.Root, cwd)) {
		p.cwd = cwd
	}
	return p, nil
}

// OpenWhole loads all that the settings for path govern, since a target's evals
// may lie outside path.
func OpenWhole(path string, options Options) (*Project, error) {
	dir, err := folderOf(path)
	if err != nil {
		return nil, err
	}
	settings, _ := config.Load(dir) // Open reports its mistakes
	return Open(settings.Base, options)
}

// Unfiltered returns p as it would be if its settings ignored nothing.
func (p *Project) Unfiltered() (*Project, error) {
	if len(p.Config.Ignore) == 0 {
		return p, nil
	}
	return Open(p.Catalog.Dir, Options{Configure: func(c *config.Config) { c.Ignore = nil }, Readers: p.LoadOptions.Readers})
}

func folderOf(path string) (string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	if !info.IsDir() {
		path = filepath.Dir(path)
	}
	return filepath.Abs(path)
}

func declared(name string) func(string) (assert.Matcher, error) {
	return func(value string) (assert.Matcher, error) {
		return assert.Func(fmt.Sprintf("%s %q", name, value), func(context.Context, assert.Output) (assert.Result, error) {
			return assert.Result{}, fmt.Errorf("the matcher %q is %w", name, ErrInGo)
		}), nil
	}
}

// Name returns the project's folder from the repository's root. Results and
// baselines know it by this.
func (p *Project) Name() string { return repo.Rel(p.Catalog.Root, p.Catalog.Dir) }

// FromBase returns one of the catalog's paths as seen from the folder that holds .evals.
func (p *Project) FromBase(path string) string { return repo.Rel(p.Config.Base, p.Catalog.Abs(path)) }

// ConfigProblems returns ConfigErr as problems, with paths like the catalog's.
// A mistake in a variable has the path "environment".
func (p *Project) ConfigProblems() []discover.Problem {
	var problems []discover.Problem
	for _, e := range config.Errors(p.ConfigErr) {
		problem := spec.Errorf(environment, 1, "%s", e.Message)
		if e.Path != "" {
			problem.Path, problem.Line = repo.Rel(p.Catalog.Dir, e.Path), e.Line
		}
		problems = append(problems, problem)
	}
	return problems
}

// environment is the path of a problem in an environment variable.
const environment = "environment"

// Place returns one of the catalog's paths as seen from the working directory,
// where a terminal or an IDE can follow it.
func (p *Project) Place(path string) string {
	if path == environment {
		return path
	}
	if p.cwd != "" {
		return repo.Rel(p.cwd, p.Catalog.Abs(path))
	}
	return p.Catalog.Abs(path)
}

// FileWarnings returns, as lines to print, the warnings that bear on no case,
// such as that of a file which gave none. A case's own are in its result.
func (p *Project) FileWarnings() (lines []string) {
	caseless := discover.Catalog{Targets: p.Catalog.Targets, Problems: p.Catalog.Problems}
	for _, suite := range p.Catalog.Suites {
		if len(suite.Cases) == 0 {
			caseless.Suites = append(caseless.Suites, suite)
		}
	}
	for _, problem := range caseless.AllProblems() {
		if problem.Severity == discover.Warning {
			lines = append(lines, p.Describe([]discover.Problem{problem}))
		}
	}
	return lines
}

// Describe returns problems as lines to print, with their paths placed.
func (p *Project) Describe(problems []discover.Problem) string {
	lines := make([]string, len(problems))
	for i, problem := range problems {
		if problem.Path = p.Place(problem.Path); problem.Path == environment {
			lines[i] = plain.Line("error: " + problem.Message)
		} else {
			lines[i] = plain.Line(problem.String())
		}
	}
	return strings.Join(lines, "\n")
}
