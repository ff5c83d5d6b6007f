package git

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// userSettings returns the variables that say where the user's settings are,
// and so which files git ignores and which repositories it trusts.
func userSettings() []string {
	return slices.DeleteFunc(os.Environ(), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return name != "XDG_CONFIG_HOME" && (!strings.HasPrefix(name, "GIT_CONFIG_") || name == "GIT_CONFIG_PARAMETERS")
	})
}

// pristine returns the variables that replace the user's settings.
func pristine() []string {
	env := []string{"GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull}
	for _, role := range []string{"GIT_AUTHOR", "GIT_COMMITTER"} {
		env = append(env, role+"_NAME=evals", role+"_EMAIL=evals@localhost", role+"_DATE=2000-01-01T00:00:00Z")
	}
	return env
}

// HasUserSettings reports, without running git, whether the user has any
// settings for it, which may name files to ignore.
func HasUserSettings() bool {
	home, _ := os.UserHomeDir() // with none, nothing is found there
	return os.Getenv("GIT_CONFIG_GLOBAL") != "" || exists(home, ".gitconfig") ||
		exists(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "git")
}
