package upkeep

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/evals/evals/cmd/evals/internal/analyser"
	"github.com/evals/evals/cmd/evals/internal/casefile"
	"github.com/evals/evals/discover"
	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/text/suggest"
)

// planCases sets the edits that make an analysis the generated cases of the step's target.
func (s *Step) planCases(c *discover.Catalog, analysis *analyser.Analysis) (err error) {
	cases := namedCases(c, s.Target, analysis.Cases(s.Target.Kind))
	// A person's file may not read new cases as they are meant, because of its
	// defaults or its layout. They then get files of their own.
	for _, separate := range []bool{false, true} {
		r := &router{catalog: c, target: s.Target, files: s.files, separate: separate}
		var edits []Edit
		if edits, err = r.edits(cases, marker(s.Target, analysis)); err == nil {
			s.Proposed, s.Edits = cases, edits
			break
		}
	}
	return err
}

func (r *router) edits(cases []analyser.Case, meta casefile.Object) (edits []Edit, err error) {
	for _, c := range cases {
		if err := r.add(c); err != nil {
			return nil, err
		}
	}
	destinations := slices.Clone(r.destinations)
	for _, f := range r.files {
		if !slices.ContainsFunc(destinations, func(dest *destination) bool { return dest.file.path == f.path }) {
			destinations = append(destinations, &destination{file: f})
		}
	}
	for _, dest := range destinations {
		edit, err := dest.file.replace(dest.list, dest.objects(meta))
		if err != nil {
			return nil, err
		}
		if edit != nil {
			edits = append(edits, *edit)
		}
	}
	slices.SortFunc(edits, func(a, b Edit) int { return strings.Compare(a.Path, b.Path) })
	return edits, r.verify(edits)
}

// namedCases drops the proposals whose prompt a person has used, since theirs
// has the last word, and gives the rest names that are not taken.
func namedCases(catalog *discover.Catalog, target *discover.Target, proposed []analyser.Case) (named []analyser.Case) {
	asked, taken := map[analyser.PromptKey]bool{}, map[string]bool{}
	for _, suite := range catalog.Suites {
		for i := range suite.Cases {
			c := &suite.Cases[i]
			if own := suite.Target == target; own && !c.Generated || !own && c.Trigger != nil && c.Trigger.Skill == target.Name {
				asked[analyser.KeyOf(c.Trigger != nil, c.Prompt)] = true
				taken[suggest.Fold(c.ID)], taken[suggest.Fold(c.Name)] = true, true
			}
		}
	}
	for _, c := range proposed {
		if asked[analyser.KeyOf(c.Trigger, c.Prompt)] {
			continue
		}
		base := cmp.Or(plain.Slug(c.Name), plain.Slug(c.Prompt), "case")
		slug := base
		for n := 2; taken[suggest.Fold(slug)]; n++ {
			slug = fmt.Sprintf("%s-%d", base, n)
		}
		taken[suggest.Fold(slug)] = true
		c.Name = slug
		named = append(named, c)
	}
	return named
}
