package synonyms

import (
	"slices"
	"strings"

	"github.com/evals/evals/internal/load/layout"
	"github.com/evals/evals/internal/load/node"
	"github.com/evals/evals/internal/load/spec"
	"github.com/evals/evals/internal/text/lazyregexp"
	"github.com/evals/evals/internal/text/plain"
	"github.com/evals/evals/internal/text/suggest"
)

// A caseType is one of the seven types of a JSONL case.
type caseType struct {
	kind   spec.Kind
	should *bool // nil if the case is not about triggering
}

var (
	caseTypeNames = []string{"trigger_positive", "trigger_negative", "execution", "regression", "rephrasing", "negative_boundary", "edge_case"}
	caseTypes     = map[string]caseType{
		"triggerpositive":  {"", pointerTo(true)},
		"triggernegative":  {"", pointerTo(false)},
		"execution":        {},
		"regression":       {spec.Regression, nil},
		"rephrasing":       {spec.Rephrasing, pointerTo(true)},
		"negativeboundary": {spec.NegativeBoundary, pointerTo(false)},
		"edgecase":         {spec.EdgeCase, nil},
	}
)

// readTrigger works out which skill the case is about and whether it should
// load, from its type, its flag, the skill that it names and the list it is in.
func (c *caseDecoder) readTrigger() {
	should, typed := c.readType()
	if flag := c.readFlag(); flag != nil {
		if should != nil && *should != *flag {
			c.fail(c.entry.Line, "the case's type and its flag disagree on whether the skill should trigger; keep one")
		}
		should = flag
	}
	route := c.entry.route(c.file)
	ownerless := c.file.suite.Target == nil
	// With no owner, a label such as "negative" is not about the skill that should win.
	if should == nil && (c.entry.should != nil || !ownerless || route.key.Node == nil) {
		should = c.impliedFlag()
	}
	if route.key.Node == nil && ownerless && should == nil && c.subject().IsText() {
		route = caseField{key: c.subject(), value: c.subject()} // nothing else would give the agent its skill
	}
	switch {
	case should != nil:
		c.Trigger = &spec.Trigger{Should: *should}
		c.nameSkill(route)
	case route.key.Node != nil && !typed:
		c.readRoute(route.value)
	default:
		return
	}
	for _, name := range c.texts(c.entry.first(coTriggersRole)) {
		c.Trigger.CoTriggers = append(c.Trigger.CoTriggers, c.skillName(name))
	}
	if c.Trigger.Should && c.Trigger.Skill == "" && c.file.suite.Target == nil && len(c.file.shared) == 0 {
		c.fail(c.entry.Line, `no skill owns this file, so the case does not say which should load; name one with "skill_name"`)
	}
}

// readType reads the JSONL types. In other formats a type is a label, unless it
// is plainly about triggering. typed says that the type settles the matter.
func (c *caseDecoder) readType() (should *bool, typed bool) {
	field := c.entry.first(typeRole)
	word, jsonl := suggest.Fold(field.value.Word()), c.file.format == layout.JSONLines
	strict := jsonl && c.entry.first(idRole).name == "case_id" || c.file.isJSONLSet()
	if t, ok := caseTypes[word]; ok && (jsonl || strings.HasPrefix(word, "trigger")) {
		c.Kind = t.kind
		return t.should, true
	}
	_, isFlag := flagWords[word]
	if word != "" && !isFlag && field.name == "type" && (strict || isTypo(word, "triggerpositive") || isTypo(word, "triggernegative")) {
		c.fail(field.value.Line, "unknown type %s%s", plain.Word(field.value.Word()), suggest.Hint(word, caseTypeNames))
	}
	return nil, jsonl && strings.EqualFold(layout.Stem(c.file.Path), "golden")
}

// isJSONLSet is true of the three files that have the seven types.
func (f *fileDecoder) isJSONLSet() bool {
	return f.format == layout.JSONLines && slices.Contains([]string{"trigger", "golden", "adversarial"}, strings.ToLower(layout.Stem(f.Path)))
}

func (c *caseDecoder) readFlag() (flag *bool) {
	for _, field := range c.entry.fields {
		if field.role != flagRole && field.role != negatedFlagRole && field.role != expectedRole {
			continue
		}
		should, ok := c.file.flag(field)
		should = should != (field.role == negatedFlagRole)
		switch {
		case ok && flag != nil && *flag != should:
			c.fail(field.key.Line, "the case says both that the skill should trigger and that it should not; keep one")
		case ok:
			flag = &should
		case field.name == "trigger": // as often the words that should do it
			c.reportUnknown(field, keyTable{})
		case field.value.IsNull() && field.role != expectedRole:
			c.warn(field.key.Line, "%q is null, so the case does not test triggering", field.name)
		case field.role != expectedRole:
			c.fail(field.value.Line, "%q takes true or false, not %s", field.name, plain.Line(plain.Cut(field.value.JSON(), 60)))
		}
	}
	return flag
}

