package yamlmap

import (
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/evals/evals/internal/text/plain"
)

// CodeFence is the message for text that was pasted with its markdown fence.
const CodeFence = "a markdown code fence is around the text; remove its ``` lines"

// A SyntaxError says why a text is not one YAML document.
type SyntaxError struct {
	Line    int // from 1
	Message string
}

// Document returns the root of text's one document, which is null if there is
// none. It checks only the syntax: an alias may hold itself, and a key repeat.
func Document(text string) (*yaml.Node, *SyntaxError) {
	root := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null", Line: 1}
	decoder := yaml.NewDecoder(strings.NewReader(text))
	for {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, explain(text, err)
		case document.Content[0].Tag == "!!null": // a stray "---"
		case root.Tag != "!!null":
			return nil, &SyntaxError{document.Line, "a second YAML document starts here; give each one its own file"}
		default:
			root = document.Content[0]
		}
	}
}

var (
	yamlPosition = regexp.MustCompile(`^yaml: (?:unmarshal errors:\s+)?(?:line (\d+): )?`)
	// The library counts lines from 0 in these, its parser's errors, and from 1
	// in its scanner's.
	yamlParserError = regexp.MustCompile(`^did not find expected (key|node content|'-'|',' or|<document)`)
)

// position splits the library's first error into its line, or 0, and its message.
func position(err error) (line int, message string) {
	message = err.Error()
	if match := yamlPosition.FindStringSubmatch(message); match != nil {
		message, _, _ = strings.Cut(message[len(match[0]):], "\n")
		line, _ = strconv.Atoi(match[1])
	}
	return line, message
}

func explain(text string, err error) *SyntaxError {
	line, message := position(err)
	if yamlParserError.MatchString(message) {
		line++
	}
	switch {
	case strings.HasPrefix(strings.TrimSpace(text), "```"):
		message = CodeFence
	case strings.Contains(text, ":\u00a0"):
		before, _, _ := strings.Cut(text, ":\u00a0")
		line, message = strings.Count(before, "\n")+1, "a no-break space follows the colon; type a plain space"
	case strings.Contains(text, "\n\u00a0"):
		message += "; indent with plain spaces, not no-break ones"
	case strings.Contains(message, "alphabetic or numeric"), strings.Contains(message, "unknown anchor"):
		message += "; quote a value that starts with * or &"
	case strings.HasPrefix(message, "mapping values are not allowed"):
		message += `; quote a value that holds ": ", and check the indentation`
	case strings.HasPrefix(message, "did not find expected key"):
		message += "; in the block that starts here, check the indentation, and that a quoted value ends with its quote"
	case strings.HasPrefix(message, "found character that cannot start any token"):
		message += "; indent with spaces, not tabs, and quote a value that starts with @, % or `"
	}
	return &SyntaxError{max(line, 1), "invalid YAML: " + plain.Line(message)}
}
