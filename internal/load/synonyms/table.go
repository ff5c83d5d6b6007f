package synonyms

import (
	"maps"
	"slices"
	"strings"

	"github.com/agext/levenshtein"

	"github.com/evals/evals/internal/text/suggest"
)

// A role is what a key means in the formats that are not ours. They differ
// mostly in spelling, so these tables are most of what there is to reading them.
type role int

const (
	unknownRole role = iota
	ignoredRole      // for people or another tool; ignored in silence

	// The keys of a file.
	casesRole
	positivesRole
	negativesRole
	groupRole // holds more lists
	ownerRole
	targetRole
	rubricsRole
	settingRole
	routerRole // tunes another tool's router, and is a note only for trigger cases

	// The keys of a case.
	idRole
	nameRole
	promptRole
	promptFileRole
	followUpsRole
	wrapperRole // holds more of the case's keys
	typeRole
	tagsRole
	flagRole
	negatedFlagRole
	routeRole
	skillRole
	coTriggersRole
	expectedRole // a flag, a skill, criteria or a reference, by its value
	criteriaRole
	forbiddenRole
	repoStateRole
	phrasedRole
	checksRole
	toolCallsRole
	filesystemRole
	referenceRole
	filesRole
	testDataRole
	workspaceRole
	ownFilesRole
	unrunnableRole
	timeoutRole
	thresholdRole
	trialsRole
	skipRole
	metaRole
	roleCount
)

const (
	comments    = `comment comments note notes about reason reasons rationale why`
	ignoredKeys = comments + ` description summary purpose context version schema_version author created updated source sources
		metadata split family difficulty priority severity mode suite locale language`
)

var fileKeys = newKeyTable(map[role]string{
	casesRole: `evals cases evaluations scenarios test_cases eval_cases eval_queries queries expects tests items
		tasks prompts questions examples`,
	positivesRole: `should_trigger positive_triggers positive positives should_fire should_activate positive_cases
		positive_queries positive_prompts should_trigger_queries should_match`,
	negativesRole: `should_not_trigger distractors negative_triggers negative negatives near_neighbor near_neighbors
		near_neighbour near_neighbours near_miss near_misses should_not_fire should_not_activate negative_cases
		negative_queries negative_prompts should_not_trigger_queries should_not_match no_trigger non_triggers`,
	groupRole:   `triggers trigger trigger_evals trigger_tests triggering activation trigger_cases trigger_queries content train val validation test holdout dev`,
	ownerRole:   `skill_name skill skills`,
	targetRole:  `target_id target command_name agent_name hook_plugin`,
	rubricsRole: `repo_criteria`,
	settingRole: `name test_data model_id model judge_model case_timeout_ms timeout trials inputs`,
	routerRole:  `stop_list negative_patterns`,
	ignoredRole: ignoredKeys + ` results runs total id title type skill_path skill_version agent_config boundary_notes env resources routes
		recommended_threshold margin_warning_threshold should_fire_rate_min should_not_fire_rate_max`,
})

