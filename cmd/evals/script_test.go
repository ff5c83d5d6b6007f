package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/evals/evals/internal/sys/repo"
	"github.com/evals/evals/internal/testutil/testenv"
)

func TestMain(m *testing.M) {
	testscript.Main(testenv.Isolated{M: m}, map[string]func(){"evals": main})
}

// TestScript runs testdata/script/*.txtar in parallel. Every reply in them is
// scripted. Beside testscript's own commands, a script has these:
//
//	evals ARG...            the command, which must exit 0
//	status N PROG ARG...    runs a program, which must exit N
//	paste N REGEXP          runs each command that the last one printed; each must exit N
//	lines MAX               the last command printed at most MAX lines
//	json PATH WANT          the value at a gjson path of stdout is WANT
//
//	endpoint NAME [ARG...]  points the agent and the judge at one of [behaviours]
//	requests N [judge]      N requests (or N of the judge) came since the last plain "requests"
//	sent                    prints the body of each of those requests on a line
//
//	project NAME            enters a fresh copy of testdata/project/NAME.txtar
//	write FILE TEXT         \n and \r in TEXT are escapes, here and in the next two
//	repeat N FILE TEXT      appends TEXT N times; {n} is the count
//	replace FILE OLD NEW    replaces every OLD, of which there must be one
//	dump PATH               prints a file, or those under a folder, as a txtar
//	glob NAME PATTERN       sets $NAME1, $NAME2... to the paths that match
//	commit [REF]            commits everything, and points REF at it
//	save FILE [JSON]        saves the run in FILE, with JSON's fields, as a Go test would
//	complain FILE AGENT PROMPT REPLY  calls agent.SaveRun, as an application would
//
// $SOURCE is this module's folder. UPDATE_SCRIPTS=1 rewrites the files that "cmp" compares with.
func TestScript(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                filepath.Join("testdata", "script"),
		UpdateScripts:      os.Getenv("UPDATE_SCRIPTS") != "",
		RequireUniqueNames: true,
		Setup:              setUpScript,
		Condition:          slow,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status":   command(2, cmdStatus),
			"paste":    command(2, cmdPaste),
			"lines":    command(1, cmdLines),
			"json":     command(2, cmdJSON),
			"endpoint": command(1, cmdEndpoint),
			"requests": command(1, cmdRequests),
			"sent":     command(0, cmdSent),
			"project":  command(1, cmdProject),
			"write":    command(2, cmdWrite),
			"repeat":   command(3, cmdRepeat),
			"replace":  command(3, cmdReplace),
			"dump":     command(1, cmdDump),
			"glob":     command(2, cmdGlob),
			"commit":   command(0, cmdCommit),
			"save":     command(1, cmdSave),
			"complain": command(4, cmdComplain),
		},
	})
}

func setUpScript(env *testscript.Env) error {
	env.Values[endpointKey{}] = &endpoint{}
	source, err := filepath.Abs(filepath.Join("..", ".."))
	if err != nil {
		return err
	}
	outside, err := os.MkdirTemp("", "evals-script-") // of $WORK, which may be a repository
	if err != nil {
		return err
	}
	env.Defer(func() { _ = os.RemoveAll(outside) })
	home, temp := filepath.Join(outside, "home"), filepath.Join(outside, "temp")
	env.Vars = append(env.Vars, "SOURCE="+source, "SOURCE_FROM_WORK="+repo.Rel(env.WorkDir, source),
		"HOME="+home, "USERPROFILE="+home, "LocalAppData="+home, "TMPDIR="+temp, "TMP="+temp,
		"GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL="+os.DevNull,
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@localhost", "GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@localhost",
		"GORACE=atexit_sleep_ms=0", // or, under -race, every command takes a second
		"GOGC=400",                 // a command is too short to gain by collecting
		"GOPROXY=off")
	for _, name := range []string{"GOCACHE", "GOMODCACHE"} {
		env.Setenv(name, os.Getenv(name))
	}
	return errors.Join(os.Mkdir(home, 0o777), os.Mkdir(temp, 0o777))
}

// slow is the condition [slow], which holds if slow tests are to run.
func slow(condition string) (bool, error) {
	if condition != "slow" {
		return false, fmt.Errorf("there is no condition %q", condition)
	}
	return testenv.WantsSlow(), nil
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
