package tape

import (
	"slices"
	"time"

	"github.com/evals/evals/internal/text/digest"
)

// work lists the answers of the agent and its models, and not of the graders.
func (r *run) work() []*answer {
	return slices.DeleteFunc(slices.Clone(r.Answers), func(a *answer) bool { return a.Role.grades() || a.Within != "" })
}

// questions fingerprints what the work asked, in any order. Where no model did
// any, it is what the graders were asked.
func (r *run) questions() string { return r.fingerprint((*answer).question) }

func (a *answer) question() string {
	if a.Key == "" { // as in version 1
		return idOf(a) + string(a.Request)
	}
	return idOf(a)
}

// said fingerprints the answers to those questions.
func (r *run) said() string { return r.fingerprint(func(a *answer) string { return string(a.Value) }) }

func (r *run) fingerprint(of func(*answer) string) string {
	answers := r.work()
	if len(answers) == 0 {
		answers = r.Answers
	}
	parts := make([]string, len(answers))
	for i, a := range answers {
		parts[i] = of(a)
	}
	slices.Sort(parts)
	return digest.Of(parts...)
}

func (r *run) date() (last time.Time) {
	for _, a := range r.Answers {
		if a.Date.After(last) {
			last = a.Date
		}
	}
	return last
}

func (r *run) has(is func(*answer) bool) bool { return slices.ContainsFunc(r.Answers, is) }

// answerers lists the agents and models that did the work.
func (r *run) answerers() (list []string) {
	for _, a := range r.work() {
		if who := a.By + " " + a.Asked; !slices.Contains(list, who) {
			list = append(list, who)
		}
	}
	return list
}

// alike reports whether two runs are of one agent on one model, though one may
// have made calls that the other did not.
func alike(a, b *run) bool {
	few, many := a.answerers(), b.answerers()
	if len(few) > len(many) {
		few, many = many, few
	}
	return len(many) == 0 || len(few) > 0 && !slices.ContainsFunc(few, func(who string) bool { return !slices.Contains(many, who) })
}
