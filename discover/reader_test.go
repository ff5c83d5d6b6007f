package discover_test

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/discover"
)

const skillText = "---\ndescription: Fills in forms.\n---\nBody.\n"

// readFunc reads the files whose name is "cases", with any ending.
type readFunc func(*discover.File) ([]discover.Suite, error)

func (readFunc) Recognize(file string) bool { return strings.HasPrefix(path.Base(file), "cases") }

func (f readFunc) Read(file *discover.File) ([]discover.Suite, error) { return f(file) }

func giving(suites ...discover.Suite) readFunc {
	return func(*discover.File) ([]discover.Suite, error) { return suites, nil }
}

type panicsOnRecognize struct{ readFunc }

func (panicsOnRecognize) Recognize(string) bool { panic("no pattern") }

func validCase() discover.Case {
	return discover.Case{Name: "gauge", Prompt: "What does it cost?", Checks: []discover.Check{{Matcher: assert.Contains("$34")}}}
}

func validSuite() discover.Suite { return discover.Suite{Cases: []discover.Case{validCase()}} }

// repository writes the files, and returns their folder.
func repository(t *testing.T, files map[string]string) string {
	t.Helper()
	tree := fstest.MapFS{".git/HEAD": {}}
	for name, text := range files {
		tree[name] = &fstest.MapFile{Data: []byte(text)}
	}
	root := t.TempDir()
	require.NoError(t, os.CopyFS(root, tree))
	return root
}

func load(t *testing.T, dir string, readers ...discover.Reader) *discover.Catalog {
	t.Helper()
	catalog, err := discover.Load(dir, discover.Options{Readers: readers})
	require.NoError(t, err)
	return catalog
}

func problemsOf(catalog *discover.Catalog) string {
	var lines []string
	for _, problem := range catalog.AllProblems() {
		lines = append(lines, problem.String())
	}
	return strings.Join(lines, "\n")
}

func TestReaderSeesTheSameFileWhateverIsLoaded(t *testing.T) {
	root := repository(t, map[string]string{"pdf/SKILL.md": skillText, "pdf/evals/cases": "\ufeffa\r\nb"})
	for _, loaded := range []string{".", "pdf/evals", "pdf/evals/cases"} {
		t.Run(loaded, func(t *testing.T) {
			var seen discover.File
			catalog := load(t, filepath.Join(root, loaded), readFunc(func(file *discover.File) ([]discover.Suite, error) {
				seen = *file
				return []discover.Suite{validSuite()}, nil
			}))
			require.Empty(t, problemsOf(catalog))
			require.Equal(t, "pdf/evals/cases", seen.Path)
			require.Equal(t, filepath.Join(root, "pdf", "evals"), seen.Dir)
			require.Equal(t, "\ufeffa\r\nb", string(seen.Data))
			require.Equal(t, "a\nb", seen.Text)

			require.Len(t, catalog.Suites, 1)
			suite := catalog.Suites[0]
			require.True(t, suite.Custom)
			require.Equal(t, "cases", suite.Name)
			require.Equal(t, "skill:pdf", suite.Target.ID)
			require.FileExists(t, catalog.Abs(suite.Path))
		})
	}
}

func TestReadersComeBeforeTheBuiltInFormats(t *testing.T) {
	root := repository(t, map[string]string{"cases.eval.yaml": "cases: [{name: built-in, task: Hi, expect: [contains: hello]}]"})
	skips := readFunc(func(*discover.File) ([]discover.Suite, error) {
		return nil, fmt.Errorf("no header: %w", discover.ErrSkipFile)
	})

	taken := load(t, root, skips, giving(validSuite())).Suites
	require.Len(t, taken, 1)
	require.Equal(t, "gauge", taken[0].Cases[0].Name)

	left := load(t, root, skips).Suites
	require.Len(t, left, 1)
	require.Equal(t, "built-in", left[0].Cases[0].Name)
	require.False(t, left[0].Custom)
}

