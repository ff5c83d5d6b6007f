// Package code calls the JavaScript and Python in promptfoo's files as promptfoo does.
package code

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/load/source"
	"github.com/evals/evals/internal/sys/script"
	"github.com/evals/evals/internal/text/lazyregexp"
	"github.com/evals/evals/internal/text/plain"
)

// A Ref is code in a file, a command line, or code that is written inline.
type Ref struct {
	// Path is its file's in the catalog, or empty.
	Path string

	fn     script.Func
	inline string
	argv   []string
}

var (
	fileRef     = lazyregexp.New(`^(?:file://)?([^\n]+\.(?:(?i:[cm]?[jt]s)|(py)))(?::([\w$.]+))?$`)
	commandWord = lazyregexp.New(`[^\s"']+|"([^"]*)"|'([^']*)'`)
)

// Names reports whether ref, with or without file://, is a file of code with an
// optional :function, or is exec: and a command line.
func Names(ref string) bool { return fileRef.MatchString(ref) || strings.HasPrefix(ref, "exec:") }

// Open finds the code that ref names, from the folder of config. It runs nothing.
func Open(config *source.File, ref string) (Ref, error) {
	if line, ok := strings.CutPrefix(ref, "exec:"); ok {
		return command(config, line)
	}
	parts := fileRef.FindStringSubmatch(ref)
	if parts == nil {
		return Ref{}, fmt.Errorf("%s is not a file of JavaScript or Python", plain.Quote(ref, 200))
	}
	r := Inline(config, script.JavaScript, "")
	if parts[2] != "" {
		r.fn.Language = script.Python
	}
	path, err := config.Locate("code", parts[1], []string{r.fn.Dir})
	if err != nil {
		return Ref{}, err
	}
	r.Path, r.fn.File, r.fn.Name = path, config.Catalog.Abs(path), parts[3]
	return r, nil
}

func command(config *source.File, line string) (Ref, error) {
	r := Inline(config, "", "")
	for _, word := range commandWord.FindAllStringSubmatch(line, -1) {
		if quoted := word[1] + word[2]; quoted != "" {
			word[0] = quoted
		}
		r.argv = append(r.argv, word[0])
	}
	if len(r.argv) == 0 {
		return Ref{}, fmt.Errorf("%q has no command", "exec:")
	}
	for i, word := range r.argv {
		path, err := config.Locate("program", word, []string{r.fn.Dir})
		switch {
		case err == nil && r.Path == "" && filepath.Ext(word) != "":
			if r.Path = path; i == 0 && filepath.Base(word) == word {
				r.argv[0] = "./" + word
			}
		case err != nil && i == 0 && strings.HasPrefix(word, "."):
			return Ref{}, err
		}
	}
	return r, nil
}

// Inline returns an expression or a function's body, as written in config.
func Inline(config *source.File, language script.Language, text string) Ref {
	return Ref{inline: text, fn: script.Func{Language: language, Root: config.Catalog.Root, Dir: config.Catalog.FolderOf(config.Path)}}
}

// Sources returns the absolute paths of its files, with all that they import or name.
func (r Ref) Sources() ([]string, error) {
	files := script.Program{Dir: r.fn.Dir, Argv: r.argv}.Files()
	return script.Sources(r.fn.Root, r.fn.Dir, append(files, r.fn.File)...)
}

// Mentioned is like Sources, for the files that the code would find at the strings in values.
func (r Ref) Mentioned(values ...node.Value) ([]string, error) {
	var files []string
	for ; len(values) > 0; values = values[1:] {
		v := values[0]
		switch name := strings.TrimPrefix(v.Text(), "file://"); {
		case v.IsList():
			values = slices.AppendSeq(values, v.Items())
		case v.IsMap():
			for _, value := range v.Pairs() {
				values = append(values, value)
			}
		case filepath.Ext(name) != "" && !strings.Contains(name, "\n"):
			files = append(files, filepath.Join(r.fn.Dir, name), filepath.Join(r.fn.Root, name))
		}
	}
	return script.Sources(r.fn.Root, r.fn.Dir, files...)
}

// Root returns the folder outside which no file counts as its own.
func (r Ref) Root() string { return r.fn.Root }

// IsPython reports whether it is a function in Python.
func (r Ref) IsPython() bool { return r.fn.Language == script.Python }
