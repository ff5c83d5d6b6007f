package claudeplugin

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/text/jsregexp"
	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/text/secret"
	"github.com/evals/evals/internal/text/suggest"
	"github.com/evals/evals/judge"
)

const maxGraders = 1000

// A grader is an entry of case.yaml, or a file, whose body is its pattern or its criteria.
type grader struct {
	at, body field
	fields   fields
}

// graderTypes holds each type's own keys, and what builds its matcher.
var graderTypes = map[string]struct {
	keys  string
	build func(*caseDecoder, grader) assert.Matcher
}{
	"llm":         {"criteria focus", (*caseDecoder).llm},
	"baseline":    {"criteria baseline_file", (*caseDecoder).baseline},
	"regex":       {"pattern flags match target", (*caseDecoder).regex},
	"tool_used":   {"tool input_match min max", (*caseDecoder).toolUsed},
	"tool_order":  {"before after", (*caseDecoder).toolOrder},
	"file_exists": {"path exists", (*caseDecoder).fileExists},
}

// readGraders returns how many are written, whether or not they are sound.
func (d *caseDecoder) readGraders(list field) int {
	listed, files := slices.Collect(list.Items()), markdownIn(filepath.Join(d.dir, gradersFolder))
	if len(listed)+len(files) > maxGraders {
		d.errorf(field{path: d.file.Path}, "the case has more than the limit of %d graders", maxGraders)
		return maxGraders
	}
	for _, item := range listed {
		d.addGrader(grader{at: list.inner(item)})
	}
	for _, name := range files {
		file := filepath.Join(d.dir, gradersFolder, name)
		if front, body, ok := d.markdown(file); ok {
			d.addGrader(grader{at: front, body: body})
		}
		d.holdsChecks(file)
	}
	return len(listed) + len(files)
}

func (d *caseDecoder) addGrader(g grader) {
	name, types := g.at.Get("type").Word(), slices.Sorted(maps.Keys(graderTypes))
	kind, known := graderTypes[name]
	if !known {
		d.errorf(g.at, "a grader's type must be one of the six%s", suggest.Hint(name, types))
		return
	}
	before := len(d.problems)
	g.fields = d.fields(g.at, strings.Fields("type name weight arm "+kind.keys)...)
	// Every grader must pass, so a weight changes no verdict.
	if weight, ok := g.fields["weight"].Number(); g.fields["weight"].isSet() && (!ok || weight <= 0) {
		d.errorf(g.fields["weight"], "weight must be a number above 0")
	}
	check := spec.Check{Line: g.at.line, Matcher: kind.build(d, g), NeedsSkill: name == "tool_used" && g.fields["tool"].Word() == skillTool}
	if arm := g.fields["arm"]; arm.isSet() {
		check.NeedsSkill = d.choice(arm, "both", "with-only") == "with-only"
	}
	if g.at.path != d.file.Path {
		check.Path = g.at.path
	}
	if len(d.problems) > before {
		return
	}
	if err := assert.Validate(check.Matcher); err != nil {
		d.errorf(g.at, "%v", err)
		return
	}
	d.c.Checks = append(d.c.Checks, check)
}

// main returns the grader's key that a file's body may stand for.
func (d *caseDecoder) main(g grader, key string) field {
	f := cmp.Or(g.fields[key], g.body)
	if d.text(f) == "" {
		d.errorf(g.at, "the grader has no %s", key)
	}
	return f
}

func (d *caseDecoder) llm(g grader) assert.Matcher {
	return d.on(g.fields["focus"], judge.Criteria(d.main(g, "criteria").Word()))
}

func (d *caseDecoder) baseline(g grader) assert.Matcher {
	var transcript string
	if named := g.fields["baseline_file"]; !named.isSet() {
		d.errorf(g.at, "the grader has no baseline_file")
	} else if file := d.locate(named, d.dir); file != "" {
		var ok bool
		if transcript, ok = d.read(named, file); ok && strings.TrimSpace(transcript) == "" {
			d.errorf(named, "the baseline_file is empty")
		}
		d.holdsChecks(file)
	}
	claim := "The context document is the transcript of an earlier run. The agent did at least as well as that run, by this measure: "
	return onText("trace", d.terms.trace, judge.Criteria(claim+d.main(g, "criteria").Word()).Against(transcript))
}

func (d *caseDecoder) fileExists(g grader) assert.Matcher {
	created := assert.FileCreated(d.text(g.fields["path"]))
	if d.flag(g.fields["exists"], true) {
		return created
	}
	return assert.Not(created)
}

func (d *decoder) pattern(f field, flags string) *jsregexp.Pattern {
	pattern, err := jsregexp.Compile(f.Text(), flags)
	if err != nil {
		d.errorf(f, "%v", err)
	}
	return pattern
}

func (d *caseDecoder) regex(g grader) assert.Matcher {
	written, flags, mode := d.main(g, "pattern"), d.text(g.fields["flags"]), cmp.Or(d.text(g.fields["match"]), "contains")
	pattern := d.pattern(written, flags)
	want, exact := 1, mode != "contains"
	if count, counted := strings.CutPrefix(mode, "count:"); counted {
		n, err := strconv.ParseUint(count, 10, 30)
		if want = int(n); err != nil {
			d.errorf(g.fields["match"], "count: takes a whole number, as in count:2")
		}
	} else if d.choice(g.fields["match"], "contains", "not_contains") == "not_contains" {
		want = 0
	}
	wanted := plain.Line(fmt.Sprintf("regex %s /%s/%s", mode, written.Text(), flags))
	return d.on(g.fields["target"], pure{wanted, func(_ context.Context, out assert.Output) (assert.Result, error) {
		const shown = 200
		found, err := pattern.Find(out.Reply, want+1)
		result := assert.Result{Pass: len(found) == want || !exact && len(found) > 0, Found: "no match in " + plain.Quote(secret.Mask(out.Reply), shown)}
		if len(found) > 0 {
			result.Found = "a match at " + plain.Quote(secret.Mask(out.Reply[found[0][0]:]), shown)
		}
		if err == nil && exact && result.Pass {
			err = whole(out)
		}
		return result, err
	}})
}

// whole is the error for a pass that rests on what an unfinished answer lacks.
func whole(out assert.Output) error {
	if why := out.Traffic.Unfinished; why != "" {
		return fmt.Errorf("the model gave no whole answer, so what is absent proves nothing: %s", why)
	}
	return nil
}

// A pure matcher looks only at the output.
type pure struct {
	wanted string
	match  func(context.Context, assert.Output) (assert.Result, error)
}

func (p pure) String() string { return p.wanted }

func (p pure) Match(ctx context.Context, out assert.Output) (assert.Result, error) {
	return p.match(ctx, out)
}

// RecordsItself holds because the agent's recording has all that it reads.
func (pure) RecordsItself() tape.Role { return tape.Agent }
