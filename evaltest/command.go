package evaltest

import (
	"context"
	"os"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/evals/evals/internal/engine/runner"
	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/sys/repo"
	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/text/plain"
)

// A goTest writes commands that run one of this package's tests from the
// module's root.
type goTest struct {
	module string // the root, or "" outside a module
	pkg    string
	tags   []string // this binary's own build tags, less ours
	env    string   // the variables that decide which cases run, and how
	isLive bool
}

func newGoTest() goTest {
	g := goTest{pkg: ".", env: runner.Variables(result.Choice{}), isLive: tape.Check(context.Background()) == nil}
	if cwd, err := os.Getwd(); err == nil {
		if g.module, _ = repo.Above(cwd, "go.mod"); g.module != "" && g.module != cwd {
			g.pkg = "./" + repo.Rel(g.module, cwd)
		}
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			if setting.Key == "-tags" {
				g.tags = slices.DeleteFunc(strings.Split(setting.Value, ","), func(tag string) bool { return tag == tape.Tag })
			}
		}
	}
	return g
}

func (g goTest) plain(test string) string { return g.line(test, g.tags, "") }

func (g goTest) live(test string) string {
	return g.line(test, append(slices.Clip(g.tags), tape.Tag), " -count=1 -timeout 0")
}

func (g goTest) record(test string) string { return "EVALS_RECORD=1 " + g.live(test) }

func (g goTest) line(test string, tags []string, flags string) string {
	if len(tags) > 0 {
		flags = " -tags " + strings.Join(tags, ",") + flags
	}
	return g.env + "go test" + flags + " " + plain.ShellWord(g.pkg) + " " + plain.RunFlag(test)
}
