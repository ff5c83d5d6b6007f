package compare

import (
	_ "embed"
	"html/template"
	"strings"

	"github.com/evals/evals/cmd/evals/internal/report"
	"github.com/evals/evals/internal/text/plain"
)

var (
	//go:embed page.html
	markup string
	//go:embed page.css
	style string
)

// A page is what the template shows. It has no script.
type page struct {
	Sides             []*Side
	Versus            []*versus
	Table             []line
	Notes, Shortfalls []string
	Sections          []pageSection

	Policy string
	Style  template.CSS
}

type pageSection struct {
	section
	Open  bool
	Cases []caseRecord
}

func (c *Comparison) html() ([]byte, error) {
	p := page{Sides: c.Sides, Versus: c.versus, Table: c.table(), Notes: c.notes(), Shortfalls: c.shortfalls(plain.Line)}
	p.Style, p.Policy = report.Style(style)
	for _, s := range c.sections() {
		shown := pageSection{section: s, Open: s.Title != unchanged || len(p.Sections) == 0}
		for _, r := range s.rows {
			shown.Cases = append(shown.Cases, c.record(r))
		}
		if len(s.rows) > 0 {
			p.Sections = append(p.Sections, shown)
		}
	}
	t, err := template.New("").Funcs(template.FuncMap{"line": plain.Line, "text": report.Block, "count": plain.Count}).Parse(markup)
	if err != nil {
		return nil, err
	}
	var b strings.Builder
	err = t.Execute(&b, p)
	return []byte(b.String()), err
}
