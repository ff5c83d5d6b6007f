package assertion

import (
	"errors"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/load/promptfoo/code"
	"github.com/evals/evals/internal/load/promptfoo/nunjucks"
	"github.com/evals/evals/internal/text/lazyregexp"
)

var typedCell = lazyregexp.New(`(?s)^(not-)?(` + strings.Join(allTypes, "|") + `)(?:\((\d+(?:\.\d+)?)\))?(:.*)?$`)

// cellThresholds are the defaults of the types whose cells may give a threshold. Other types drop it.
var cellThresholds = map[string]string{"similar": "0.8", "cost": "0.75", "latency": "0.75", "levenshtein": "0.75"}

// FromCell returns the assertion that a CSV's __expected cell stands for, as a map at line.
func FromCell(cell string, line int) node.Value {
	m := &yaml.Node{Kind: yaml.MappingNode, Tag: "!!map", Line: line}
	set := func(key string, value *yaml.Node) { m.Content = append(m.Content, node.Literal(key, line), value) }
	name, threshold, value, hasValue := splitCell(cell)
	set("type", node.Literal(name, line))
	if hasValue {
		set("value", cellValue(name, value, line))
	}
	if threshold != "" {
		set("threshold", &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!float", Value: threshold, Line: line})
	}
	return node.Value{Node: m}
}

func splitCell(cell string) (name, threshold, value string, hasValue bool) {
	switch prefix, rest, cut := strings.Cut(cell, ":"); {
	case cut && (prefix == "fn" || prefix == "eval"):
		return "javascript", "", nunjucks.Trim(rest), true
	case cut && prefix == "grade":
		return "llm-rubric", "", rest, true
	case strings.HasPrefix(cell, fileScheme) && code.Names(cell):
		if strings.HasSuffix(cell, ".py") || strings.Contains(cell, ".py:") {
			return "python", "", cell, true
		}
		return "javascript", "", cell, true
	}
	match := typedCell.FindStringSubmatch(cell)
	if match == nil {
		return "equals", "", cell, true
	}
	if threshold = cellThresholds[match[2]]; threshold != "" && match[3] != "" {
		threshold = match[3]
	}
	value, hasValue = strings.CutPrefix(match[4], ":")
	if !strings.HasSuffix(match[2], "-json") { // indentation counts in a schema
		value = nunjucks.Trim(value)
	}
	return match[1] + match[2], threshold, value, hasValue
}

// cellValue splits a list before its items are rendered. One that cannot be split fails when it is read.
func cellValue(name, value string, line int) *yaml.Node {
	if strings.HasSuffix(name, "-any") || strings.HasSuffix(name, "-all") {
		if items, err := splitAtCommas(value); err == nil {
			list := &yaml.Node{Kind: yaml.SequenceNode, Tag: "!!seq", Line: line}
			for _, item := range items {
				list.Content = append(list.Content, node.Literal(item.Value, line))
			}
			return list
		}
	}
	return node.Literal(value, line)
}

var (
	// quotedItem never gives back a doubled quote, or an escaped one, to close with.
	quotedItem = lazyregexp.New(`(?s)^"((?:\\.|""|[^"\\])*)(")?`)
	unescape   = strings.NewReplacer(`\"`, `"`, `\\`, `\`, `""`, `"`)
)

// splitAtCommas trims each item and drops the empty ones. One in double quotes is kept as it is.
func splitAtCommas(text string) (items []node.Value, _ error) {
	for {
		if text = strings.TrimLeftFunc(text, func(r rune) bool { return r == ',' || nunjucks.IsSpace(r) }); text == "" {
			return items, nil
		}
		match := quotedItem.FindStringSubmatch(text)
		if match == nil {
			item, rest, _ := strings.Cut(text, ",")
			items, text = append(items, literal(nunjucks.Trim(item))), rest
			continue
		}
		switch text = strings.TrimLeftFunc(text[len(match[0]):], nunjucks.IsSpace); {
		case match[2] == "":
			return nil, errors.New("a quoted item has no closing quote")
		case text != "" && text[0] != ',':
			return nil, errors.New("a comma must follow a quoted item")
		}
		items = append(items, literal(unescape.Replace(match[1])))
	}
}
