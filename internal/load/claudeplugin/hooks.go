package claudeplugin

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/load/layout"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/text/lazyregexp"
	"github.com/evals/evals/internal/text/plain"
)

// No hook is run, so a verdict holds only where none would have been.
var (
	// idleEvents come after the verdict, or of what a case cannot do.
	idleEvents = strings.Fields("SessionEnd Notification Setup PreCompact PostCompact SubagentStart SubagentStop TeammateIdle WorktreeCreate WorktreeRemove")
	toolEvents = strings.Fields("PreToolUse PostToolUse PostToolUseFailure PermissionRequest")
)

// A toolHook fires on the calls of some tools.
type toolHook struct {
	at    field
	tools *regexp.Regexp
}

// readHooks reads hooks/hooks.json, and those that the manifest names or holds.
func (d *decoder) readHooks(p *plugin, at field, named gjson.Result) {
	var files []string
	if usual := filepath.Join(p.dir, "hooks", "hooks.json"); layout.Exists(usual) {
		files = append(files, usual)
	}
	for _, entry := range named.Array() {
		if entry.IsObject() {
			d.addHooks(p, at, entry)
		} else if file := d.locate(at.holding("hooks", entry.Str), p.dir); file != "" && !slices.Contains(files, file) {
			files = append(files, file)
		}
	}
	for _, file := range files {
		text, ok := d.read(at, file)
		if ok && !gjson.Valid(text) {
			d.errorf(d.startOf(file), "the plugin's hooks are not valid JSON")
		}
		d.addHooks(p, d.startOf(file), gjson.Parse(text))
	}
}

var plainNames = lazyregexp.New(`^[\w|]+$`)

func (d *decoder) addHooks(p *plugin, at field, events gjson.Result) {
	if inner := events.Get("hooks"); inner.IsObject() {
		events = inner
	}
	for event, groups := range events.ForEach {
		if !groups.IsArray() || slices.Contains(idleEvents, event.Str) {
			continue
		}
		for _, group := range groups.Array() {
			pattern := group.Get("matcher").Str
			if plainNames.MatchString(pattern) {
				pattern = "^(?:" + pattern + ")$"
			}
			tools, err := regexp.Compile(pattern)
			if err != nil { // as * is not: it stands for every tool
				tools = regexp.MustCompile("")
			}
			switch {
			case slices.Contains(toolEvents, event.Str):
				p.hooks = append(p.hooks, toolHook{at, tools})
			case event.Str != "SessionStart" || tools.MatchString("startup") || tools.MatchString("resume"):
				d.errorf(at, "a plugin's %s hook is not supported, and its cases would not be the same without it", plain.Word(event.Str))
				return
			}
		}
	}
}

// guardHooks makes an error of a run with a call that a hook would have seen.
func (d *caseDecoder) guardHooks() {
	var hooks []toolHook
	for _, p := range d.plugins {
		hooks = append(hooks, p.hooks...)
	}
	if len(hooks) == 0 {
		return
	}
	d.guard(hooks[0].at, "no call that the plugin's hooks would see", true, func(c call) error {
		names := []string{c.Name}
		if c.Name != c.made && (c.Name == "Write" || c.Name == "Edit") { // other agents do not tell these apart
			names = []string{"Write", "Edit"}
		}
		for _, hook := range hooks {
			if slices.ContainsFunc(names, hook.tools.MatchString) {
				return fmt.Errorf("the agent called %s, on which %s has a hook; to run hooks is not supported", plain.Word(c.Name), hook.at.path)
			}
		}
		return nil
	})
}

// guard adds a check that never fails. It is an error if a call would have gone otherwise in Claude Code.
func (d *caseDecoder) guard(at field, wanted string, needsPlugin bool, differs func(call) error) {
	// It must not be all that is left to pass in the run without skills.
	needsPlugin = needsPlugin || !slices.ContainsFunc(d.c.Checks, func(c spec.Check) bool { return !c.NeedsSkill })
	check := spec.Check{Line: at.line, NeedsSkill: needsPlugin, Matcher: pure{wanted, func(_ context.Context, out assert.Output) (assert.Result, error) {
		calls := d.terms.calls(out)
		for _, c := range calls {
			if err := differs(c); err != nil && (!c.Failed || !d.withholds(c.Name)) {
				return assert.Result{}, err
			}
		}
		return assert.Result{Pass: true, Found: describe(calls)}, out.HiddenCalls()
	}}}
	if at.path != d.file.Path {
		check.Path = at.path
	}
	d.c.Checks = append(d.c.Checks, check)
}
