package config

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/evals/evals/internal/sys/repo"
)

const zotoFolder = ".zoto/eval-system"

// An Error is a mistake in the settings.
type Error struct {
	Path    string // absolute; empty for an environment variable
	Line    int    // from 1
	Message string
}

func (e *Error) Error() string {
	if e.Path == "" {
		return e.Message
	}
	return fmt.Sprintf("%s:%d: %s", e.Path, e.Line, e.Message)
}

// Errors lists the mistakes in an error from [Load].
func Errors(err error) []*Error {
	if err == nil {
		return nil
	}
	var joined interface{ Unwrap() []error }
	if errors.As(err, &joined) {
		var all []*Error
		for _, part := range joined.Unwrap() {
			all = append(all, Errors(part)...)
		}
		return all
	}
	var one *Error
	if !errors.As(err, &one) {
		one = &Error{Message: err.Error()}
	}
	return []*Error{one}
}

// Default returns the settings in force where nothing is set.
func Default() Config {
	return Config{
		Version:     version,
		Concurrency: 8,
		Timeout:     5 * time.Minute,
		Trials:      1,
		PassRate:    1,
		SkillLimits: SkillLimits{TokenBudget: 5000, TriggerAccuracy: 0.9},
		Analyser:    Analyser{Concurrency: 4, MaxCalls: 50},
		Runs:        Runs{Retention: 30},
		Update: Update{
			Rules:                     DriftRules{true, true, true, true, true},
			PreserveUserAuthoredCases: true,
			WriteMetaMarker:           true,
		},
	}
}

// Load returns the settings for dir, an absolute path: the defaults, then the
// nearest settings file, then the environment. A bad value is reported and left
// as it was, so the Config is usable even with an error.
//
// An empty variable counts as unset. Keys may be in any letter case, with or
// without dashes and underscores.
func Load(dir string) (Config, error) {
	c := Default()
	c.Base = repo.Root(dir)
	errs := c.readNearest(dir, c.Base)
	return c, errors.Join(append(errs, c.readEnv()...)...)
}

// readNearest reads the first settings file from dir up to root: ours, or else zoto's.
func (c *Config) readNearest(dir, root string) []error {
	for _, folder := range []string{".evals", zotoFolder} {
		yml, yaml := filepath.Join(folder, "config.yml"), filepath.Join(folder, "config.yaml")
		base, ok := repo.Above(dir, yml, yaml)
		if !ok || !repo.Contains(root, base) {
			continue
		}
		paths := slices.DeleteFunc([]string{filepath.Join(base, yml), filepath.Join(base, yaml)}, func(path string) bool {
			_, err := os.Lstat(path)
			return err != nil
		})
		c.Base, c.Path = base, cmp.Or(paths...)
		errs := c.readFile(folder == zotoFolder)
		if len(paths) > 1 {
			errs = append(errs, &Error{paths[1], 1, "this file is not read, because config.yml is beside it; keep one of the two"})
		}
		return errs
	}
	return nil
}
