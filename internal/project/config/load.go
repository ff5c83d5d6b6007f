package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/evals/evals/internal/sys/repo"
)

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
func Load(dir string) (Config, error) {
	c := Default()
	c.Base = repo.Root(dir)
	errs := c.readNearest(dir, c.Base)
	return c, errors.Join(append(errs, c.readEnv()...)...)
}

func (c *Config) readNearest(dir, root string) []error {
	for _, zoto := range []bool{false, true} {
		folder := ".evals"
		if zoto {
			folder = filepath.Join(".zoto", "eval-system")
		}
		base, paths := nearest(dir, root, folder)
		if len(paths) == 0 {
			continue
		}
		c.Base, c.Path = base, paths[0]
		errs := c.readFile(zoto)
		if len(paths) > 1 {
			errs = append(errs, &Error{paths[1], 1, "this file is not read, because config.yml is beside it; keep one of the two"})
		}
		return errs
	}
	return nil
}

// nearest finds the first place from dir up to root whose folder has settings.
func nearest(dir, root, folder string) (base string, paths []string) {
	for base = dir; ; base = filepath.Dir(base) {
		for _, name := range []string{"config.yml", "config.yaml"} {
			path := filepath.Join(base, folder, name)
			if _, err := os.Lstat(path); err == nil {
				paths = append(paths, path)
			}
		}
		if len(paths) > 0 || base == root || base == filepath.Dir(base) {
			return base, paths
		}
	}
}
