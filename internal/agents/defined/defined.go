// Package defined makes agents of the definitions in the settings.
package defined

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/evals/evals/internal/agents"
	"github.com/evals/evals/internal/agents/program"
	"github.com/evals/evals/internal/agents/service"
	"github.com/evals/evals/internal/project/config"
)

// Agent returns the agent that the settings define under name.
func Agent(settings *config.Config, name string) (agents.Agent, bool) {
	d, ok := settings.Definitions()[name]
	if !ok {
		return nil, false
	}
	var known *agents.Known
	switch {
	case d.Use != "":
		known = newBuiltIn(settings, name, d)
	case d.IsProgram():
		known = newProgram(settings, d)
	default:
		known = service.New(d.Service)
	}
	known.Name, known.Files = name, patterns(settings.Base, known.Files)
	return known, true
}

func newProgram(settings *config.Config, d config.Definition) *agents.Known {
	known := program.New(program.Config{Argv: d.Command, JSON: d.JSON, Dir: settings.Base, Withhold: ServiceKeys(settings)})
	known.Files = slices.DeleteFunc(known.Files, func(file string) bool { return installed(filepath.Join(settings.Base, file)) })
	for i, file := range known.Files {
		known.Files[i] = agents.Literal(file)
	}
	known.Files = append(known.Files, d.Files...)
	known.Settings["version"] = d.Version
	if d.JSON {
		known.Settings["json"] = "on"
	}
	// The settings say all that it is, so any test may replay it, and the command too.
	known.Private, known.Paid = false, !d.Free
	if !d.Free {
		known.Answer = program.Metered(known.Answer)
	}
	return known
}

// ServiceKeys names the variables that are for the services alone.
func ServiceKeys(settings *config.Config) (names []string) {
	for _, d := range settings.Definitions() {
		names = append(names, service.Keys(d.Service)...)
	}
	return slices.DeleteFunc(names, func(name string) bool { return slices.Contains(settings.PassEnv, name) })
}

// installed reports whether a package manager made file, which a machine that only replays need not have.
func installed(file string) bool {
	_, err := os.Stat(filepath.Join(file, "..", "..", "pyvenv.cfg"))
	return err == nil || strings.Contains(filepath.ToSlash(file), "/node_modules/")
}

// patterns returns globs that are written from base, for use from any folder.
func patterns(base string, globs []string) []string {
	all := slices.Clone(globs)
	for i, glob := range all {
		if !filepath.IsAbs(glob) {
			all[i] = filepath.Join(agents.Literal(base), glob)
		}
	}
	return all
}

// Check returns the mistakes in the definitions, each a [config.Error].
func Check(settings *config.Config) error {
	var errs []error
	all := settings.Definitions()
	for _, name := range slices.Sorted(maps.Keys(all)) {
		d := all[name]
		if d.Lines == nil {
			continue
		}
		report := func(key string, err error) {
			errs = append(errs, &config.Error{Path: settings.Path, Line: cmp.Or(d.Lines[key], d.Lines[""]), Message: fmt.Sprintf("%s.%s: %v", d.Key, key, err)})
		}
		for i, glob := range patterns(settings.Base, d.Files) {
			if matches, err := doublestar.FilepathGlob(glob); err != nil || len(matches) == 0 {
				report("files", fmt.Errorf("no file matches %q, from the folder that holds .evals", d.Files[i]))
			}
		}
		if d.URL != "" && d.Use == "" {
			for _, mistake := range service.Check(d.Service) {
				report(mistake.Key, mistake.Err)
			}
		}
	}
	return errors.Join(errs...)
}
