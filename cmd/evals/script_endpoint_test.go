package main

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/evals/evals/internal/testutil/scripted"
)

// An endpoint is a script's server. It keeps its address when its behaviour changes.
type endpoint struct {
	*scripted.Server
	script  atomic.Pointer[scripted.Script]
	counted int
}

type endpointKey struct{}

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

func started(ts *testscript.TestScript) *endpoint {
	e := ts.Value(endpointKey{}).(*endpoint)
	if e.Server == nil {
		ts.Fatalf("no endpoint was started")
	}
	return e
}

func (e *endpoint) uncounted() []scripted.Request { return e.Requests()[e.counted:] }

func cmdRequests(ts *testscript.TestScript, args []string) {
	e := started(ts)
	got := e.uncounted()
	if len(args) > 1 {
		got = slices.DeleteFunc(got, func(req scripted.Request) bool { return !req.IsJudge() })
	} else {
		e.counted += len(got)
	}
	if want := number(ts, args[0]); len(got) != want {
		ts.Fatalf("%d requests, want %d", len(got), want)
	}
}

func cmdSent(ts *testscript.TestScript, _ []string) {
	stdout := ts.Stdout()
	for _, req := range started(ts).uncounted() {
		fmt.Fprintln(stdout, strings.TrimSpace(req.Body))
	}
}