func TestReaderMistakesAreErrorsInTheFile(t *testing.T) {
	with := func(change func(*discover.Suite)) discover.Reader {
		suite := validSuite()
		change(&suite)
		return giving(suite)
	}
	copying := func(from string) discover.Reader {
		return with(func(s *discover.Suite) { s.Cases[0].Fixtures = []discover.Fixture{{Path: "in", From: from}} })
	}
	for want, reader := range map[string]discover.Reader{
		"the reader discover_test.readFunc: bad row": readFunc(func(*discover.File) ([]discover.Suite, error) {
			return []discover.Suite{validSuite()}, errors.New("bad row")
		}),
		"panic: out of range":                  readFunc(func(*discover.File) ([]discover.Suite, error) { panic("out of range") }),
		"panic: no pattern":                    panicsOnRecognize{giving(validSuite())},
		"the reader <nil>: panic":              nil,
		"no suite was returned":                giving(),
		"the suite has no cases":               giving(discover.Suite{}),
		`an earlier case has the name "gauge"`: giving(validSuite(), validSuite()),
		"nothing to check":                     with(func(s *discover.Suite) { s.Cases[0].Checks = nil }),
		`there is no skill named "pdf"`:        with(func(s *discover.Suite) { s.TargetID = "skill:pdf" }),
		`the target "pdf" is not an id`:        with(func(s *discover.Suite) { s.TargetID = "pdf" }),
		"cannot set Rubrics or Meta":           with(func(s *discover.Suite) { s.Cases[0].Meta = &discover.Meta{} }),
		"no severity":                          with(func(s *discover.Suite) { s.Problems = []discover.Problem{{Message: "no severity"}} }),
		"is not beside this file":              copying("missing.txt"),
		"is outside the repository":            copying("../../outside.txt"),
		"holds this eval file":                 copying("."),
	} {
		t.Run(want, func(t *testing.T) {
			catalog := load(t, repository(t, map[string]string{"evals/cases.txt": ""}), reader)
			require.Len(t, catalog.AllProblems(), 1)
			require.Contains(t, problemsOf(catalog), "evals/cases.txt:1: error: ")
			require.Contains(t, problemsOf(catalog), want)
			require.True(t, catalog.Suites[0].Custom)
		})
	}
}

func TestReaderNamesItsTargetAndFixtures(t *testing.T) {
	root := repository(t, map[string]string{"skills/pdf/SKILL.md": skillText, "evals/cases.txt": "", "evals/form.txt": ""})
	suite := validSuite()
	suite.TargetID, suite.Cases[0].Fixtures = "skill:pdf", []discover.Fixture{{Path: "in.txt", From: "form.txt"}}

	catalog := load(t, root, giving(suite))
	require.Empty(t, problemsOf(catalog))
	require.Equal(t, "skills/pdf/SKILL.md", catalog.Suites[0].Target.Path)
	require.Equal(t, "evals/form.txt", catalog.Suites[0].Cases[0].Fixtures[0].From)
	require.Equal(t, "form.txt", suite.Cases[0].Fixtures[0].From, "the reader's own value must not change")
}

func TestReaderNamesATargetOutsideTheLoadedFolder(t *testing.T) {
	root := repository(t, map[string]string{"skills/pdf/SKILL.md": skillText, "evals/cases.txt": ""})
	suite := validSuite()
	suite.TargetID = "skill:pdf"

	catalog := load(t, filepath.Join(root, "evals"), giving(suite))
	require.Empty(t, problemsOf(catalog))
	require.Equal(t, "../skills/pdf/SKILL.md", catalog.Suites[0].Target.Path)
}

