package promptfoo

import (
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/evals/evals/internal/load/dataset"
	"github.com/evals/evals/internal/load/layout"
	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/load/promptfoo/assertion"
	"github.com/evals/evals/internal/load/promptfoo/nunjucks"
	"github.com/evals/evals/internal/load/promptfoo/provider"
	"github.com/evals/evals/internal/load/source"
	"github.com/evals/evals/internal/load/spec"
)

const (
	// maxExpansion is how many bytes a config's cases may take.
	maxExpansion = 256 << 20
	// Beside its text, each of these counts for about the memory that it takes.
	caseBytes, itemBytes = maxExpansion / dataset.MaxRows, 48
	// A step of a template counts too, which bounds the time to load.
	stepBytes = 16
)

// A config is one file on its way to a suite. Once it is read, a case's
// Prepare may use it concurrently, and changes nothing in it.
type config struct {
	file       *source.File
	files      *files
	env        *environment
	assertions *assertion.Reader

	prompts   []*prompt
	providers []column
	defaults  test
	trials    int
	timeout   time.Duration

	include  includer
	code     []string // the paths of the code that it names
	spent    int
	onSteps  func(int) bool // nil once it is read
	texts    sync.Map       // of variables' files, by place
	problems []spec.Problem // those that touch every case
	lost     []spec.Problem // those that kept tests from being read
}

// A column is a provider of the config's, by its name among the variants.
type column struct {
	*provider.Provider // nil where the config leaves the choice to the run
	name               string
}

func newConfig(s *source.File, passEnv []string, problems []spec.Problem) *config {
	files := newFiles(s)
	return &config{
		file: s, files: files, env: &environment{passEnv: passEnv}, assertions: assertion.NewReader(files.Opener),
		include: includer{files: files, documents: map[place]written{}}, problems: problems,
	}
}

func (c *config) read(suite *spec.Suite, parsed node.Value) {
	c.onSteps = func(steps int) bool { return c.spend(steps * stepBytes) }
	defer func() { c.onSteps = nil }()
	root := written{Path: c.file.Path, Value: parsed}
	root.Value = c.include.refs(root, parsed, 0)
	c.problems = append(c.problems, c.include.take()...)

	c.env.dotenv = has(get(root.Value, "commandLineOptions"), "envPath") ||
		slices.ContainsFunc(c.file.Folders(), func(dir string) bool { return layout.Exists(dir, ".env") })
	c.env.define(get(root.Value, "env"))
	root.Value = c.fillEnv(root.Value, true)
	c.problems = append(c.problems, checkConfig(root)...)

	c.readPrompts(field(root, "prompts"))
	c.readProviders(first(get(root.Value, "providers"), get(root.Value, "targets")))
	c.readDefaults(root)
	suite.Cases = c.cases(c.allTests(root))
	if c.spent > maxExpansion {
		suite.Cases = nil
		c.lost = append(c.lost, c.file.Errorf(1, "the config's cases expand past the limit of %d MiB; split it, or shorten its lists and loops", maxExpansion>>20))
	}
	if len(suite.Cases)+len(c.lost) == 0 {
		c.lost = append(c.lost, c.file.Errorf(1, "the config has no tests"))
	}
	suite.Problems = c.lost
	source.AddToCases(suite, c.problems)
	suite.Datasets, suite.Uses = c.files.used(slices.Concat(c.code, c.assertions.Files()))
}

// spend reports whether the cases are still within the limit.
func (c *config) spend(bytes int) bool {
	c.spent += min(bytes, maxExpansion+1)
	return c.spent <= maxExpansion
}

func (c *config) scope(vars node.Value) nunjucks.Scope {
	return nunjucks.Scope{Vars: vars, Env: c.env.lookup, Spend: c.onSteps}
}

func (c *config) readProviders(list node.Value) {
	var providers []*provider.Provider
	if !list.IsNull() {
		providers = provider.Read(c.files.Opener, list, c.scope(node.Value{}))
	}
	names := uniqueNames(len(providers), func(i int) []string {
		id := strings.TrimPrefix(strings.TrimPrefix(providers[i].ID, fileURL), "./")
		if providers[i].Label != "" {
			return []string{providers[i].Label, id}
		}
		return []string{id}
	})
	for i, p := range providers {
		c.code, c.providers = append(c.code, p.Files...), append(c.providers, column{p, names[i]})
		for _, ref := range p.Prompts {
			c.problems = append(c.problems, c.unmatchedPrompt(written{Path: c.file.Path, Value: text(ref, list.Line)})...)
		}
	}
	if len(providers) <= 1 {
		c.providers = []column{{Provider: append(providers, nil)[0]}}
	}
}

// readDefaults reads defaultTest, and the options of a run that bear on its cases.
func (c *config) readDefaults(root written) {
	w := field(root, "defaultTest")
	if isFileURL(w.Value) {
		var problems []spec.Problem
		w, problems = c.files.data(c.files.beside(w.Text()), answers, w)
		c.problems = append(c.problems, problems...)
	}
	if !w.IsNull() {
		c.defaults = c.readTest(w, c.files.beside("").dir)
		c.problems, c.defaults.problems = append(c.problems, c.defaults.problems...), nil
	}
	flags, options := field(root, "commandLineOptions"), field(root, "evaluateOptions")
	if grader := get(flags.Value, "grader"); !grader.IsNull() {
		judge := newMap(grader.Line)
		add(judge, "provider", grader)
		c.defaults.options = mergeOptions(within(root, judge), c.defaults.options)
	}
	c.trials = wholeNumber(first(field(flags, "repeat"), field(options, "repeat")), "repeat", 1, &c.problems)
	c.timeout = time.Duration(wholeNumber(field(options, "timeoutMs"), "timeoutMs", 0, &c.problems)) * time.Millisecond
}

// wholeNumber returns 0 for a value that is absent, or that it adds a problem for.
func wholeNumber(w written, name string, least float64, problems *[]spec.Problem) int {
	const most = 1 << 30
	n, ok := w.Number()
	if ok && n >= least && n <= most && n == float64(int(n)) {
		return int(n)
	}
	if !w.IsNull() {
		*problems = append(*problems, errorAt(w, "%s takes a whole number, from %v", name, least))
	}
	return 0
}
