package assertion

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/load/promptfoo/nunjucks"
	"github.com/evals/evals/internal/text/excerpt"
	"github.com/evals/evals/internal/text/plain"
)

// skillUsed wants every skill of a list, and its negation none of them.
func (a assertion) skillUsed(value node.Value) (test, error) {
	if value.IsMap() {
		return a.skillCount(Written{Value: value})
	}
	var skills []assert.Matcher
	for item := range value.Items() {
		if !isString(item) {
			return nil, errors.New("the value must be a skill's name, a list of them, or have a name or a pattern")
		}
		if nunjucks.Trim(item.Value) == "" {
			return nil, errEmpty
		}
		skills = append(skills, skillUse{name: nunjucks.Trim(item.Value), least: 1, most: math.MaxInt})
	}
	switch {
	case len(skills) == 1:
		return asking(skills[0])
	case a.rule.negated:
		return asking(assert.Any(skills...))
	}
	return asking(assert.All(skills...))
}

func (a assertion) skillCount(w Written) (test, error) {
	use := skillUse{name: w.field("name").Word(), least: 1, most: math.MaxInt}
	if hasKey(w.Value, "max") {
		use.least = 0
	}
	counts := map[string]*int{"min": &use.least, "max": &use.most}
	for key, value := range w.Pairs() {
		switch n, err := strconv.Atoi(value.Text()); {
		case key.Value == "name", key.Value == "pattern":
		case counts[key.Value] == nil:
			return nil, fmt.Errorf("unknown key %s in the value", plain.Word(key.Value))
		case err != nil || n < 0:
			return nil, fmt.Errorf("%s takes a whole number, from 0", key.Value)
		default:
			*counts[key.Value] = n
		}
	}
	if use.glob = w.field("pattern").Word(); use.glob != "" {
		var err error
		if use.pattern, err = regexp.Compile("(?i)^" + strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(use.glob)) + "$"); err != nil {
			return nil, err
		}
	}
	switch {
	case use.name == "" && use.glob == "":
		return nil, errors.New("the value needs a name or a pattern")
	case use.name != "" && use.glob != "" && !use.pattern.MatchString(use.name):
		return nil, errors.New("the name does not fit the pattern, so no skill has both")
	case a.rule.negated && (hasKey(w.Value, "min") || hasKey(w.Value, "max") && use.most != 0):
		return nil, errors.New("it takes no counts, other than max: 0")
	case a.rule.negated:
		use.least, use.most = 1, math.MaxInt
	case use.most < use.least, use.least == 0 && use.most == math.MaxInt:
		return nil, errors.New("every run gives the same verdict with these counts")
	}
	return asking(use)
}

// A skillUse bounds the loads of the skill with a name, or else of all that fit a pattern.
type skillUse struct {
	name, glob  string
	pattern     *regexp.Regexp
	least, most int
}

func (u skillUse) String() string { return "a skill like " + excerpt.Quote(cmp.Or(u.name, u.glob)) }

// Imported tells package assert that u's verdict needs no recording of its own.
func (skillUse) Imported() {}

func (u skillUse) Match(ctx context.Context, out assert.Output) (assert.Result, error) {
	sought := slices.DeleteFunc(slices.Concat(out.Skills, out.Offered), func(skill string) bool {
		if u.name == "" {
			return !u.pattern.MatchString(skill)
		}
		// We offer a plugin's skills without its name.
		return skill != u.name && (out.Offered == nil || skill != withoutPlugin(u.name))
	})
	slices.Sort(sought)
	// This says why, if the agent could not have loaded any.
	result, err := assert.SkillLoaded(append(sought, cmp.Or(u.name, u.glob))[0]).Match(ctx, out)
	count := 0
	for _, skill := range slices.Compact(sought) {
		count += loads(out, skill)
	}
	result.Pass, result.Found = u.least <= count && count <= u.most, plain.Count(count, "load")+" among "+result.Found
	return result, err
}

func withoutPlugin(skill string) string { return skill[strings.LastIndexByte(skill, ':')+1:] }

// loads counts calls too, since a built-in agent lists each skill only once.
func loads(out assert.Output, skill string) int {
	listed, called := 0, 0
	for _, name := range out.Skills {
		if name == skill {
			listed++
		}
	}
	for _, call := range out.ToolCalls {
		name := cmp.Or(gjson.GetBytes(call.Args, "skill").Str, gjson.GetBytes(call.Args, "name").Str)
		if slices.Contains([]string{"Skill", "load_skill", "activate_skill"}, call.Name) && !call.Failed && (name == skill || withoutPlugin(name) == skill) {
			called++
		}
	}
	return max(listed, called)
}
