package yamlmap

import (
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/evals/evals/internal/text/lazyregexp"
)

// standIn is a private-use character, which the library takes for a letter.
const standIn = "\ue03f"

var questionInText = lazyregexp.New(`[^\s\[{,?-] *\?+`)

// withQuestionMarks reads {q: Why?}, which YAML 1.2 allows and the library
// refuses. It returns nil if text has another mistake.
func withQuestionMarks(text string) *yaml.Node {
	if !strings.Contains(text, "?") || strings.Contains(text, standIn) {
		return nil
	}
	root, err := decode(questionInText.ReplaceAllStringFunc(text, func(found string) string { return strings.ReplaceAll(found, "?", standIn) }))
	if err != nil {
		return nil
	}
	restoreQuestionMarks(root)
	return root
}

func restoreQuestionMarks(n *yaml.Node) {
	n.Value = strings.ReplaceAll(n.Value, standIn, "?")
	for _, child := range n.Content {
		restoreQuestionMarks(child)
	}
}
