package scripted

import (
	"regexp"

	"github.com/tidwall/gjson"
)

// This follows the layout of the analyser's prompt.
var analysed = regexp.MustCompile(`^The \w+ "([^"]*)"`)

// Analysed returns the name of the target that an analyser's request is about, or "".
func (r Request) Analysed() string {
	if m := analysed.FindStringSubmatch(r.Prompt()); m != nil && r.Schema != nil {
		return m[1]
	}
	return ""
}

// Proposal answers an analyser's request with the least that meets the coverage
// checklist. Each prompt holds topic, and those that should load a skill start with "Please".
func (r Request) Proposal(topic string) Reply {
	prompt := func(name, text string) object { return object{"name": name, "prompt": text + " " + topic + "."} }
	graded := func(name, text string, criteria ...string) []object {
		draft := prompt(name, text)
		draft["criteria"] = criteria
		return []object{draft}
	}
	proposal := object{
		"summary":    "A scripted analysis.",
		"tasks":      graded("whole job", "Do all of", "It starts.", "It goes on.", "It ends."),
		"edge_cases": graded("half a job", "Do half of", "It asks which half."),
	}
	if gjson.GetBytes(r.Schema, "properties.triggers").Exists() {
		proposal["triggers"] = []object{prompt("first ask", "Please start on"), prompt("second ask", "Please finish")}
		proposal["rephrasings"] = []object{prompt("other words", "Please see to")}
		proposal["near_misses"] = []object{prompt("near miss", "Only talk about")}
		proposal["unrelated"] = []object{prompt("far off", "Sing, and forget")}
	}
	return Text(encode(proposal))
}
