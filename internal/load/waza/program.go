package waza

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/sys/proc"
	"github.com/evals/evals/internal/text/plain"
)

const programTimeout = 30 * time.Second

func (d *decoder) program(v node.Value) {
	config := d.fields(v, "a program grader", "command args timeout")
	words := []string{d.text(config["command"])}
	if words[0] == "" {
		return
	}
	for arg := range config["args"].Items() {
		words = append(words, d.text(arg))
	}
	script := `export WAZA_WORKSPACE_DIR="$PWD"; cd ` + proc.Quote(d.home.startOf(words)) + " || exit 127; exec"
	for _, word := range words {
		script += " " + proc.Quote(word)
	}
	run, timeout := assert.CommandSucceeds(script), cmp.Or(d.seconds(config["timeout"]), programTimeout)
	// The script has this checkout's path, so it is no part of the check's description.
	d.checkReply(config["command"].Line, assert.Func("program "+plain.ShellLine(words...), func(ctx context.Context, out assert.Output) (assert.Result, error) {
		ctx, cancel := context.WithTimeout(ctx, timeout)
		defer cancel()
		return run.Match(ctx, out)
	}))
	d.onReply[len(d.onReply)-1].NeedsShell = true
}

// startOf returns the folder that a program runs in: the nearest to the suite
// from which one of its words is a file, or else the repository's root.
func (h *home) startOf(words []string) string {
	for _, folder := range h.Folders() {
		for _, word := range words {
			if info, err := os.Stat(filepath.Join(folder, word)); err == nil && !info.IsDir() {
				return folder
			}
		}
	}
	return h.Catalog.Root
}
