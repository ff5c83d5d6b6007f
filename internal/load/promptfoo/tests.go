package promptfoo

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/evals/evals/internal/load/layout"
	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/load/promptfoo/code"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/text/plain"
)

// A test is one entry of tests, defaultTest or a scenario's config.
type test struct {
	at   written
	line int // of the config, which brings it in

	description    string
	vars, metadata node.Value
	asserts        []written

	threshold, options, provider, output, prompts, providers written

	// These name its cases, and leave out what it has from defaultTest.
	scenario   string
	ownVars    node.Value
	ownAsserts []written

	problems []spec.Problem
}

// over returns t with what it lacks taken from base, whose assertions come first.
func (t test) over(base test) test {
	t.description = cmp.Or(t.description, base.description)
	t.vars, t.metadata, t.options = merge(base.vars, t.vars), merge(base.metadata, t.metadata), mergeOptions(base.options, t.options)
	t.asserts, t.problems = slices.Concat(base.asserts, t.asserts), slices.Concat(base.problems, t.problems)
	t.threshold, t.provider, t.output = first(t.threshold, base.threshold), first(t.provider, base.provider), first(t.output, base.output)
	t.prompts, t.providers = first(t.prompts, base.prompts), first(t.providers, base.providers)
	return t
}

func mergeOptions(base, own written) written {
	switch {
	case isEmpty(base.Value):
		return own
	case isEmpty(own.Value):
		return base
	case base.Path != own.Path:
		base.Value = moved(base.Value, own.Line)
	}
	return within(own, merge(base.Value, own.Value))
}

// withDefaults applies defaultTest. A scenario's test takes more from it than another does.
func (c *config) withDefaults(t test, inScenario bool) test {
	base := c.defaults
	options := t.options
	if base.description = ""; inScenario {
		options = mergeOptions(base.options, options)
	} else {
		base.output = written{}
	}
	if get(options.Value, "disableDefaultAsserts").IsTrue() {
		base.asserts = nil
	}
	t.ownVars, t.ownAsserts = t.vars, t.asserts
	t = t.over(base)
	c.spend(itemBytes * (len(t.vars.Content)/2 + len(t.metadata.Content)/2 + len(t.asserts)))
	return t
}

// allTests returns the config's tests, then its scenarios', with defaultTest applied.
func (c *config) allTests(root written) []test {
	listed, scenarios := field(root, "tests"), field(root, "scenarios")
	tests := c.readTests(listed, 0)
	if isEmpty(listed.Value) && scenarios.IsNull() {
		tests = []test{{at: root, line: root.Line}}
	}
	for i := 0; i < len(tests) && c.spend(0); i++ {
		tests[i] = c.withDefaults(tests[i], false)
	}
	for item := range scenarios.Items() {
		found := []written{within(root, item)}
		if isFileURL(item) {
			found = c.itemsOf(found[0])
		}
		for _, scenario := range found {
			tests = append(tests, c.readScenario(scenario, item.Line)...)
		}
	}
	return tests
}

// itemsOf returns the items in the files that w names.
func (c *config) itemsOf(w written) (items []written) {
	for _, at := range c.filesOf(w) {
		doc, problems := c.files.data(at, answers, w)
		c.lost = append(c.lost, problems...)
		for item := range doc.Items() {
			items = append(items, within(doc, item))
		}
	}
	return items
}

func (c *config) filesOf(w written) []place {
	found, err := c.files.glob(c.files.beside(w.Text()))
	if err != nil {
		c.lost = append(c.lost, errorAt(w, "%v", err))
	}
	return found
}

func (c *config) readScenario(w written, line int) (tests []test) {
	if w.Path == c.file.Path {
		line = 0
	}
	problems, own := checkKeys(w, "a scenario", scenarioKeys), c.readTests(field(w, "tests"), line)
	if !has(w.Value, "tests") {
		own = []test{{at: w, line: cmp.Or(line, w.Line)}}
	}
	if entries := field(w, "config"); !entries.IsList() || len(entries.Content) == 0 {
		c.lost = append(c.lost, errorAt(w, "a scenario needs a list under config, or none of its tests run"))
		return nil
	}
	for item := range get(w.Value, "config").Items() {
		entry := c.readTest(within(w, item), c.files.beside("").dir)
		entry.problems = append(entry.problems, problems...)
		for i := 0; i < len(own) && c.spend(itemBytes); i++ {
			t := own[i].over(entry)
			if t.scenario = cmp.Or(entry.description, slugOf(entry.vars)); own[i].description == "" && entry.description != "" {
				t.scenario = slugOf(own[i].vars)
			}
			tests = append(tests, c.withDefaults(t, true))
		}
	}
	return tests
}

