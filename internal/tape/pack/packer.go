package pack

import (
	"encoding/json"
	"errors"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/evals/evals/internal/text/digest"
)

// The least that is worth a notation.
const (
	minInputLines  = 5
	minSystemBytes = 200
	minTextBytes   = 1024
	minSchemaBytes = 32 // the length of a reference
	minRepeatBytes = 64
)

// packer turns compact JSON into the text of a file.
type packer struct {
	out      []byte
	depth    int
	requests place[[]member]
	shared   map[string]string // digest to compact value; nil if nothing may be shared
}

func (p *packer) file(doc string, z zone) ([]byte, error) {
	p.value(member{value: gjson.Parse(doc)}, z, nil)
	p.write("\n")
	if len(doc) > MaxSize || len(p.out) > MaxSize {
		return nil, ErrTooLarge
	}
	if !json.Valid(p.out) { // a notation can take it past the decoder's limit
		return nil, errors.New("nested too deeply")
	}
	return p.out, nil
}

func (p *packer) value(m member, z zone, at *place[[]member]) {
	v := m.value
	switch {
	case p.shared != nil && worthSharing(m, z):
		sum := digest.Of(v.Raw)
		p.shared[sum] = v.Raw
		p.write("{", sharedKey, `: "`, sum, `"}`)
	case v.Type == gjson.String:
		p.text(v.Raw)
	case v.IsObject():
		p.object(v, z, at)
	case v.IsArray() && isFlat(v):
		p.write(strings.ReplaceAll(v.Raw, ",", ", "))
	case v.IsArray():
		p.array(v, z, at)
	default:
		p.write(v.Raw)
	}
}

func worthSharing(m member, z zone) bool {
	v := m.value
	if v.Type != gjson.String {
		return z == inRequest && (m.key == `"tools"` || m.key == `"response_format"`) && len(v.Raw) >= minSchemaBytes
	}
	switch z {
	case inInputs:
		return len(v.Str) >= minTextBytes || strings.Count(strings.TrimSuffix(v.Str, "\n"), "\n")+1 >= minInputLines
	case inRequest:
		return len(v.Str) >= minTextBytes
	case inSystem:
		return len(v.Str) >= minSystemBytes
	}
	return false
}

func (p *packer) text(literal string) {
	lines := splitLines(literal)
	if len(lines) == 1 || len(lines) == 2 && lines[1] == "" {
		p.write(literal)
		return
	}
	p.block("{"+linesKey+": [", "]}", len(lines), func(i int) { p.write(`"`, lines[i], `"`) })
}

func (p *packer) object(v gjson.Result, z zone, at *place[[]member]) {
	if z == inRequest {
		if role := v.Get("role").Str; role == "system" || role == "developer" {
			z = inSystem
		}
	}
	members := membersOf(v)
	p.block("{", "}", len(members), func(i int) {
		m := members[i]
		if reserved(m.key) {
			p.write(`"$`, m.key[1:], ": ")
		} else {
			p.write(m.key, ": ")
		}
		if z == outside && z.below(m.key) == inRequest {
			p.value(m, inRequest, &p.requests)
		} else {
			p.value(m, z.below(m.key), at.of(i, m))
		}
	})
}

func (p *packer) array(v gjson.Result, z zone, at *place[[]member]) {
	items := membersOf(v)
	repeated := 0
	if at != nil {
		repeated = commonPrefix(at.last, items)
		at.last = items
	}
	skipped := max(repeated-1, 0)
	p.block("[", "]", len(items)-skipped, func(i int) {
		if i += skipped; i < repeated {
			p.write("{", repeatKey, ": ", strconv.Itoa(repeated), "}")
		} else {
			p.value(items[i], z, at.of(i, items[i]))
		}
	})
}

// commonPrefix counts the items that a and b start with, if they are worth it.
func commonPrefix(a, b []member) int {
	n, size := 0, 0
	for ; n < min(len(a), len(b)) && a[n].value.Raw == b[n].value.Raw; n++ {
		size += len(a[n].value.Raw) + 1
	}
	if size < minRepeatBytes {
		return 0
	}
	return n
}

// block writes n items between brackets, each on a line of its own.
func (p *packer) block(opening, closing string, n int, item func(i int)) {
	p.write(opening)
	p.depth++
	for i := 0; i < n && len(p.out) <= MaxSize; i++ {
		if i > 0 {
			p.write(",")
		}
		p.newline()
		item(i)
	}
	p.depth--
	if n > 0 {
		p.newline()
	}
	p.write(closing)
}

func (p *packer) newline() { p.write("\n", strings.Repeat("  ", p.depth)) }

func (p *packer) write(parts ...string) {
	for _, part := range parts {
		p.out = append(p.out, part...)
	}
}
