package main

import (
	"errors"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/evals/evals/internal/testutil/scripted"
	"github.com/evals/evals/internal/testutil/testenv"
)

func TestMain(m *testing.M) {
	testscript.Main(testenv.Isolated{M: m}, map[string]func(){"evals": main})
}

// TestScript runs testdata/script/*.txtar in parallel. Beside testscript's own
// commands, a script has these:
//
//	evals ARG...          the command, which must exit 0 (after "!", anything else)
//	status N PROG ARG...  runs a program, which must exit N
//	endpoint NAME [ARG...]  points the agent and the judge at one of [behaviours]
//	requests N [judge]    N requests (or N of the judge) came since the last plain "requests"
//	lines MAX             the last command printed at most MAX lines
//	repeat N FILE TEXT    appends TEXT N times; {n} is the count, and \n a new line
//
// UPDATE_SCRIPTS=1 rewrites the files that "cmp" compares with.
func TestScript(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                filepath.Join("testdata", "script"),
		UpdateScripts:      os.Getenv("UPDATE_SCRIPTS") != "",
		RequireUniqueNames: true,
		Setup:              setUpScript,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status":   command(2, cmdStatus),
			"endpoint": command(1, cmdEndpoint),
			"requests": command(1, cmdRequests),
			"lines":    command(1, cmdLines),
			"repeat":   command(3, cmdRepeat),
		},
	})
}

// behaviours are the scripted replies that "endpoint" can name.
var behaviours = map[string]func(req scripted.Request, args []string) scripted.Reply{
	// echo [SKILL...] repeats the prompt. Asked which skill to load, it loads
	// those given, or else those that the prompt names after an "@".
	"echo": echo,
	// say TEXT... is echo with a fixed reply.
	"say": func(req scripted.Request, args []string) scripted.Reply {
		if req.Schema != nil || isTrigger(req) {
			return echo(req, nil)
		}
		return scripted.Text(strings.Join(args, " "))
	},
	// strict [SKILL...] is echo with a judge that fails everything.
	"strict": func(req scripted.Request, args []string) scripted.Reply {
		if req.IsJudge() {
			return req.Verdicts(func(string) bool { return false })
		}
		return echo(req, args)
	},
	"down": func(scripted.Request, []string) scripted.Reply {
		return scripted.Error(http.StatusInternalServerError, "scripted outage")
	},
	"unauthorized": func(scripted.Request, []string) scripted.Reply {
		return scripted.Error(http.StatusUnauthorized, "scripted refusal")
	},
}

func isTrigger(req scripted.Request) bool { return slices.Equal(req.Tools, []string{"load_skill"}) }

// echo's judge fails only criteria that hold "FAIL", and its simulated user never ends.
func echo(req scripted.Request, skills []string) scripted.Reply {
	switch {
	case req.IsJudge():
		return req.Verdicts(func(criterion string) bool { return !strings.Contains(criterion, "FAIL") })
	case req.IsUser():
		return scripted.UserSays("Go on.")
	case req.Analysed() != "":
		return req.Proposal(req.Analysed())
	case !isTrigger(req):
		return scripted.Text(req.Prompt())
	case len(skills) > 0:
		return scripted.LoadSkills(skills...)
	}
	for word := range strings.FieldsSeq(req.Prompt()) {
		if name, ok := strings.CutPrefix(word, "@"); ok {
			return scripted.LoadSkills(name)
		}
	}
	return scripted.Text("No skill fits.")
}

// An endpoint is a script's server. It keeps its address when its behaviour changes.
type endpoint struct {
	*scripted.Server
	script  atomic.Pointer[scripted.Script]
	counted int
}

type endpointKey struct{}

func setUpScript(env *testscript.Env) error {
	env.Values[endpointKey{}] = &endpoint{}
	home, err := os.MkdirTemp("", "evals-home-") // outside $WORK, which may be a repository
	env.Defer(func() { _ = os.RemoveAll(home) })
	env.Vars = append(env.Vars, "HOME="+home, "USERPROFILE="+home, "LocalAppData="+home,
		"GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL="+os.DevNull,
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@localhost", "GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@localhost")
	return err
}

func command(minArgs int, run func(*testscript.TestScript, []string)) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		if negated || len(args) < minArgs {
			ts.Fatalf(`want %d or more arguments, and no "!"`, minArgs)
		}
		run(ts, args)
	}
}

func number(ts *testscript.TestScript, arg string) int {
	n, err := strconv.Atoi(arg)
	ts.Check(err)
	return n
}

func cmdStatus(ts *testscript.TestScript, args []string) {
	got, err := 0, ts.Exec(args[1], args[2:]...)
	if exit := new(exec.ExitError); errors.As(err, &exit) {
		got, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if want := number(ts, args[0]); got != want {
		ts.Fatalf("exit status %d, want %d", got, want)
	}
}

func cmdEndpoint(ts *testscript.TestScript, args []string) {
	behave, ok := behaviours[args[0]]
	if !ok {
		ts.Fatalf("there is no behaviour %q", args[0])
	}
	e := ts.Value(endpointKey{}).(*endpoint)
	script := scripted.Script(func(req scripted.Request) scripted.Reply { return behave(req, args[1:]) })
	e.script.Store(&script)
	if e.Server == nil {
		e.Server = scripted.New(func(req scripted.Request) scripted.Reply { return (*e.script.Load())(req) })
		ts.Defer(e.Close)
	}
	for _, pair := range e.Env() {
		name, value, _ := strings.Cut(pair, "=")
		ts.Setenv(name, value)
	}
}

func cmdRequests(ts *testscript.TestScript, args []string) {
	e := ts.Value(endpointKey{}).(*endpoint)
	if e.Server == nil {
		ts.Fatalf("no endpoint was started")
	}
	got := e.Requests()[e.counted:]
	if len(args) > 1 {
		got = slices.DeleteFunc(got, func(req scripted.Request) bool { return !req.IsJudge() })
	} else {
		e.counted += len(got)
	}
	if want := number(ts, args[0]); len(got) != want {
		ts.Fatalf("%d requests, want %d", len(got), want)
	}
}

func cmdLines(ts *testscript.TestScript, args []string) {
	if got, most := strings.Count(ts.ReadFile("stdout")+ts.ReadFile("stderr"), "\n"), number(ts, args[0]); got > most {
		ts.Fatalf("%d lines, want at most %d", got, most)
	}
}

// cmdRepeat counts in the file's name too, so that it can make many skills.
func cmdRepeat(ts *testscript.TestScript, args []string) {
	for i := range number(ts, args[0]) {
		fill := strings.NewReplacer("{n}", strconv.Itoa(i+1), `\n`, "\n").Replace
		path := ts.MkAbs(fill(args[1]))
		before, _ := os.ReadFile(path) // it may be new
		ts.Check(os.MkdirAll(filepath.Dir(path), 0o777))
		ts.Check(os.WriteFile(path, append(before, fill(args[2])...), 0o644))
	}
}