func TestExpect(t *testing.T) {
	root := repository(t, map[string]string{"a.quiz": `own | Hi | not-shouts | HELLO
fields | Hi | file-contains | {path: notes.md, contains: done}
judged | Hi | not-judge | is rude
pattern | Hi | matches | (
empty | Hi | judge | ` + "\n"})
	shouts := func(text string) (assert.Matcher, error) {
		if text != strings.ToUpper(text) {
			return nil, errors.New("want capitals")
		}
		return assert.Contains(text), nil
	}
	catalog, err := discover.Load(root, discover.Options{
		Readers:  []discover.Reader{quiz{}},
		Matchers: map[string]func(string) (assert.Matcher, error){"shouts": shouts},
	})
	require.NoError(t, err)
	cases := catalog.Suites[0].Cases
	require.Equal(t, assert.Not(assert.Contains("HELLO")).String(), cases[0].Checks[0].Matcher.String())
	require.Equal(t, assert.FileContains("notes.md", assert.ContainsFold("done")).String(), cases[1].Checks[0].Matcher.String())
	require.Equal(t, []discover.Criterion{{Path: "a.quiz", Line: 3, Text: "is rude", Negate: true}}, cases[2].Criteria)
	require.Regexp(t, `^a.quiz:4: error: matches: .*\na.quiz:5: error: judge has no value$`, problemsOf(catalog))
}

func TestReaderCanBeTestedWithoutLoad(t *testing.T) {
	suites, err := quiz{}.Read(&discover.File{Text: "gauge | What does it cost? | contains | $34"})
	require.NoError(t, err)
	require.NoError(t, discover.Validate(&suites[0]))
}

func TestValidate(t *testing.T) {
	for want, change := range map[string]func(*discover.Case){
		"has no name":           func(c *discover.Case) { c.Name = "" },
		`has the name "first"`:  func(c *discover.Case) { c.Name = "first" },
		`has the id "1"`:        func(c *discover.Case) { c.ID = "1" },
		"the prompt is empty":   func(c *discover.Case) { c.Prompt = " " },
		"a follow-up is empty":  func(c *discover.Case) { c.FollowUps = []string{""} },
		"nothing to check":      func(c *discover.Case) { c.Checks = nil },
		"the matcher is nil":    func(c *discover.Case) { c.Checks[0].Matcher = nil },
		"check 1: ":             func(c *discover.Case) { c.Checks[0].Matcher = assert.Not(assert.Matches("(")) },
		"is about reply 2":      func(c *discover.Case) { c.Checks[0].Turn = 2 },
		"has no text":           func(c *discover.Case) { c.Criteria = []discover.Criterion{{}} },
		"the weight -1":         func(c *discover.Case) { c.Criteria = []discover.Criterion{{Text: "is kind", Weight: -1}} },
		"the threshold NaN":     func(c *discover.Case) { c.Threshold = math.NaN() },
		"the pass rate -1":      func(c *discover.Case) { c.PassRate = -1 },
		"trials is negative":    func(c *discover.Case) { c.Trials = -1 },
		"timeout is negative":   func(c *discover.Case) { c.Timeout = -1 },
		"unknown kind":          func(c *discover.Case) { c.Kind = "edge" },
		"unknown workspace":     func(c *discover.Case) { c.Workspace = "clone" },
		"folder to start in":    func(c *discover.Case) { c.StartDir = "../other" },
		"the agent's folder":    func(c *discover.Case) { c.Fixtures = []discover.Fixture{{Path: `..\a`}} },
		"both From and Content": func(c *discover.Case) { c.Fixtures = []discover.Fixture{{Path: "a", From: "b", Content: "c"}} },
	} {
		t.Run(want, func(t *testing.T) {
			suite := discover.Suite{Path: "prices_test.go", Cases: []discover.Case{validCase(), validCase()}}
			suite.Cases[0].Name, suite.Cases[0].ID = "first", "1"
			require.NoError(t, discover.Validate(&suite))

			change(&suite.Cases[1])
			for range 2 { // the second call adds nothing
				require.ErrorContains(t, discover.Validate(&suite), want)
				require.Empty(t, suite.Cases[0].Problems)
				require.Len(t, suite.Cases[1].Problems, 1)
			}
		})
	}
}
