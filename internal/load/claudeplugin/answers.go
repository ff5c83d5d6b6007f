package claudeplugin

import (
	"cmp"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/evals/evals/internal/agents/mock"
	"github.com/evals/evals/internal/text/lazyregexp"
	"github.com/evals/evals/internal/text/textfile"
)

var (
	placeholder = lazyregexp.New(`\{\{\s*(?:input\.([\w.-]+)|file:((?:[^{}\n]|\{input\.[\w.-]+\})+?))\s*\}\}`)
	// inFileName is an argument that chooses the file.
	inFileName = lazyregexp.New(`\{input\.([\w.-]+)\}`)
)

// A template is the body of a mock, whose files are in dir.
type template struct {
	*decoder
	body field
	dir  string
	size int // of the files that it has taken in
}

// answers returns one answer, or one for each of the files that an argument chooses among.
func (d *decoder) answers(body field, dir string, where []mock.Condition, failed bool) (all []mock.Answer) {
	t := &template{decoder: d, body: body, dir: dir}
	argument, values := t.choices()
	if argument == "" {
		return []mock.Answer{{Where: where, Result: t.result("", failed)}}
	}
	for _, value := range values {
		chosen := mock.Condition{Argument: argument, OneOf: []string{value}}
		all = append(all, mock.Answer{Where: append(slices.Clip(where), chosen), Result: t.result(value, failed)})
	}
	return append(all, mock.Answer{Where: where, Result: mock.Result{Text: "there is nothing for that " + argument, Failed: true}})
}

// choices returns the argument in the names of the files, if any, and the values that have a file.
func (t *template) choices() (argument string, values []string) {
	for _, found := range placeholder.FindAllStringSubmatch(t.body.Text(), -1) {
		folder, name := path.Split(strings.TrimSpace(found[2]))
		used := inFileName.FindAllStringSubmatch(found[2], -1)
		switch {
		case used == nil:
			continue
		case len(used) > 1 || inFileName.MatchString(folder) || argument != "":
			t.errorf(t.body, "only one argument may choose a file, once, in the last part of its path")
			return "", nil
		}
		argument = used[0][1]
		before, after, _ := strings.Cut(name, used[0][0])
		entries, _ := os.ReadDir(t.find(cmp.Or(folder, "."))) // find has said why not
		for _, entry := range entries {
			rest, starts := strings.CutPrefix(entry.Name(), before)
			if value, ends := strings.CutSuffix(rest, after); starts && ends && !entry.IsDir() && entry.Name()[0] != '.' {
				values = append(values, value)
			}
		}
	}
	return argument, values
}

func (t *template) find(name string) string {
	return t.locate(t.body.holding("{{file:}}", name), t.dir)
}

// result fills in the files. What they hold is never a placeholder.
func (t *template) result(chosen string, failed bool) mock.Result {
	body, from := t.body.Text(), 0
	if t.size += len(body); t.tooLarge() {
		return mock.Result{}
	}
	var text strings.Builder
	parts := []mock.Insert{{}}
	for _, at := range placeholder.FindAllStringSubmatchIndex(body, -1) {
		text.WriteString(body[from:at[0]])
		if from = at[1]; at[2] >= 0 {
			parts[len(parts)-1].Text = text.String()
			parts = append(parts, mock.Insert{Argument: body[at[2]:at[3]]})
			text.Reset()
		} else if file := t.find(inFileName.ReplaceAllLiteralString(strings.TrimSpace(body[at[4]:at[5]]), chosen)); file != "" {
			content, _ := t.read(t.body, file)
			if t.size += len(content); t.tooLarge() {
				return mock.Result{}
			}
			text.WriteString(content)
		}
	}
	parts[len(parts)-1].Text = text.String() + body[from:]
	return mock.Result{Text: parts[0].Text, Inserts: parts[1:], Failed: failed}
}

func (t *template) tooLarge() bool {
	if t.size > textfile.MaxSize {
		t.errorf(t.body, "with its files, the mock is larger than the limit of %d MiB", textfile.MaxSize>>20)
	}
	return t.size > textfile.MaxSize
}
