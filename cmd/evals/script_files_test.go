package main

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/evaltest/agent"
	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/result/runs"
	"github.com/evals/evals/internal/sys/repo"
)

var unescape = strings.NewReplacer(`\n`, "\n", `\r`, "\r").Replace

func cmdProject(ts *testscript.TestScript, args []string) {
	archive, err := txtar.ParseFile(filepath.Join("testdata", "project", args[0]+".txtar"))
	ts.Check(err)
	dir := filepath.Join(ts.Getenv("WORK"), args[0])
	ts.Check(os.RemoveAll(dir))
	ts.Check(os.Mkdir(dir, 0o777))
	ts.Check(txtar.Write(archive, dir))
	ts.Check(ts.Chdir(dir))
}

func writeFile(ts *testscript.TestScript, name, text string) {
	path := ts.MkAbs(name)
	ts.Check(os.MkdirAll(filepath.Dir(path), 0o777))
	ts.Check(os.WriteFile(path, []byte(text), 0o644))
}

func cmdWrite(ts *testscript.TestScript, args []string) { writeFile(ts, args[0], unescape(args[1])) }

// cmdRepeat counts in the file's name too, so that it can make many skills.
func cmdRepeat(ts *testscript.TestScript, args []string) {
	for i := range number(ts, args[0]) {
		fill := strings.NewReplacer("{n}", strconv.Itoa(i+1)).Replace
		before, _ := os.ReadFile(ts.MkAbs(fill(args[1]))) // it may be new
		writeFile(ts, fill(args[1]), string(before)+unescape(fill(args[2])))
	}
}

func cmdReplace(ts *testscript.TestScript, args []string) {
	text, old := ts.ReadFile(args[0]), unescape(args[1])
	if !strings.Contains(text, old) {
		ts.Fatalf("%s has no %q", args[0], old)
	}
	writeFile(ts, args[0], strings.ReplaceAll(text, old, unescape(args[2])))
}

func cmdDump(ts *testscript.TestScript, args []string) {
	root, stdout := ts.MkAbs(args[0]), ts.Stdout()
	ts.Check(filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			fmt.Fprintf(stdout, "-- %s --\n%s\n", repo.Rel(root, path), ts.ReadFile(path))
		}
		return err
	}))
}

func cmdGlob(ts *testscript.TestScript, args []string) {
	paths, err := filepath.Glob(ts.MkAbs(args[1]))
	ts.Check(err)
	if len(paths) == 0 {
		ts.Fatalf("nothing matches %s", args[1])
	}
	for i, path := range paths {
		ts.Setenv(args[0]+strconv.Itoa(i+1), repo.Rel(ts.MkAbs("."), path))
	}
}

func cmdCommit(ts *testscript.TestScript, refs []string) {
	if _, err := os.Stat(ts.MkAbs(".git")); err != nil {
		ts.Check(ts.Exec("git", "init", "--quiet", "--template="))
	}
	ts.Check(ts.Exec("git", "add", "--all"))
	// Maintenance could outlive the command, and write in a tree that a script compares.
	ts.Check(ts.Exec("git", "-c", "maintenance.auto=false", "commit", "--quiet", "--allow-empty", "--message=More"))
	for _, ref := range refs {
		ts.Check(ts.Exec("git", "update-ref", ref, "HEAD"))
	}
}

func cmdSave(ts *testscript.TestScript, args []string) {
	run := &result.Run{Started: time.Now()}
	for _, fields := range append([]string{ts.ReadFile(args[0])}, args[1:]...) {
		ts.Check(json.Unmarshal([]byte(fields), run))
	}
	_, err := runs.Save(runs.Folder(ts.MkAbs(run.Dir), run.InGo), run)
	ts.Check(err)
}

func cmdComplain(ts *testscript.TestScript, args []string) {
	ts.Check(agent.SaveRun(ts.MkAbs(args[0]), args[1], assert.Output{Prompt: unescape(args[2]), Reply: args[3]}))
}
