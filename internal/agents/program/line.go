package program

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/evals/evals/internal/text/lazyregexp"
	"github.com/evals/evals/internal/text/secret"
)

// localPart matches a URL's address, or the folders of an absolute path, amid other text.
var localPart = lazyregexp.New(`https?://[^/\s'"]*|(^|[\s='">])/[^\s'"]*/`)

// portableLine returns argv without what differs from one machine to the next:
// addresses, absolute folders and keys. Recordings hold its digest, so these
// rules can never change.
func portableLine(argv []string) string {
	words := make([]string, len(argv))
	for i, word := range argv {
		name, _, assigns := strings.Cut(word, "=")
		switch {
		case i > 0 && strings.HasPrefix(argv[i-1], "-") && !strings.Contains(argv[i-1], "=") && secret.Named(argv[i-1]):
		case assigns && secret.Named(name):
			words[i] = name
		case i == 0 || filepath.IsAbs(word):
			words[i] = strings.TrimSuffix(filepath.Base(word), ".exe")
		default:
			words[i] = localPart.ReplaceAllString(word, "$1")
		}
	}
	return fmt.Sprintf("%q", words)
}

// modelVariables finds assignments such as MODEL_KEY=large. They are named like
// keys, so portableLine drops them, and yet they may choose the model.
func modelVariables(argv []string) map[string]string {
	found := map[string]string{}
	for _, word := range argv {
		if name, value, _ := strings.Cut(word, "="); secret.Named(name) && secret.MayChoose(name) {
			found[name] = value
		}
	}
	return found
}
