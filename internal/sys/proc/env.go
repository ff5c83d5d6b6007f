package proc

import (
	"context"
	"os"
	"slices"
	"strings"
)

// harmless lists what ordinary tools need. It is an allow-list because a key
// can go by any name.
var harmless = []string{
	"PATH", "HOME", "USER", "LOGNAME", "SHELL", "TERM", "TZ", "TMPDIR", "TMP", "TEMP",
	"LANG", "LANGUAGE", "LC_ALL", "LC_CTYPE", "SSL_CERT_FILE", "SSL_CERT_DIR",
	"GOROOT", "GOPATH", "GOCACHE", "GOMODCACHE", "GOTOOLCHAIN",
	"SYSTEMROOT", "COMSPEC", "PATHEXT", "USERPROFILE", "APPDATA", "LOCALAPPDATA",
}

// ofRepository lists the variables by which git ties a hook to the user's
// repository. A child that had them would work on it from any folder.
var ofRepository = []string{
	"GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_INTERNAL_SUPER_PREFIX",
	"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH", "GIT_SHALLOW_FILE", "GIT_GRAFT_FILE",
	"GIT_NAMESPACE", "GIT_REPLACE_REF_BASE", "GIT_NO_REPLACE_OBJECTS", "GIT_REFLOG_ACTION", "GIT_ATTR_SOURCE",
	"GIT_CONFIG", "GIT_CONFIG_PARAMETERS", "GIT_CONFIG_COUNT",
}

// Env returns the part of this process's environment that a command may see,
// and the variables named in more.
func Env(ctx context.Context, more ...string) []string {
	var env []string
	for _, name := range slices.Concat(harmless, PolicyOf(ctx).PassEnv, more) {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	return inheritable(env)
}

// HostEnv returns the environment for the host's own program, which needs its keys.
func HostEnv(withhold ...string) []string {
	return slices.DeleteFunc(inheritable(os.Environ()), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return slices.ContainsFunc(withhold, func(held string) bool { return strings.EqualFold(held, name) }) // Windows ignores case
	})
}

// LeaveHook takes a git hook's hold on the user's repository out of this
// process's own environment, since an agent written in Go starts its own children.
func LeaveHook() {
	for _, name := range ofRepository {
		if !strings.HasPrefix(name, "GIT_CONFIG_") { // which CI uses for settings of its own
			_ = os.Unsetenv(name) // it fails only for an invalid name
		}
	}
}

// inheritable removes what no child gets, even if the host asks.
func inheritable(env []string) []string {
	return slices.DeleteFunc(env, func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		name = strings.ToUpper(name) // Windows ignores case
		return slices.Contains(ofRepository, name) || name == "EVALS_HEADERS" || name == "EVALS_JUDGE_HEADERS"
	})
}
