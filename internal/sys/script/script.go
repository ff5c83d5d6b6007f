// Package script calls JavaScript and Python from eval files, in the user's own
// node and python3.
//
// A call goes to a worker, a process that takes one call at a time and lives on
// for the next unless the call has left a trace in it.
package script

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"os/exec"
	"path/filepath"

	"github.com/evals/evals/internal/sys/proc"
	"github.com/evals/evals/internal/sys/repo"
)

// A Language is one that code may be in.
type Language string

// The languages. TypeScript files count as JavaScript.
const (
	JavaScript Language = "javascript"
	Python     Language = "python"
)

var (
	//go:embed worker.js
	nodeWorker string
	//go:embed worker.py
	pythonWorker string
)

// Interpreter returns the name of the program that runs l.
func (l Language) Interpreter() string {
	if l == JavaScript {
		return "node"
	}
	if _, err := exec.LookPath("python3"); err != nil {
		if _, err := exec.LookPath("python"); err == nil {
			return "python"
		}
	}
	return "python3"
}

func (l Language) worker() []string {
	if l == JavaScript {
		return []string{l.Interpreter(), "-e", nodeWorker}
	}
	return []string{l.Interpreter(), "-X", "utf8", "-c", pythonWorker}
}

// A Func is a function in a file, or one whose body is written inline.
type Func struct {
	Language Language
	// Dir is the absolute folder that it runs in.
	Dir string
	// File is absolute. Name is the function in it; empty means JavaScript's default export.
	File, Name string
	// Params and Body are an inline function's. In JavaScript it may have a File
	// too, and then finds what that exports in its this.
	Params []string
	Body   string
	// Root is the folder outside which no file counts as the code's own. Empty means Dir.
	Root string
	// Keys gives it the user's whole environment, unless there is a sandbox.
	Keys bool
	// Read, if set, is told which files a call has loaded or read, as [Sources] would list them.
	Read func(files []string)
}

// A Thrown is an exception that the code raised, as against a failure to run it.
type Thrown struct{ Message, Stack string }

func (t *Thrown) Error() string { return t.Message }

type request struct {
	// Token starts the answer's line, which tells it from what the code prints.
	Token  string            `json:"token"`
	File   string            `json:"file"`
	Name   string            `json:"name"`
	Params []string          `json:"params"`
	Body   string            `json:"body"`
	Args   []json.RawMessage `json:"args"`
	// Load asks only whether the function is there.
	Load bool `json:"load"`
}

type answer struct {
	Value  json.RawMessage
	Thrown *Thrown
	// Failed says why the function could not be called.
	Failed string
	// Clean is set if the worker is as it was before the call.
	Clean bool
	// Read holds the absolute paths of the files that the call loaded or read.
	Read []string
}

// Call passes args, which are JSON, as data, and returns the function's value.
// That is nil for JavaScript's undefined.
func (f Func) Call(ctx context.Context, args ...json.RawMessage) (json.RawMessage, error) {
	return f.send(ctx, request{Args: append([]json.RawMessage{}, args...)})
}

// Load says why the function could not be called, and does not call it.
func (f Func) Load(ctx context.Context) error {
	_, err := f.send(ctx, request{Load: true})
	return err
}

func (f Func) send(ctx context.Context, r request) (json.RawMessage, error) {
	ctx, cancel := proc.WithDeadline(ctx)
	defer cancel()
	at, err := enter(ctx, f.Root, f.Dir, f.File)
	if err != nil {
		return nil, err
	}
	defer at.leave()
	w, err := workers.take(at.command(ctx, f.Language.worker(), f.Keys), f.Language.Interpreter())
	if err != nil {
		return nil, err
	}
	r.File, r.Name, r.Params, r.Body = at.path(f.File), f.Name, append([]string{}, f.Params...), f.Body
	got, err := w.call(ctx, r)
	if err == nil && got.Clean && at.scratch == "" {
		workers.put(w)
	} else {
		w.end()
	}
	if err == nil && f.Read != nil {
		err = f.noteRead(at.root, got.Read)
	}
	switch {
	case err != nil:
		return nil, err
	case got.Failed != "":
		return nil, errors.New(got.Failed)
	case got.Thrown != nil:
		return nil, got.Thrown
	}
	return got.Value, nil
}

func (f Func) noteRead(root string, files []string) error {
	resolved, err := filepath.EvalSymlinks(root)
	if err != nil {
		return err
	}
	for i, file := range files {
		if repo.Contains(resolved, file) {
			files[i] = filepath.Join(root, repo.Rel(resolved, file))
		}
	}
	own, err := follow(root, files, func(string) ([]string, error) { return nil, nil })
	f.Read(own)
	return err
}
