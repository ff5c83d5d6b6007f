package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/evals/evals/internal/project/config"
	"github.com/evals/evals/internal/project/manifest"
	"github.com/evals/evals/internal/text/plain"
)

func (a *app) printManifestHistory(dir string, format *format) error {
	abs, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	settings, _ := config.Load(abs) // only its place matters here
	events, warnings, err := manifest.History(settings.Base)
	if err != nil {
		return err
	}
	if format.isJSON() {
		return a.printJSON(struct {
			Events   []manifest.Event `json:"events"`
			Warnings []string         `json:"warnings"`
		}{orEmpty(events), orEmpty(warnings)})
	}
	for _, warning := range warnings {
		a.warn(warning)
	}
	if len(events) == 0 {
		fmt.Fprintln(a.stderr, "the manifest has no history; evals init starts one")
	}
	for _, e := range events {
		a.linef("%s %s", e.Date.Format(time.DateTime), strings.TrimSpace(e.Command+" "+plain.Cut(e.Commit, 10)))
		for _, step := range e.Targets {
			a.linef("  target %s %s", step.ID, step.Change)
		}
		a.list("  wrote", e.Written)
		a.list("  deleted", e.Deleted)
	}
	return nil
}
