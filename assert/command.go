package assert

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/evals/evals/internal/sys/proc"
	"github.com/evals/evals/internal/sys/tempdir"
	"github.com/evals/evals/internal/text/excerpt"
	"github.com/evals/evals/internal/text/lazyregexp"
)

const (
	replyVariable = "EVALS_REPLY_FILE"

	// started is the shell's first output. Without it, the exit status is that
	// of a sandbox or a syntax error, and says nothing about the reply.
	started = "evals-check-started"

	// A sandbox with a temporary folder of its own hides the reply's file, so
	// the shell writes it again in there.
	restoreReply = `[ -r "$EVALS_REPLY_FILE" ] || { command -p mkdir -p "${EVALS_REPLY_FILE%/*}" && command -p cat >"$EVALS_REPLY_FILE" && exec <"$EVALS_REPLY_FILE"; } || exit; `

	// The statuses by which a shell reports that a command gave no answer.
	notExecutable, notFound = 126, 127
	firstSignal, lastSignal = 129, 192
)

// CommandSucceeds wants a shell script to exit with status 0 in [Output.Dir].
// Files spell it run. It fails where any line or any part of a pipe does, and
// under [Not] only status 1 from its last line passes.
//
// The script gets the reply on standard input, and in the file that
// $EVALS_REPLY_FILE names. It gets no API keys. A script that cannot start, is
// not found or is killed is an error, not a failure.
//
// These fail under [Not] as well: an earlier line that fails, such as "a && b"
// or "! a", unless it follows "set +e" or is "a && exit 1"; a command that fails
// before a pipe or in $(...), except grep, diff or test with status 1, or on a
// closed pipe; a condition with a status above 1, except ls; a failed cd, cat or
// "<"; and a crash of Python or Node, other than a failed assertion. Only the
// final status of "bash -c", eval or a script file is seen, and none of a
// command that ends in "&".
func CommandSucceeds(script string) Matcher { return CommandSucceedsWith(script) }

// CommandSucceedsWith is [CommandSucceeds] with more variables, each as
// "NAME=value". That is the safe way to give a script text from elsewhere.
func CommandSucceedsWith(script string, env ...string) Matcher {
	env = slices.Clone(env)
	wanted := `run "` + excerpt.Verbatim(script) + `"`
	for _, variable := range env {
		name, value, _ := strings.Cut(variable, "=")
		wanted += " " + excerpt.Verbatim(name) + "=" + excerpt.Quote(value)
	}
	argument := strings.Join(append([]string{script}, env...), "\n")
	return &check{wanted: wanted, invalid: needed("command", script), argument: argument, shell: true, match: func(ctx context.Context, out Output) (Result, error) {
		if out.Dir == "" {
			return Result{}, ErrNoDir
		}
		rewritten, last, err := watched(script)
		if err != nil {
			return Result{}, errors.New("the command did not start: " + excerpt.Quote(err.Error()))
		}
		ran, err := runScript(ctx, out, rewritten, env)
		if err != nil {
			return Result{}, fmt.Errorf("the command did not finish: %w", err)
		}
		return verdict(ran, script, last)
	}}
}

func runScript(ctx context.Context, out Output, script string, env []string) (proc.Result, error) {
	scratch, err := tempdir.Make("reply-")
	if err != nil {
		return proc.Result{}, err
	}
	defer func() { _ = tempdir.Remove(scratch) }()
	reply, file := out.Text(), filepath.Join(scratch, "reply.txt")
	if err := os.WriteFile(file, []byte(reply), 0o600); err != nil {
		return proc.Result{}, err
	}
	// The braces make the shell parse the whole script before it says started.
	command := proc.Shell(ctx, out.Dir, restoreReply+"echo "+started+"; { "+script+"\n}")
	command.Stdin = reply
	command.Env = append(append(command.Env, env...), replyVariable+"="+file)
	return proc.Run(ctx, command)
}

// reports matches what a watched script says on the side.
var reports = lazyregexp.New(`(?:` + partFailed + ` (\d+) (\d+)-(\d+)|` + reachedLast + `)\n`)

// firstFailure names the first part of script that was reported to have failed.
func firstFailure(stderr, script string) (part, status string) {
	for _, report := range reports.FindAllStringSubmatch(stderr, -1) {
		from, _ := strconv.Atoi(report[2])
		to, _ := strconv.Atoi(report[3])
		if from < to && to <= len(script) {
			return script[from:to], report[1]
		}
	}
	return "", ""
}

func verdict(ran proc.Result, script, last string) (Result, error) {
	_, stdout, ok := strings.Cut(ran.Stdout, started+"\n")
	if !ok {
		cause, _, _ := strings.Cut(strings.TrimSpace(ran.Stderr), "\n")
		return Result{}, errors.New("the command did not start: " + excerpt.Quote(cause))
	}
	found := fmt.Sprintf("exit status %d", ran.ExitCode)
	stderr := reports.ReplaceAllString(ran.Stderr, "")
	broken := strings.Contains(ran.Stderr, partFailed)
	early := ran.ExitCode != 0 && last != "" && !strings.Contains(ran.Stderr, reachedLast)
	switch part, status := firstFailure(ran.Stderr, script); {
	case part == strings.TrimSpace(script):
	case part != "":
		found += ", after " + excerpt.Quote(part) + " failed with " + status
	case early:
		found += " before its last line"
	case ran.ExitCode != 0 && last != "" && strings.Contains(script, "\n"):
		found += " from " + excerpt.Quote(last)
	}
	if output := strings.TrimSpace(stdout + stderr); output != "" {
		found += ": " + excerpt.End(output)
	}
	switch code := ran.ExitCode; {
	case code < 0:
		return Result{}, errors.New("the command was killed")
	case code >= firstSignal && code <= lastSignal:
		return Result{}, errors.New("the command was killed: " + found)
	case code == notExecutable:
		return Result{}, errors.New("the command is not executable: " + found)
	// After "!", or early in a pipeline, a missing command leaves only its message.
	case code == notFound, strings.Contains(ran.Stderr, ": command not found"):
		return Result{}, errors.New("the command was not found: " + found)
	}
	// Status 1 is how a command says no. A higher one says that it could not look.
	return Result{Pass: ran.ExitCode == 0 && !broken, Moot: ran.ExitCode > 1 || broken || early || ran.ExitCode == 1 && crashed(stderr), Found: found}, nil
}

// crashed reports whether Python or Node died of an error, which also ends in
// status 1. A failed assertion is how such a script says no.
func crashed(stderr string) bool {
	uncaught := strings.Contains(stderr, "Traceback (most recent call last):") || strings.Contains(stderr, "\nSyntaxError: ") ||
		strings.Contains(stderr, "\nNode.js v")
	return uncaught && !strings.Contains(stderr, "AssertionError")
}
