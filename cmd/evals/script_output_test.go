package main

import (
	"errors"
	"os/exec"
	"regexp"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"
)

func cmdStatus(ts *testscript.TestScript, args []string) {
	got, err := 0, ts.Exec(args[1], args[2:]...)
	if exit := new(exec.ExitError); errors.As(err, &exit) {
		got, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if want := number(ts, args[0]); got != want {
		ts.Fatalf("%s: exit status %d, want %d", strings.Join(args[1:], " "), got, want)
	}
}

func printed(ts *testscript.TestScript) string { return ts.ReadFile("stdout") + ts.ReadFile("stderr") }

// cmdPaste takes a command from the first group of each match.
func cmdPaste(ts *testscript.TestScript, args []string) {
	pattern, err := regexp.Compile("(?m)" + args[1])
	ts.Check(err)
	matches := pattern.FindAllStringSubmatch(printed(ts), -1)
	if len(matches) == 0 {
		ts.Fatalf("no match for %#q", args[1])
	}
	for _, match := range matches {
		cmdStatus(ts, append([]string{args[0]}, strings.Fields(match[1])...))
	}
}

func cmdLines(ts *testscript.TestScript, args []string) {
	if got, most := strings.Count(printed(ts), "\n"), number(ts, args[0]); got > most {
		ts.Fatalf("%d lines, want at most %d", got, most)
	}
}

func cmdJSON(ts *testscript.TestScript, args []string) {
	stdout := ts.ReadFile("stdout")
	if !gjson.Valid(stdout) {
		ts.Fatalf("stdout is not JSON")
	}
	if got := gjson.Get(stdout, args[0]).Get("@ugly").Raw; got != args[1] {
		ts.Fatalf("%s is %s, want %s", args[0], got, args[1])
	}
}