// flag reads a field as a word on triggering. Under "expected", a plain yes or
// no is one only in a file about triggers: elsewhere it is the answer.
func (f *fileDecoder) flag(field caseField) (should, ok bool) {
	word := suggest.Fold(field.value.Word())
	if field.role != expectedRole {
		if word == "0" || word == "1" {
			return word == "1", true
		}
	} else if !strings.Contains(word, "trigger") && !strings.Contains(word, "fire") && !strings.HasPrefix(word, "should") && !f.isAboutTriggers() {
		return false, false
	}
	should, ok = flagWords[word]
	return should, ok
}

func (f *fileDecoder) isAboutTriggers() bool {
	if f.triggerSet == nil {
		f.triggerSet = pointerTo(f.isTriggerFile() || layout.HasWord(f.Path, layout.TriggerWords[:2]) || slices.ContainsFunc(f.entries, func(e caseEntry) bool {
			word := suggest.Fold(e.first(expectedRole).value.Word())
			return word == "trigger" || word == "fire" || word == "activate"
		}))
	}
	return *f.triggerSet
}

// impliedFlag is what the case's list says, or its label in a file about triggers.
func (c *caseDecoder) impliedFlag() *bool {
	if c.entry.should != nil {
		return c.entry.should
	}
	for _, field := range c.entry.fields {
		if field.role != typeRole && field.name != "label" && field.name != "category" {
			continue
		}
		word := suggest.Fold(field.value.Word())
		if should, ok := flagWords[word]; ok && (strings.HasPrefix(word, "should") || c.file.isAboutTriggers()) {
			return &should
		}
		// A bare "trigger" or "activation" names the sort of test, and not its answer.
		if should, ok := polarity(field.value.Word()); ok && (!should || strings.Contains(word, "positive")) {
			return &should
		}
	}
	return nil
}

// route returns the field that names the skill which should win, if there is one.
func (e caseEntry) route(f *fileDecoder) caseField {
	if field := e.first(routeRole); field.key.Node != nil {
		return field
	}
	field := e.first(expectedRole)
	name := field.value.Word()
	if field.value.IsList() {
		if f.namesSkills(field.value) {
			return field
		}
		return caseField{}
	}
	if _, isFlag := f.flag(field); isFlag || field.key.Node == nil || strings.ContainsAny(name, " \n") {
		return caseField{}
	}
	if f.isTriggerFile() && (name != "" || field.value.IsNull()) || name != "" && f.Owners.LoadedSkill(name, f.Path) != nil {
		return field
	}
	return caseField{}
}

// namesSkills tells a list of skills from a list of criteria.
func (f *fileDecoder) namesSkills(list node.Value) bool {
	for item := range list.Items() {
		if !f.isSkill(item) && (!f.isTriggerFile() || item.Word() != "none") {
			return false
		}
	}
	return len(list.Content) > 0 || f.isTriggerFile()
}

func (e caseEntry) routes(f *fileDecoder) bool {
	field := e.route(f)
	return field.value.IsText() && field.name != "expected_skill"
}

// subject returns the name of the skill that the case or its group is about.
func (c *caseDecoder) subject() node.Value {
	if names := slices.Collect(c.entry.first(skillRole).value.Items()); len(names) == 1 {
		return names[0]
	}
	return c.entry.skill
}

// nameSkill says which skill a flag is about, where the case names one.
func (c *caseDecoder) nameSkill(route caseField) {
	name, routed := c.subject(), false
	if names := slices.Collect(route.value.Items()); len(names) > 0 {
		name, routed = names[0], true
	}
	if _, isFlag := flagWords[suggest.Fold(name.Word())]; isFlag || name.Word() == "" || c.isOwner(name.Word()) {
		return
	}
	// Beside a false flag, another skill's name says who should get the prompt
	// instead. Only the JSONL types use it for the skill that must not trigger.
	_, typed := caseTypes[suggest.Fold(c.entry.first(typeRole).value.Word())]
	if !c.Trigger.Should && !typed && routed && c.file.suite.Target != nil {
		return
	}
	c.Trigger.Skill = c.skillName(name)
}