// readTests reads tests, and the files of them, from a list or from one name.
// line is the config's line for them, where they are in another file.
func (c *config) readTests(w written, line int) (tests []test) {
	for item := range w.Items() {
		at, from := within(w, item), len(tests)
		if has(item, "path") && !has(item, "vars", "assert") {
			at = field(at, "path")
		}
		if at.IsString() {
			tests = append(tests, c.readTestFiles(at, w.IsList())...)
		} else {
			tests = append(tests, c.readTest(at, c.files.beside("").dir))
		}
		for i := from; i < len(tests); i++ {
			tests[i].line = cmp.Or(line, item.Line)
		}
	}
	return tests
}

func (c *config) readTestFiles(w written, listed bool) (tests []test) {
	if name := strings.TrimPrefix(w.Text(), fileURL); code.Names(name) || strings.Contains(name, "://") {
		c.lost = append(c.lost, errorAt(w, "tests from code or from a URL are not supported; save those of %s as YAML, JSON, JSONL or CSV", plain.Quote(name, 200)))
		return nil
	}
	for _, at := range c.filesOf(w) {
		before := len(tests) + len(c.lost)
		switch format := layout.FormatOf(at.name); {
		case !c.spend(0):
			return nil
		case isCSV(at.name):
			tests = append(tests, c.readSheet(at, w)...)
		case format == layout.JSON, format == layout.JSONLines:
			tests = append(tests, c.readTestFile(at, w, listed)...)
		case isData(at.name):
			tests = append(tests, c.readTestFile(at, w, true)...)
		default:
			c.lost = append(c.lost, errorAt(w, "the tests in %s are in a kind of file that is not supported; save them as YAML, JSON, JSONL or CSV", plain.Quote(at.name, 200)))
		}
		if len(tests)+len(c.lost) == before {
			c.lost = append(c.lost, errorAt(w, "the file %s holds no tests", plain.Quote(at.name, 200)))
		}
	}
	return tests
}

// readTestFile reads YAML, JSON or JSONL. promptfoo expands file:// and $ref in
// all but JSON that is the whole of a config's tests.
func (c *config) readTestFile(at place, from written, expands bool) (tests []test) {
	doc, problems := c.files.data(at, answers, from)
	c.lost = append(c.lost, problems...)
	dir := at.dir
	if expands {
		dir = path.Dir(doc.Path)
	}
	for item := range doc.Items() {
		if expands {
			item = c.include.refs(doc, c.include.inline(within(doc, item), answers), 0)
		}
		included := c.include.take()
		t := c.readTest(within(doc, item), dir)
		t.problems = append(included, t.problems...)
		tests = append(tests, t)
	}
	return tests
}

// readTest reads one test, whose files of variables start at dir.
func (c *config) readTest(w written, dir string) test {
	t := test{
		at: w, description: get(w.Value, "description").Word(), vars: get(w.Value, "vars"), metadata: get(w.Value, "metadata"),
		threshold: field(w, "threshold"), options: field(w, "options"), provider: field(w, "provider"), output: field(w, "providerOutput"),
		prompts: field(w, "prompts"), providers: field(w, "providers"),
		problems: slices.Concat(checkKeys(w, "a test", testKeys), checkOptions(field(w, "options"))),
	}
	for item := range get(w.Value, "assert").Items() {
		t.asserts = append(t.asserts, within(w, item))
	}
	if !t.vars.IsMap() {
		t.vars = c.readVarFiles(within(w, t.vars), dir)
		t.problems = append(t.problems, c.include.take()...)
	}
	if get(t.vars, "assert").IsList() {
		t.problems = append(t.problems, errorAt(within(w, get(t.vars, "assert")), "assert is under vars, where it checks nothing; move it out to the test"))
	}
	c.spend(itemBytes)
	return t
}

func (c *config) readVarFiles(w written, dir string) node.Value {
	var maps []node.Value
	for item := range w.Items() {
		name := within(w, item)
		if !item.IsString() {
			c.include.fail(name, "vars must be a map, or name files that each hold one")
			continue
		}
		found, err := c.files.glob(place{dir, strings.TrimPrefix(item.Value, fileURL)})
		if err != nil {
			c.include.fail(name, "%v", err)
		}
		for _, at := range found {
			if doc, ok := c.include.document(at, material, name); ok && !doc.IsMap() {
				c.include.fail(doc, "a file of variables holds a map")
			} else if ok && c.include.count(doc.Value, name) {
				maps = append(maps, moved(c.include.inline(doc, material), item.Line))
			}
		}
	}
	return merge(maps...)
}
