package promptfoo

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/evals/evals/internal/load/layout"
	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/load/promptfoo/code"
	"github.com/evals/evals/internal/load/promptfoo/nunjucks"
	"github.com/evals/evals/internal/text/lazyregexp"
	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/text/textfile"
)

// An expansion holds the variables that give a case for each of their values.
type expansion []choice

type choice struct {
	name   string
	values []node.Value
}

// expand finds the lists and globs in a test's variables. A glob that matches
// nothing stays as it is, and fails when it is read.
func (c *config) expand(vars node.Value, options written) (e expansion) {
	if code.IsTruthy(get(options.Value, "disableVarExpansion")) {
		return nil
	}
	for key, value := range vars.Pairs() {
		var values []node.Value
		if value.IsList() && len(value.Content) > 0 && (node.Value{Node: value.Content[0]}).IsString() {
			values = slices.Collect(value.Items())
		} else if isFileURL(value) && isGlob(value.Value) {
			found, _ := c.files.glob(c.files.beside(value.Value))
			for _, at := range found {
				values = append(values, text(fileURL+at.name, value.Line))
			}
		}
		if values != nil {
			e = append(e, choice{key.Value, values})
		}
	}
	return e
}

// size counts the combinations, as far as is needed to see that there are too many.
func (e expansion) size() int {
	n := int64(1)
	for _, c := range e {
		n = min(n*int64(len(c.values)), maxExpansion/caseBytes+1)
	}
	return int(n)
}

// pick returns the i'th combination. The last variable changes fastest.
func (e expansion) pick(i int) node.Value {
	values := make([]node.Value, len(e))
	for j, c := range slices.Backward(e) {
		values[j], i = c.values[i%len(c.values)], i/len(c.values)
	}
	picked := newMap(1)
	for j, c := range e {
		add(picked, c.name, values[j])
	}
	return picked
}

// codeIn yields the variables that code makes.
func codeIn(vars node.Value) iter.Seq2[string, string] {
	return func(yield func(name, ref string) bool) {
		for key, value := range vars.Pairs() {
			if isFileURL(value) && code.Names(value.Value) && !yield(key.Value, value.Value) {
				return
			}
		}
	}
}

var mediaEnding = lazyregexp.New(`(?i)^\.(pdf|jpe?g|png|gif|bmp|webp|svg|mp[34]|webm|ogg|mov|avi|wmv|mkv|m4[av]|wav|aac|flac|wma|aiff|opus)$`)

// loadFiles returns vars with each file:// that is not code replaced by the file's text.
func (c *config) loadFiles(vars node.Value) (node.Value, error) {
	var failed error
	vars = mapValues(vars, func(name string, value node.Value) node.Value {
		if value.IsString() && strings.HasPrefix(value.Value, "package:") {
			failed = fmt.Errorf("the variable %s is from a package, which is not supported", plain.Word(name))
		}
		if !isFileURL(value) || code.Names(value.Value) || failed != nil {
			return value
		}
		content, err := c.fileText(c.files.beside(value.Value))
		if err != nil {
			failed = fmt.Errorf("the variable %s: %w", plain.Word(name), err)
			return value
		}
		return text(content, value.Line)
	})
	return vars, failed
}

func (c *config) fileText(at place) (string, error) {
	read, _ := c.texts.LoadOrStore(at, sync.OnceValues(func() (string, error) { return c.readText(at) }))
	return read.(func() (string, error))()
}

func (c *config) readText(at place) (string, error) {
	if mediaEnding.MatchString(path.Ext(at.name)) {
		return "", errors.New("images, sound, video and PDF are not supported")
	}
	file, err := c.files.open(at, material)
	if err != nil {
		return "", err
	}
	if format := layout.FormatOf(at.name); format != layout.YAML && format != layout.EvalYAML {
		return strings.TrimSpace(file.Text), nil
	}
	root, errs := parse(file)
	if errs != nil {
		return "", fmt.Errorf("%s:%d: %s", file.Path, errs[0].Line, errs[0].Message)
	}
	return nunjucks.JSON(root)
}

// runVariables returns vars with the values that code makes. Each sees those before it.
func (c *config) runVariables(ctx context.Context, given, vars node.Value, with code.Context) (node.Value, error) {
	for name, file := range codeIn(given) {
		ref, err := code.Open(c.file, file)
		if err != nil {
			return vars, err
		}
		with.Vars = vars
		value, err := ref.Variable(ctx, name, with)
		if err != nil {
			return vars, fmt.Errorf("the variable %s: %w", plain.Word(name), err)
		}
		made := newMap(vars.Line)
		add(made, name, value)
		vars = merge(vars, made)
	}
	return vars, nil
}

var simpleVariable = lazyregexp.New(`\{\{\s*(\w+)\s*\}\}`)

// resolve cuts one newline from each string, and fills variables into each other
// as promptfoo does: the first placeholder of each, five times over.
func resolve(vars node.Value) (node.Value, error) {
	const passes = 5
	vars = mapValues(vars, func(_ string, value node.Value) node.Value {
		if value.IsString() && strings.HasSuffix(value.Value, "\n") {
			return text(strings.TrimSuffix(value.Value, "\n"), value.Line)
		}
		return value
	})
	var current map[string]node.Value // made for the first placeholder
	var failed error
	added := 0
	fill := func(name string, value node.Value) node.Value {
		if !value.IsString() || failed != nil || !strings.Contains(value.Value, "{{") {
			return value
		}
		if current == nil {
			current = map[string]node.Value{}
			for key, value := range vars.Pairs() {
				current[key.Value] = value
			}
		}
		at := simpleVariable.FindStringSubmatchIndex(value.Value)
		if at == nil || current[value.Value[at[2]:at[3]]].Node == nil {
			return value
		}
		var with string
		with, failed = nunjucks.String(current[value.Value[at[2]:at[3]]])
		if added += len(with) + len(value.Value)*(1+strings.Count(with, "$&")+strings.Count(with, "$`")+strings.Count(with, "$'")); added > textfile.MaxSize {
			failed = fmt.Errorf("the variables expand past the limit of %d MiB", textfile.MaxSize>>20)
			return value
		}
		before, match, after := value.Value[:at[0]], value.Value[at[0]:at[1]], value.Value[at[1]:]
		with = strings.NewReplacer("$$", "$", "$&", match, "$`", before, "$'", after).Replace(with) // as in String.prototype.replace
		current[name] = text(before+with+after, value.Line)
		return current[name]
	}
	for range passes {
		vars = mapValues(vars, fill)
	}
	return vars, failed
}