// readRoute reads the name of the skill that should win. None should, if it is
// null; in a list, the rest may load beside the first.
func (c *caseDecoder) readRoute(route node.Value) {
	names := slices.Collect(route.Items())
	c.Trigger = &spec.Trigger{}
	if len(names) == 0 || names[0].IsText() && names[0].Word() == "" {
		return
	}
	if should, isFlag := flagWords[suggest.Fold(names[0].Word())]; isFlag {
		c.Trigger.Should = should
		return
	}
	name, owner := names[0].Word(), c.file.suite.Target
	switch {
	case c.isOwner(name):
		c.Trigger.Should = true
	case owner == nil && c.file.isOtherTarget(name):
		c.Trigger.Should, c.Trigger.Skill = true, name
		c.cannotRun(names[0].Line, "it expects an agent or a command to be chosen, and only the choice of a skill can be seen")
		return
	case owner != nil && c.file.Owners.Named(spec.Skill, name, c.file.Path) == nil && !isTypo(suggest.Fold(name), suggest.Fold(owner.Name)):
		c.fail(names[0].Line, "there is no skill named %s; add it, or write null to ask only that %q does not trigger", plain.Quote(name, 80), owner.Name)
		return
	default:
		c.Trigger.Should, c.Trigger.Skill = true, c.skillName(names[0])
	}
	for _, other := range names[1:] {
		c.Trigger.CoTriggers = append(c.Trigger.CoTriggers, c.skillName(other))
	}
}

func (f *fileDecoder) isOtherTarget(name string) bool {
	named := func(kind spec.TargetKind) bool { return f.Owners.Named(kind, name, f.Path) != nil }
	return !named(spec.Skill) && (named(spec.Agent) || named(spec.Command))
}

func (c *caseDecoder) isOwner(name string) bool {
	return spec.AnswersTo(c.file.suite.Target, name) || name != "" && name == c.file.declared && c.file.suite.Target != nil
}

// skillName returns the Name of the skill that a case refers to.
func (c *caseDecoder) skillName(name node.Value) string {
	if c.isOwner(name.Word()) {
		return c.file.suite.Target.Name
	}
	skill := c.file.Owners.Named(spec.Skill, name.Word(), c.file.Path)
	if skill == nil {
		c.Problems = append(c.Problems, c.file.Unresolved(spec.Skill, name.Word(), name.Line))
		return name.Word()
	}
	return skill.Name
}

var (
	// A whole sentence that says no more than "the skill triggers".
	saysTriggers = lazyregexp.New(`(?i)^(the |this )?(agent |[\w-]+ )?(skill )?(should |must |will |is |gets |be )*` +
		`((trigger|fire|activate|invoke|load|route)(s|d|ed)?)( to)?( the| this)?( [\w-]+)??( skill)?[.!]?$`)
	// Talk of something loading, which may be a skill, a file or a database trigger.
	saysLoading = lazyregexp.New(`(?i)\b(trigger|activat|fire[sd]?\b|invok|load|us(e|es|ed|ing)\b|read\b|select|appl(y|ied)|route)`)
	// The same, where it can only be a skill.
	saysNoTrigger = lazyregexp.New(`(?i)(\b(not|never|no)|n['’]t) (be )?(trigger|activat|fire)\w*\b( (for|on|here|because|since|as)\b|\s*([^\w\s]|$))|\bstays? (silent|quiet)`)
	saysFires     = lazyregexp.New(`(?i)\b(trigger|activat|fire)\w*\W*$`)
)

// restatesTrigger reports whether a sentence only repeats the case's trigger,
// which the trigger stage settles.
func (c *caseDecoder) restatesTrigger(sentence string) bool {
	switch {
	case c.Trigger == nil:
		return false
	case c.ownerMustNotTrigger():
		return saysNoTrigger.MatchString(sentence) || c.mentionsSkill(sentence) && saysLoading.MatchString(sentence)
	}
	const longest = 100
	return len(sentence) < longest && saysTriggers.MatchString(sentence) && (c.mentionsSkill(sentence) || saysFires.MatchString(sentence))
}

// mentionsSkill looks for the word itself, or for a name that is no plain word.
func (c *caseDecoder) mentionsSkill(sentence string) bool {
	names := []string{c.Trigger.Skill, c.file.declared}
	if owner := c.file.suite.Target; owner != nil {
		names = append(names, owner.Name, owner.Declared)
	}
	return layout.HasWord(sentence, []string{"skill"}) || slices.ContainsFunc(names, func(name string) bool {
		return strings.Contains(name, "-") && strings.Contains(sentence, name)
	})
}

func (c *caseDecoder) ownerMustNotTrigger() bool {
	return c.Trigger != nil && (!c.Trigger.Should || c.Trigger.Skill != "" && c.file.suite.Target != nil)
}
