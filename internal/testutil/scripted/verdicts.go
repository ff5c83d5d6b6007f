package scripted

import (
	"regexp"
	"strings"
)

// These follow the layout of the judge's prompt; the judge's tests hold the two together.
const criteriaHeading = "\n# Criteria\n"

var criterionLines = regexp.MustCompile(`(?m)^(c\d+): (.*(?:\n {4}.*)*)`)

// A Criterion is one thing that a judge's request asks about.
type Criterion struct {
	ID   string // such as "c1"
	Text string
}

// IsJudge reports whether r comes from the judge.
func (r Request) IsJudge() bool { return len(r.Criteria()) > 0 }

// Criteria returns a judge's criteria, in the order asked.
func (r Request) Criteria() []Criterion {
	_, list := r.judgePrompt()
	var criteria []Criterion
	for _, match := range criterionLines.FindAllStringSubmatch(list, -1) {
		criteria = append(criteria, Criterion{match[1], strings.ReplaceAll(match[2], "\n    ", "\n")})
	}
	return criteria
}

// Material returns what a judge's request shows before its criteria.
func (r Request) Material() string {
	material, _ := r.judgePrompt()
	return material
}

func (r Request) judgePrompt() (material, criteria string) {
	for _, m := range r.Messages {
		if at := strings.LastIndex(m.Content, criteriaHeading); at >= 0 && m.Role == "user" && r.Schema != nil {
			return m.Content[:at], m.Content[at:]
		}
	}
	return "", ""
}

// Verdicts answers a judge's request, deciding each criterion from its text.
// The reasons are "scripted pass" and "scripted failure", with no evidence.
func (r Request) Verdicts(pass func(criterion string) bool) Reply {
	verdicts := object{}
	for _, criterion := range r.Criteria() {
		verdict := object{"evidence": "", "reason": "scripted failure", "pass": false}
		if pass(criterion.Text) {
			verdict["reason"], verdict["pass"] = "scripted pass", true
		}
		verdicts[criterion.ID] = verdict
	}
	return Text(encode(verdicts))
}

// CannotTell answers a judge's request with null for every criterion.
func (r Request) CannotTell() Reply {
	verdicts := object{}
	for _, criterion := range r.Criteria() {
		verdicts[criterion.ID] = object{"evidence": "", "reason": "scripted doubt", "pass": nil}
	}
	return Text(encode(verdicts))
}

// PassAll answers a judge's request with a pass for every criterion.
func (r Request) PassAll() Reply { return r.Verdicts(func(string) bool { return true }) }