var caseKeys = newKeyTable(map[role]string{
	idRole:   `id case_id eval_id test_id`,
	nameRole: `name eval_name test_name slug title`,
	// In order of preference.
	promptRole: `prompt query question user_prompt user_query user_input user_message task input request utterance
		message instruction text given turns messages user_messages user_turns conversation prompts`,
	promptFileRole:  `prompt_file prompt_path`,
	followUpsRole:   `follow_ups follow_up answers`,
	wrapperRole:     `inputs vars variables setup fixtures interactions`,
	typeRole:        `type kind`,
	tagsRole:        `tags category`,
	flagRole:        `should_trigger skill_should_trigger expect_activation should_activate should_fire should_invoke should_use_skill expected_trigger expect_trigger trigger`,
	negatedFlagRole: `should_not_trigger`,
	routeRole:       `expected_skill expected_skills expected_route expect_skill fires`,
	skillRole:       `skill skill_name skills`,
	coTriggersRole:  `permitted_co_triggers`,
	expectedRole:    `expected expect expects want`,
	criteriaRole: `expectations expectation assertions assertion assert asserts expected_behavior expected_behaviors
		expected_behaviour expected_behaviours expected_chat_output expected_actions expected_outputs expected_checks
		success_criteria acceptance_criteria pass_criteria grading_criteria evaluation_criteria criteria checklist checks
		check criterion rubric rubrics judge grader graders scorers validators evaluators must should`,
	forbiddenRole: `unexpected_behavior unexpected_behaviors unexpected_behaviour forbidden_behavior forbidden_behaviors
		forbidden must_not should_not anti_patterns anti_expectations negative_assertions red_flags`,
	repoStateRole:  `expected_repo_state`,
	phrasedRole:    keysOf(phrasedKeys),
	checksRole:     keysOf(checkKeys),
	toolCallsRole:  `expected_tool_calls`,
	filesystemRole: `expected_filesystem`,
	referenceRole:  `expected_output ground_truth expected_result expected_outcome expected_response expected_answer reference_answer`,
	filesRole:      `files file input_files workspace_files fixture_files fixture`,
	testDataRole:   `test_data`,
	workspaceRole:  `workspace`,
	ownFilesRole:   `copy_test_files`,
	unrunnableRole: `runner commands`,
	timeoutRole:    `timeout timeout_seconds timeout_ms`,
	thresholdRole:  `threshold pass_threshold`,
	trialsRole:     `trials`,
	skipRole:       `skip disabled enabled`,
	metaRole:       `_meta`,
	ignoredRole: ignoredKeys + ` trap scenario_type case_set route owner top_k agent_config parameters questions artifacts
		control_baseline label intent confidence`,
})

// Objects in a list of criteria or of files have many keys that are only labels,
// so there nothing but a typo is reported.
var (
	assertionKeys = newKeyTable(map[role]string{
		criteriaRole: `pattern content_pattern regex flags value values phrase needle substring command expect negate
			min_count max_count case_insensitive case_sensitive ignore_case weight max_score check criterion rubric`,
		ignoredRole: `expected checks criteria patterns phrases commands comment rubrics weights negated`,
	})
	fixtureKeys = newKeyTable(map[role]string{filesRole: `content contents source`, ignoredRole: `context`})
)

// phrasedKeys hold fragments, which these openings make into criteria. The
// fragments are as often ideas as they are text to find, so the judge gets them.
var phrasedKeys = map[string]string{
	"must_include":           "The reply includes: ",
	"should_include":         "The reply includes: ",
	"must_mention":           "The reply mentions: ",
	"must_not_include":       "The reply does not include: ",
	"should_not_include":     "The reply does not include: ",
	"must_not_mention":       "The reply does not mention: ",
	"expected_script":        "The agent runs or writes the script ",
	"expected_command":       "The agent runs or follows the command ",
	"expected_output_format": "The reply has this format: ",
}

// checkKeys hold operands for a type of check.
var checkKeys = map[string]string{
	"assertion_patterns":  "assertion_pattern",
	"logs_contain":        "trajectory_contains",
	"files_exist":         "file_anywhere",
	"expect_tools":        "tool_called",
	"expected_tools":      "tool_called",
	"reject_tools":        "not_tool_called",
	"contains":            "contains",
	"contains_any":        "contains_any",
	"not_contains":        "not_contains",
	"must_contain_any":    "contains_any",
	"must_match":          "matches",
	"must_not_match":      "not_matches",
	"forbidden_tools":     "not_tool_called",
	"must_contain":        "contains",
	"should_contain":      "contains",
	"output_contains":     "contains",
	"must_not_contain":    "not_contains",
	"should_not_contain":  "not_contains",
	"output_not_contains": "not_contains",
	"forbidden_strings":   "not_contains",
	"forbidden_phrases":   "not_contains",
	"forbidden_words":     "not_contains",
	"forbidden_patterns":  "not_matches",
	"required_strings":    "contains",
	"required_phrases":    "contains",
	"required_patterns":   "matches",
	"required_tools":      "tool_called",
	"expected_files":      "file_exists",
	"required_files":      "file_exists",
	"forbidden_files":     "not_file_exists",
}

