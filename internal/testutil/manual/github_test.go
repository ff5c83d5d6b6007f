//go:build unix

package manual

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"gopkg.in/yaml.v3"

	"github.com/evals/evals/internal/testutil/testenv"
)

const repository = "me/mine"

// A gitHub stands in for GitHub Actions, as far as our workflows need it to.
// Scripts and our own action run for real.
type gitHub struct {
	t     *testing.T
	dir   string // the repository
	state string // the cache, the artifacts, and the comments of testdata/bin/gh
	jobs  map[string]struct{ Steps []step }
	// built is a folder with evals in it. If set, the action finds it in the cache.
	built string
}

type step struct {
	ID, If, Uses, Run string
	With, Env         map[string]string
}

type job struct {
	*gitHub
	temp    string
	context map[string]string
	failed  bool
	log     string
}

func newGitHub(t *testing.T, dir, workflow string) *gitHub {
	var file struct {
		Jobs map[string]struct{ Steps []step }
	}
	require.NoError(t, yaml.Unmarshal([]byte(workflow), &file))
	return &gitHub{t: t, dir: dir, state: testenv.Dir(t, testenv.Files{"comments.json": otherComments}), jobs: file.Jobs}
}

// otherComments are not the workflow's to edit.
const otherComments = `[
	{"id": 0, "user": {"login": "someone"}, "body": "<!-- evals compare -->"},
	{"id": 1, "user": {"login": "github-actions[bot]"}, "body": "Coverage rose."}
]`

// comments returns those that the workflow has made.
func (g *gitHub) comments() (bodies []string) {
	for _, body := range gjson.Get(read(g.t, filepath.Join(g.state, "comments.json")), "#.body").Array() {
		bodies = append(bodies, body.Str)
	}
	require.Equal(g.t, []string{"<!-- evals compare -->", "Coverage rose."}, bodies[:2])
	return bodies[2:]
}

func (g *gitHub) push() *job { return g.start("replay", nil) }

// pullRequest proposes the last commit.
func (g *gitHub) pullRequest(from string) *job {
	return g.start("replay", map[string]string{
		"github.event_name": "pull_request", "github.event.pull_request.head.repo.full_name": from,
	})
}

// start runs a job, as on a push unless context says otherwise.
func (g *gitHub) start(name string, context map[string]string) *job {
	j := &job{gitHub: g, temp: testenv.Dir(g.t, nil)}
	j.context = map[string]string{
		"runner.temp": j.temp, "github.event_name": "push", "github.repository": repository,
		"github.token": "dummy", "github.action_ref": "v1.2.3", "github.run_id": "1", "github.run_attempt": "1",
		"github.event.pull_request.number": "7", "github.event.pull_request.head.repo.full_name": "",
	}
	maps.Copy(j.context, context)
	require.NotEmpty(g.t, g.jobs[name].Steps, name)
	j.run(g.jobs[name].Steps)
	return j
}

func (j *job) summary() string { return read(j.t, filepath.Join(j.temp, "summary")) }

func (j *job) run(steps []step) {
	for _, s := range steps {
		if j.failed && !strings.Contains(s.If, "!cancelled()") || s.If != "" && !j.holds(s.If) {
			continue
		}
		path, artifacts := j.expand(s.With["path"]), filepath.Join(j.state, "artifacts")
		cached := cmp.Or(j.built, filepath.Join(j.state, j.expand(s.With["key"])))
		switch action, _, _ := strings.Cut(s.Uses, "@"); action {
		case "":
			j.script(s)
		case "actions/checkout":
			testenv.Git(j.t, j.temp, "clone", "--quiet", j.dir, "work")
			testenv.Git(j.t, filepath.Join(j.temp, "work"), "checkout", "--quiet", "--detach")
		case "actions/setup-go":
		case "actions/upload-artifact":
			_ = os.CopyFS(filepath.Join(artifacts, j.expand(s.With["name"])), os.DirFS(path)) // no files is only a warning
		case "actions/download-artifact":
			require.NoError(j.t, os.CopyFS(path, os.DirFS(artifacts)))
		case "actions/cache/save":
			require.NoError(j.t, os.CopyFS(cached, os.DirFS(path)))
		case "actions/cache/restore":
			err := os.CopyFS(path, os.DirFS(cached))
			j.context["steps."+s.ID+".outputs.cache-hit"] = strconv.FormatBool(err == nil)
		case strings.TrimPrefix(module, "github.com/"):
			j.action(s.With)
		default:
			j.t.Fatalf("nothing stands in for %s", s.Uses)
		}
	}
}

func (j *job) action(inputs map[string]string) {
	var file struct {
		Inputs map[string]struct{ Default string }
		Runs   struct{ Steps []step }
	}
	require.NoError(j.t, yaml.Unmarshal([]byte(read(j.t, filepath.Join(root, "action.yml"))), &file))
	for name, input := range file.Inputs {
		j.context["inputs."+name] = cmp.Or(inputs[name], input.Default)
	}
	j.run(file.Runs.Steps)
}

func (j *job) script(s step) {
	require.NotContains(j.t, s.Run, "${{", "a value must reach a script as a variable, or it could be run")
	stubs, err := filepath.Abs("testdata/bin")
	require.NoError(j.t, err)
	outputs := filepath.Join(j.t.TempDir(), "outputs")
	env := append(environ(strings.ReplaceAll(read(j.t, j.temp+"/path"), "\n", ":")+stubs),
		"RUNNER_TEMP="+j.temp, "RUNNER_OS=Linux", "RUNNER_ARCH=X64", "COMMENTS="+j.state+"/comments.json",
		"GITHUB_ACTION_PATH="+root, "GITHUB_REPOSITORY="+repository, "GITHUB_BASE_REF=trunk",
		"GITHUB_OUTPUT="+outputs, "GITHUB_PATH="+j.temp+"/path", "GITHUB_STEP_SUMMARY="+j.temp+"/summary",
	)
	for name, value := range s.Env {
		env = append(env, name+"="+j.expand(value))
	}
	printed, err := bash(j.t, filepath.Join(j.temp, "work"), env, s.Run)
	j.log += printed
	j.failed = j.failed || err != nil
	for line := range strings.Lines(read(j.t, outputs)) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		j.context["steps."+s.ID+".outputs."+name] = value
	}
}

var expression = regexp.MustCompile(`\$\{\{ (.*?) \}\}`)

func (j *job) expand(text string) string {
	return expression.ReplaceAllStringFunc(text, func(e string) string { return j.value(strings.Trim(e, "${ }")) })
}

// holds evaluates comparisons that are joined by &&.
func (j *job) holds(condition string) bool {
	for term := range strings.SplitSeq(strings.Trim(condition, "${ }"), " && ") {
		if term == "!cancelled()" {
			continue
		}
		words := strings.Fields(term)
		require.Len(j.t, words, 3, condition)
		if (j.value(words[0]) == j.value(words[2])) != (words[1] == "==") {
			return false
		}
	}
	return true
}

func (j *job) value(word string) string {
	if strings.HasPrefix(word, "'") {
		return strings.Trim(word, "'")
	}
	require.Contains(j.t, j.context, word)
	return j.context[word]
}
