package promptfoo

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/evals/evals/internal/load/dataset"
	"github.com/evals/evals/internal/load/layout"
	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/load/promptfoo/code"
	"github.com/evals/evals/internal/load/promptfoo/nunjucks"
	"github.com/evals/evals/internal/load/source"
	"github.com/evals/evals/internal/text/plain"
)

// promptsIn returns the prompts in one file.
func (c *config) promptsIn(p prompt, at place, function string) ([]prompt, error) {
	p.name = cmp.Or(p.name, layout.Stem(p.file)+strings.Replace(function, ":", ".", 1))
	if p.label = cmp.Or(p.label, p.file+function); code.Names(at.name) {
		ref, err := code.Open(c.file, at.name+function)
		p.raw, p.function, c.code = "", &ref, append(c.code, ref.Path)
		return []prompt{p}, err
	}
	file, err := c.files.open(at, material)
	if err != nil {
		return nil, err
	}
	p.raw, p.at = file.Text, written{Path: file.Path, Value: text("", 1)}
	var parts []prompt
	switch strings.ToLower(path.Ext(at.name)) {
	case ".md", ".j2":
		return []prompt{p}, nil
	case ".json", ".yaml", ".yml":
		return []prompt{c.structured(p, file)}, nil
	case ".txt":
		parts = split(p)
	case ".jsonl":
		parts = lines(p)
	case ".csv":
		return sheetPrompts(p, file), nil
	default:
		return nil, errors.New("the prompt " + plain.Quote(at.name, 200) + " is in a kind of file that is not supported; use .txt, .md, .j2, .json, .jsonl, .yaml, .csv, JavaScript or Python")
	}
	for i := 0; len(parts) > 1 && i < len(parts); i++ {
		parts[i].name += "." + opening(parts[i].raw)
	}
	return parts, nil
}

// structured makes JSON text of a file. One that does not parse may be a template that will.
func (c *config) structured(p prompt, file *source.File) prompt {
	read := node.ParseYAML
	if layout.FormatOf(file.Path) == layout.JSON {
		read = node.ParseJSON
	}
	root, errs := read(file.Text)
	if errs != nil {
		return p
	}
	raw, err := nunjucks.JSON(c.include.inline(written{Path: file.Path, Value: node.Value{Node: root}}, material))
	if p.raw, p.problems = raw, slices.Concat(p.problems, c.include.take()); err != nil {
		p.problems = append(p.problems, errorAt(p.at, "%v", err))
	}
	return p
}

// part returns the prompt that starts at a line of p's file.
func (p prompt) part(raw string, line int) prompt {
	p.raw, p.at = raw, within(p.at, text("", line))
	return p
}

// split cuts p at each line of three dashes.
func split(p prompt) (parts []prompt) {
	all, start := append(strings.Split(p.raw, "\n"), "---"), 0
	for i, line := range all {
		if strings.TrimSpace(line) == "---" {
			if raw := strings.TrimSpace(strings.Join(all[start:i], "\n")); raw != "" {
				parts = append(parts, p.part(raw, start+1))
			}
			start = i + 1
		}
	}
	return parts
}

func lines(p prompt) (parts []prompt) {
	for i, line := range strings.Split(p.raw, "\n") {
		if strings.TrimSpace(line) != "" {
			parts = append(parts, p.part(line, i+1))
		}
	}
	return parts
}

// sheetPrompts reads the columns prompt and label, or else a prompt from each line.
func sheetPrompts(p prompt, file *source.File) (parts []prompt) {
	if !strings.Contains(file.Text, ",") {
		if parts = lines(p); len(parts) > 0 && strings.EqualFold(strings.TrimSpace(parts[0].raw), "prompt") {
			parts = parts[1:]
		}
	} else if table, err := dataset.Parse(file.Path, file.Data, []string{"prompt", "label"}); err != nil {
		p.problems = slices.Concat(p.problems, file.SyntaxProblems([]node.Error{*err}))
		return []prompt{p}
	} else {
		for _, row := range table.Rows {
			part := p.part(strings.TrimSpace(row.Cells["prompt"]), row.Line)
			if label := strings.TrimSpace(row.Cells["label"]); label != "" {
				part.label, part.name = label, label
			}
			if part.raw != "" {
				parts = append(parts, part)
			}
		}
	}
	for i := range parts {
		if parts[i].name == p.name && len(parts) > 1 {
			parts[i].name += "." + opening(parts[i].raw)
		}
	}
	return parts
}
