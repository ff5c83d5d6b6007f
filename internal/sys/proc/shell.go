package proc

import (
	"cmp"
	"context"
	"os/exec"
	"strings"
)

// A Policy is the host's say in how commands from eval files and models run.
type Policy struct {
	// Sandbox is a command line put before the shell's. In it, {dir} stands
	// for the folder that the command may change.
	Sandbox []string
	// PassEnv names variables that commands get besides the harmless ones.
	PassEnv []string
	// Withhold names variables that even a script with the user's keys does not get.
	Withhold []string
	// Root is the folder for {dir}, where that is not the command's own.
	Root string
	// Env holds a case's own NAME=value pairs, which only a shell gets.
	Env []string
	// Stubs is a folder that comes first on a shell's PATH.
	Stubs string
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
	argv = append(argv, shellName(), "-c", policy.Exports(dir)+script)
	return Command{Name: argv[0], Args: argv[1:], Dir: dir, Env: Env(ctx)}
}

func shellName() string {
	if _, err := exec.LookPath("bash"); err == nil {
		return "bash"
	}
	return "sh"
}
