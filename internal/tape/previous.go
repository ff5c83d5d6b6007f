package tape

import "encoding/json"

// previous indexes a trial's recorded requests by the gist of their answers,
// alone and with the request's key.
type previous struct {
	byGist map[[2]string][]*answer
	given  map[*answer]bool
}

// Previous returns a recorded [Request]'s value with the same gist as value, or
// nil, so that a caller can keep what is incidental in it out of a diff. It
// prefers an answer to the request with that key, and returns none twice.
// All calls must pass the same gistOf.
func (t *Trial) Previous(key string, value json.RawMessage, gistOf func(json.RawMessage) string) json.RawMessage {
	if !t.saves() {
		return nil
	}
	gist := gistOf(value)
	t.mu.Lock()
	defer t.mu.Unlock()
	p, err := t.load()
	if err != nil {
		return nil // the call has reported it
	}
	if p.previous == nil {
		p.previous = newPrevious(p.runs, gistOf)
	}
	for _, at := range [][2]string{{gist, key}, {gist}} {
		for queue := p.previous.byGist[at]; len(queue) > 0; queue = queue[1:] {
			p.previous.byGist[at] = queue[1:]
			if a := queue[0]; !p.used(a) && !p.previous.given[a] {
				p.previous.given[a] = true
				return a.Value
			}
		}
	}
	return nil
}

func newPrevious(runs []*origin, gistOf func(json.RawMessage) string) *previous {
	p := &previous{map[[2]string][]*answer{}, map[*answer]bool{}}
	for _, in := range runs {
		for _, a := range in.Answers {
			if a.Role != Request || a.Value == nil {
				continue
			}
			gist := gistOf(a.Value)
			for _, at := range [][2]string{{gist, a.Key}, {gist}} {
				p.byGist[at] = append(p.byGist[at], a)
			}
		}
	}
	return p
}
