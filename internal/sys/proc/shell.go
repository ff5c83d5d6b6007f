package proc

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// A Policy is the host's say in how commands from eval files and models run.
type Policy struct {
	// Sandbox is a command line put before the shell's. In it, {dir} stands
	// for the folder that the command may change.
	Sandbox []string
	// PassEnv names variables that commands get besides the harmless ones.
	PassEnv []string
	// Root is the folder for {dir}, where that is not the command's own.
	Root string
}

type policyKey struct{}

// WithPolicy applies p to [Shell] and [Env] under ctx.
func WithPolicy(ctx context.Context, p Policy) context.Context {
	return context.WithValue(ctx, policyKey{}, p)
}

// PolicyOf returns the context's Policy, or the zero one.
func PolicyOf(ctx context.Context) Policy {
	p, _ := ctx.Value(policyKey{}).(Policy)
	return p
}

// Shell returns the Command that runs script in dir, with [Env] and inside the
// context's sandbox. The shell is bash where there is one, else sh.
func Shell(ctx context.Context, dir, script string) Command {
	policy := PolicyOf(ctx)
	var argv []string
	for _, word := range policy.Sandbox {
		argv = append(argv, strings.ReplaceAll(word, "{dir}", cmp.Or(policy.Root, dir)))
	}
	argv = append(argv, shellName(), "-c", script)
	return Command{Name: argv[0], Args: argv[1:], Dir: dir, Env: Env(ctx)}
}

func shellName() string {
	if _, err := exec.LookPath("bash"); err == nil {
		return "bash"
	}
	return "sh"
}

// harmless lists what ordinary tools need. It is an allow-list because a key
// can go by any name.
var harmless = []string{
	"PATH", "HOME", "USER", "LOGNAME", "SHELL", "TERM", "TZ", "TMPDIR", "TMP", "TEMP",
	"LANG", "LANGUAGE", "LC_ALL", "LC_CTYPE", "SSL_CERT_FILE", "SSL_CERT_DIR",
	"GOROOT", "GOPATH", "GOCACHE", "GOMODCACHE", "GOTOOLCHAIN",
	"SYSTEMROOT", "COMSPEC", "PATHEXT", "USERPROFILE", "APPDATA", "LOCALAPPDATA",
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
	return env
}
