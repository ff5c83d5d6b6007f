package result

import (
	"path"
	"strings"
)

// FileVariants returns a run for each variant that r's eval files define, as if
// the settings had defined it.
func (r *Run) FileVariants() (parts []*Run) {
	byName := map[string]*Run{}
	for _, c := range r.Cases {
		if c.Variant == "" {
			continue
		}
		part := byName[c.Variant]
		if part == nil {
			whole := *r
			part = &whole
			part.Variant, part.Cases, part.Stages, part.Lost = path.Join(r.Variant, c.Variant), nil, nil, nil
			byName[c.Variant], parts = part, append(parts, part)
		}
		own := *c
		own.ID, own.Group, own.Variant = strings.TrimPrefix(c.ID, c.Variant+"/"), strings.TrimPrefix(c.Group, c.Variant+"/"), ""
		part.Cases = append(part.Cases, &own)
	}
	for _, note := range r.Stages {
		if name, group, _ := strings.Cut(note.Group, "/"); byName[name] != nil {
			note.Group = group
			byName[name].Stages = append(byName[name].Stages, note)
		}
	}
	return parts
}
