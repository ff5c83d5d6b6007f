package peers

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/evals/evals/internal/testutil/scripted"
)

var (
	trait    = regexp.MustCompile(`Has \[(\w+)\]`)
	relation = regexp.MustCompile(`relation=([A-E])`)
	bound    = regexp.MustCompile(`at (least|most) ([\d.]+):`)
)

// model scripts the endpoint, for promptfoo and for us.
func model(req scripted.Request) scripted.Reply {
	switch {
	case req.IsEmbeddings():
		return req.Embeddings(scripted.WordCounts)
	case req.IsJudge():
		return judgeForUs(req)
	case strings.HasSuffix(req.Model, "judge"):
		return judgeForPromptfoo(req)
	}
	return scripted.Text(account(req))
}

// account describes a request, so that the reply shows what was sent.
func account(req scripted.Request) string {
	var settings struct {
		Temperature json.Number
		Old         int `json:"max_tokens"`
		New         int `json:"max_completion_tokens"`
	}
	if err := json.Unmarshal([]byte(req.Body), &settings); err != nil {
		return err.Error()
	}
	text := fmt.Sprintf("%s at %s, %d tokens, %d tools", req.Model, settings.Temperature, settings.Old+settings.New, len(req.Tools))
	for _, m := range req.Messages {
		text += fmt.Sprintf("\n%s: %s", m.Role, m.Content)
	}
	return text
}

// grade finds the mark out of 10 that the reply in req gives itself for a rubric.
func grade(req scripted.Request, rubric string) (mark int, ok bool) {
	name := trait.FindStringSubmatch(rubric)
	if name == nil {
		return 0, false
	}
	found := regexp.MustCompile(name[1] + `=(\d+)`).FindStringSubmatch(req.Body)
	if found == nil || req.Model == "harsh-judge" {
		return 0, found != nil
	}
	mark, err := strconv.Atoi(found[1])
	return mark, err == nil
}

const passMark = 5

func judgeForPromptfoo(req scripted.Request) scripted.Reply {
	if found := relation.FindStringSubmatch(req.Body); found != nil {
		return scripted.Text(fmt.Sprintf(`{"category": %q, "reason": "scripted"}`, found[1]))
	}
	mark, ok := grade(req, req.Body)
	switch {
	case strings.Contains(req.Prompt(), `{"steps":`):
		return scripted.Text(`{"steps": ["scripted"]}`)
	case strings.Contains(req.Prompt(), "Evaluation Steps"):
		return scripted.Text(fmt.Sprintf(`{"score": %d, "reason": "scripted"}`, mark))
	case !ok:
		return scripted.Text(`{"reason": "scripted, with no verdict"}`)
	}
	return scripted.Text(fmt.Sprintf(`{"pass": %t, "score": %g, "reason": "scripted"}`, mark >= passMark, float64(mark)/10))
}

// judgeForUs holds the same opinions as judgeForPromptfoo, and gives them as yes or no.
func judgeForUs(req scripted.Request) scripted.Reply {
	if found := relation.FindStringSubmatch(req.Body); found != nil {
		return req.Verdicts(func(string) bool { return found[1] != "D" })
	}
	if _, ok := grade(req, req.Body); !ok {
		return scripted.Text(`{"c1": {"reason": "scripted, with no verdict"}}`)
	}
	return req.Verdicts(func(criterion string) bool {
		rubrics, total := trait.FindAllString(criterion, -1), 0
		for _, rubric := range rubrics {
			mark, _ := grade(req, rubric)
			total += mark
		}
		limit := bound.FindStringSubmatch(criterion)
		if limit == nil {
			return total >= passMark
		}
		mean := float64(total) / float64(10*len(rubrics))
		n, _ := strconv.ParseFloat(limit[2], 64)
		if limit[1] == "most" {
			return mean <= n
		}
		return mean >= n && (total >= passMark || !strings.Contains(criterion, "meets the rubric"))
	})
}