// flagWords are the ways to say whether a skill should load, folded.
var flagWords = map[string]bool{
	"true": true, "yes": true, "trigger": true, "fire": true, "activate": true, "positive": true, "shouldtrigger": true,
	"shouldactivate": true, "shouldfire": true, "shouldnotactivate": false, "shouldnotfire": false, "noactivate": false,
	"false": false, "no": false, "notrigger": false, "nofire": false, "skip": false, "negative": false,
	"shouldnottrigger": false, "nottrigger": false, "none": false, "noroute": false, "noskill": false,
}

func keysOf(table map[string]string) string {
	return strings.Join(slices.Sorted(maps.Keys(table)), " ")
}

// A knownKey is an entry in a keyTable.
type knownKey struct {
	name   string
	folded string
	role   role
	rank   int // among the keys of its role
}

// A keyTable finds keys whatever their letter case and separators.
type keyTable struct {
	byName map[string]knownKey // as listed, and folded
	all    []knownKey
}

func newKeyTable(names map[role]string) keyTable {
	table := keyTable{byName: map[string]knownKey{}}
	for role := range roleCount {
		for rank, name := range strings.Fields(names[role]) {
			key := knownKey{name, suggest.Fold(name), role, rank}
			table.byName[name], table.byName[key.folded] = key, key
			table.all = append(table.all, key)
		}
	}
	return table
}

func (t keyTable) lookup(name string) knownKey {
	if key, ok := t.byName[name]; ok {
		return key
	}
	if key, ok := t.byName[suggest.Fold(name)]; ok {
		return key
	}
	if strings.IndexAny(name, "_$/#") == 0 && name != refKey || strings.HasPrefix(name, "x-") || strings.HasSuffix(name, "_note") || strings.HasSuffix(name, "_notes") {
		return knownKey{name: name, role: ignoredRole}
	}
	return knownKey{name: name}
}

// correction returns the key that name is a typo of, among those that matter.
func (t keyTable) correction(name string) (knownKey, bool) {
	name = suggest.Fold(name)
	for _, key := range t.all {
		if key.role != ignoredRole && isTypo(name, key.folded) && !key.hasOtherPlural(name) {
			return key, true
		}
	}
	return knownKey{}, false
}

// hasOtherPlural is true of "thresholds" and "instructions", which are words of
// their own. The plural of a key that grades must not be lost, so it is a typo.
func (k knownKey) hasOtherPlural(name string) bool {
	grading := k.role >= flagRole && k.role <= referenceRole && k.role != skillRole && k.name != "trigger"
	return name == k.folded+"s" && !strings.HasSuffix(k.folded, "s") && !grading
}

// isTypo reports whether typed is a mistyping of word, and not a word of its
// own. The longer a word is, the further a typo may be from it.
func isTypo(typed, word string) bool {
	length := len(strings.TrimPrefix(word, "expected"))
	if len(word) < 5 || len(typed) > len(word)+2 || len(typed) < len(word)-2 || strings.TrimRight(typed, "0123456789") == word {
		return false
	}
	changed := lettersChanged(typed, word)
	if changed > 4 { // spares most words the full comparison
		return false
	}
	switch levenshtein.Distance(typed, word, nil) {
	case 1: // "fixes" is not "files"
		return length > 5 || len(typed) != len(word) || len(word) > length
	case 2:
		return length >= 10 || changed == 0
	}
	return false
}

// lettersChanged counts the letters that one word has and the other lacks, in any order.
func lettersChanged(a, b string) (n int) {
	var counts [32]int
	for _, r := range a {
		counts[r%32]++
	}
	for _, r := range b {
		counts[r%32]--
	}
	for _, count := range counts {
		n += max(count, -count)
	}
	return n
}
