package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/evals/evals/internal/project/config"
	"github.com/evals/evals/internal/project/manifest"
	"github.com/evals/evals/internal/text/overview"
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
	page := a.newPage()
	for _, e := range events {
		showEvent(page, e)
	}
	if !page.Whole() {
		page.Restart()
		for _, e := range slices.Backward(events) {
			page.List("earlier change").Add(overview.Entry{Text: fmt.Sprintf("%s: %s; wrote %s, deleted %d",
				eventTitle(e), plain.Count(len(e.Targets), "target"), plain.Count(len(e.Written), "file"), len(e.Deleted))})
		}
	}
	return a.printPage(page)
}

func showEvent(page *overview.Page, e manifest.Event) {
	page.Keep(eventTitle(e))
	for _, step := range e.Targets {
		page.Linef("  target %s %s", step.ID, step.Change)
	}
	for _, file := range e.Written {
		page.Linef("  wrote %s", file)
	}
	for _, file := range e.Deleted {
		page.Linef("  deleted %s", file)
	}
}

func eventTitle(e manifest.Event) string {
	return plain.Line(e.Date.Format(time.DateTime) + " " + strings.TrimSpace(e.Command+" "+plain.Cut(e.Commit, 10)))
}
