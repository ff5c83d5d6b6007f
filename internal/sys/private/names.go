package private

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/evals/evals/internal/text/lazyregexp"
)

var (
	// secretName matches a file or folder that holds secrets.
	secretName = anyOf(
		`\.env([._-].*)?`, `.*\.env`, `\.(envrc|flaskenv|dev\.vars|secrets|credentials)(\..*)?`,
		`.*\.(pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|keytab|secrets?|tfstate(\.\d+)?|tfvars(\.json)?)`, `id_(rsa|dsa|ecdsa|ed25519)([._-].*)?`,
		`\.(npmrc|pypirc|netrc|pgpass|htpasswd|git-credentials|dockercfg|s3cfg|boto|my\.cnf|vault-token)`, `_netrc`, `kubeconfig`,
		`\.(ssh|aws|azure|gnupg|kube|foldrun)`,
		`(.*[._-])?(secrets|credentials)(\..*)?\.(json|ya?ml|toml|ini|cfg|conf|txt|csv|xml|properties)`,
		`client_secret.*\.json`, `service[_-]?account([_-]?key)?\.json`,
	)
	// secretPath matches those whose own names are ordinary.
	secretPath = anyOf(`(.*/)?\.(docker/config\.json|codex/auth\.json|gemini/oauth_creds\.json|claude/settings\.local\.json|config/gh/hosts\.yml)`)
	// shared matches what shows only the form of a secret, or its public half.
	shared = anyOf(`.*[._-](example|sample|template|tmpl|dist)`, `(.*\.)?(example|sample|template)\.(env|json|ya?ml|toml|tfvars)`, `.*\.pub`)
	// backup matches the ending that an editor or a person gives a copy of a file or folder.
	backup = lazyregexp.New(`(?i)(?:[~#]|\.(?:~\d+~|un~|sw[l-p])|[._ -](?:bak|bkp|backup|copy|old|orig|save|te?mp)(?:[._ -]?\d+)*)+(/|$)`)

	// A vault's name is also a common one for a package, so code in it is no secret.
	vault = anyOf(`secrets`, `credentials`)
	code  = anyOf(`.*\.(go|py|[mc]?js|jsx|tsx?|rs|java|kt|scala|rb|php|cs|c|h|cc|cpp|hpp|swift|proto)`)
)

func anyOf(patterns ...string) *lazyregexp.Regexp {
	return lazyregexp.New(`(?is)^(?:` + strings.Join(patterns, "|") + `)$`)
}

// Named reports whether a slashed, relative path is named like a secret or a copy
// of one, or lies in a folder that is. A folder's path ends in a slash.
func Named(name string) bool {
	if plainlyNot(name) {
		return false
	}
	if named(name) {
		return true
	}
	original := backup.ReplaceAllString(name, "$1")
	if original == name {
		return false
	}
	// Vim also puts a dot before the name, and Emacs a #.
	dir, file := path.Split(original)
	return named(original) || named(dir+strings.TrimPrefix(file, ".")) || named(dir+strings.TrimPrefix(file, "#"))
}

// hints has a piece of each pattern above that does not start with a dot.
var hints = []string{
	"/.", "#", ".env", ".pem", ".key", ".p8", ".p12", ".pfx", ".ppk", ".jks", ".kdbx", ".tf",
	"secret", "credentials", "id_", "_netrc", "kubeconfig", "account",
}

// plainlyNot spares most of a repository's paths the patterns, which take longer than reading the file.
func plainlyNot(name string) bool {
	if strings.ContainsFunc(name, func(r rune) bool { return r > unicode.MaxASCII }) { // which may fold to ASCII
		return false
	}
	name = "/" + strings.ToLower(name)
	return !slices.ContainsFunc(hints, func(hint string) bool { return strings.Contains(name, hint) })
}

func named(name string) bool {
	_, file := path.Split(name)
	for part := range strings.SplitSeq(name, "/") {
		if secretName.MatchString(part) && !shared.MatchString(part) ||
			vault.MatchString(part) && file != "" && !code.MatchString(file) && !shared.MatchString(file) {
			return true
		}
	}
	return secretPath.MatchString(name)
}
