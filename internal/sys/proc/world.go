package proc

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/evals/evals/internal/text/lazyregexp"
)

var (
	reserved = lazyregexp.New(`(?i)^(` +
		// Where programs, libraries and their settings are found.
		`(.*_)?HOME|PATH|PATHEXT|CDPATH|FPATH|USERPROFILE|(LOCAL)?APPDATA|SYSTEMROOT|COMSPEC|TMPDIR|TMP|TEMP|PWD|XDG_.*|` +
		// What a loader or a runtime acts on.
		`(LD|DYLD|GCONV|GLIBC|OPENSSL|NPM_CONFIG|YARN|BUN|DENO|PIP|UV|GEM|BUNDLE|DOTNET|CORECLR|COR|LUA|CGO)_.*|LOCPATH|NLSPATH|CLASSPATH|` +
		`NODE_(OPTIONS|PATH|EXTRA_CA_CERTS|TLS_.*|REPL_.*|COMPILE_CACHE)|(PYTHON|PERL|RUBY|PHP).*|.*JAVA.*_OPT(ION)?S|GO(FLAGS|ROOT|PATH|ENV|WORK|TOOLCHAIN|CACHE.*|MODCACHE)|` +
		`GIT_(CONFIG.*|EXEC_PATH|SSH.*|SSL.*|EXTERNAL_DIFF|TEMPLATE_DIR)|.*ASKPASS|` +
		// What a shell evaluates.
		`BASH.*|ENV|SHELL|SHELLOPTS|ZDOTDIR|IFS|PS[0-4]|PROMPT_COMMAND|OPTIND|S?RANDOM|HISTCMD|SECONDS|LINENO|MAILCHECK|E?UID|PPID|` +
		// Where a request goes, and who can read it.
		`.*PROXY|SSL.*|.*CA_BUNDLE|HOSTALIASES|RES_OPTIONS|LOCALDOMAIN|(EVALS|OPENAI|ANTHROPIC|CLAUDE|CODEX|GEMINI|AZURE_OPENAI|GOOGLE_(API|GEMINI|GENAI|VERTEX))_.*` +
		`)$`)
	connecting = lazyregexp.New(`(?i)(KEY|TOKEN|SECRET|PASSWORD|CREDENTIALS?|AUTH|HEADERS|URL|URI|ENDPOINT|HOST|HOSTNAME|DOMAIN|_BASE|SERVER|GATEWAY|ADDR|ADDRESS|_PORT|CONFIG|PROFILE)(_|$)|` +
		// What another program runs.
		`(^|_)(EDITOR|VISUAL|PAGER|BROWSER|COMMAND|CMD|LESSOPEN|LESSCLOSE|MAKEFLAGS|MAKEFILES|WRAPPER)$|^(CC|CXX)$`)
)

// Reserved reports whether a variable is one that an eval file may never set.
func Reserved(name string) bool {
	return reserved.MatchString(name) || slices.Contains(ofRepository, strings.ToUpper(name))
}

// Connects reports whether a NAME=value pair looks like a key, an address or a command.
// A case may give one to its commands, but not to a program that has the user's keys.
func Connects(pair string) bool {
	name, value, _ := strings.Cut(pair, "=")
	return connecting.MatchString(name) || strings.Contains(value, "://")
}

// Quote returns text as one word of a shell's.
func Quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// Exports returns the shell code that gives a shell, started in dir, the case's
// variables and stubs. As code, they pass into any sandbox, and never reach the
// program that starts the shell. dir is empty where it is not known.
func (p Policy) Exports(dir string) string {
	var code strings.Builder
	for _, pair := range p.Env {
		code.WriteString("export " + Quote(pair) + "; ")
	}
	if stubs := p.Stubs; stubs != "" {
		if rel, err := filepath.Rel(dir, stubs); err == nil && len(p.Sandbox) > 0 { // which may mount the folder elsewhere
			stubs = "./" + rel
		}
		// Without its stubs, a command would reach the real programs.
		fmt.Fprintf(&code, `PATH=$(cd %s && pwd):$PATH || exit 127; export PATH; `, Quote(filepath.ToSlash(stubs)))
	}
	return code.String()
}

// Stub returns a program that runs script with its own arguments and with
// values. Whoever calls it, it sees only the variables that a command may, and
// the real programs, so that it can pass a call on.
func Stub(ctx context.Context, name, script string, values []string) string {
	policy := PolicyOf(ctx)
	words := []string{"exec", "env", "-i"}
	for _, variable := range slices.Concat(harmless, policy.PassEnv) {
		if shellVariable.MatchString(variable) {
			words = append(words, fmt.Sprintf(`${%s+"%[1]s=$%[1]s"}`, variable))
		}
	}
	for _, word := range slices.Concat(policy.Env, values, []string{shellName(), "-c", script, name}) {
		words = append(words, Quote(word))
	}
	return "#!/bin/sh\n" + `PATH=${PATH##*"${0%/*}":}` + "\n" + strings.Join(words, " ") + ` "$@"` + "\n"
}

var shellVariable = lazyregexp.New(`^[A-Za-z_]\w*$`)

// WriteProgram writes an executable file. A child forked meanwhile would hold it
// open for writing, and it could not be started.
func WriteProgram(name, text string) error {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return os.WriteFile(name, []byte(text), 0o777)
}
