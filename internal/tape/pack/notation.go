package pack

import (
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

const version = 2

// Keys and strings are handled as they are spelled, quotes included, because
// decoding would lose the choice of escapes and any invalid UTF-8.
const (
	linesKey  = `"$lines"`
	sharedKey = `"$shared"`
	repeatKey = `"$repeat"`
)

// reserved reports whether key is a notation's, with any number of "$".
func reserved(key string) bool {
	if !strings.HasPrefix(key, `"$`) {
		return false
	}
	key = `"$` + strings.TrimLeft(key[1:], "$")
	return key == linesKey || key == sharedKey || key == repeatKey
}

// member is an item of an array, or of an object if it has a key.
type member struct {
	key   string
	value gjson.Result
}

func membersOf(container gjson.Result) []member {
	var members []member
	container.ForEach(func(key, value gjson.Result) bool {
		members = append(members, member{key.Raw, value})
		return true
	})
	return members
}

// isFlat reports whether a compact array holds no strings, arrays or objects.
func isFlat(array gjson.Result) bool { return !strings.ContainsAny(array.Raw[1:], `"[{`) }

// splitLines cuts a string at each \n, and drops its quotes.
func splitLines(literal string) []string {
	var lines []string
	start := 1
	for i := 1; i < len(literal)-1; i++ {
		if literal[i] != '\\' {
			continue
		}
		if i++; literal[i] == 'n' {
			lines = append(lines, literal[start:i-1])
			start = i + 1
		}
	}
	return append(lines, literal[start:len(literal)-1])
}

// place is a position within a request. It remembers the last array there in
// whatever form T its user needs. Outside a request it is nil.
type place[T any] struct {
	last  T
	below map[string]*place[T]
}

// of returns the place of m, the ith member of the container at p.
func (p *place[T]) of(i int, m member) *place[T] {
	if p == nil || m.value.Type != gjson.JSON {
		return nil
	}
	step := m.key
	if step == "" {
		step = strconv.Itoa(i)
	}
	if p.below == nil {
		p.below = map[string]*place[T]{}
	}
	if p.below[step] == nil {
		p.below[step] = &place[T]{}
	}
	return p.below[step]
}

// zone is the part of a recording that a value is in.
type zone int

const (
	outside zone = iota
	inInputs
	inRequest
	inSystem // a request's system prompt
	inline   // nothing here is shared
)

func (z zone) below(key string) zone {
	switch z {
	case outside:
		switch key {
		case `"inputs"`:
			return inInputs
		case `"request"`:
			return inRequest
		case `"answer"`:
			// An answer is reviewed in place, even a part called "request".
			return inline
		}
	case inRequest:
		switch key {
		case `"system"`, `"developer"`, `"instructions"`, `"systemInstruction"`, `"system_instruction"`:
			return inSystem
		}
	}
	return z
}
