package pack

import (
	"fmt"
	"strconv"

	"github.com/tidwall/gjson"
)

// unpacker undoes the work of a packer. Its input is compact.
type unpacker struct {
	out      []byte
	requests place[span]
	store    store             // empty if nothing may be shared
	shared   map[string]string // digest to compact value, once read
}

// span locates an array's items in the output.
type span struct {
	start int
	sizes []int32 // of the first item, of the first two, and so on
}

func (u *unpacker) value(v gjson.Result, z zone, at *place[span]) error {
	switch {
	case v.IsObject():
		return u.object(v, z, at)
	case v.IsArray() && !isFlat(v):
		return u.array(v, z, at)
	}
	return u.write(v.Raw)
}

func (u *unpacker) object(v gjson.Result, z zone, at *place[span]) error {
	members := membersOf(v)
	if len(members) == 1 {
		switch m := members[0]; {
		case m.key == linesKey:
			return u.lines(m.value)
		case m.key == sharedKey && u.store != "" && isDigest(m.value.Str):
			return u.reference(m.value.Str)
		}
	}
	u.out = append(u.out, '{')
	for i, m := range members {
		if i > 0 {
			u.out = append(u.out, ',')
		}
		if reserved(m.key) {
			if m.key[2] != '$' {
				return misused(m.key)
			}
			m.key = `"` + m.key[2:]
		}
		u.out = append(append(u.out, m.key...), ':')
		below := at.of(i, m)
		if z == outside && z.below(m.key) == inRequest {
			below = &u.requests
		}
		if err := u.value(m.value, z.below(m.key), below); err != nil {
			return err
		}
	}
	return u.write("}")
}

func (u *unpacker) reference(sum string) (err error) {
	if u.shared[sum] == "" {
		if u.shared[sum], err = u.store.read(sum); err != nil {
			return fmt.Errorf("%w; restore it or record again", err)
		}
	}
	return u.write(u.shared[sum])
}

func (u *unpacker) lines(list gjson.Result) error {
	if !list.IsArray() {
		return misused(linesKey)
	}
	u.out = append(u.out, '"')
	for i, line := range list.Array() {
		if line.Type != gjson.String {
			return misused(linesKey)
		}
		if i > 0 {
			u.out = append(u.out, `\n`...)
		}
		u.out = append(u.out, line.Raw[1:len(line.Raw)-1]...)
	}
	return u.write(`"`)
}

func (u *unpacker) array(v gjson.Result, z zone, at *place[span]) error {
	u.out = append(u.out, '[')
	here := span{start: len(u.out)}
	items := membersOf(v)
	if count, ok := repeatCount(items[0].value); ok {
		if at == nil || count < 1 || count > len(at.last.sizes) {
			return misused(repeatKey)
		}
		here.sizes = at.last.sizes[:count] // appending overwrites a span that this one replaces
		repeated := u.out[at.last.start:][:here.sizes[count-1]]
		if len(u.out)+len(repeated) > MaxSize {
			return ErrTooLarge
		}
		u.out = append(u.out, repeated...)
		items = items[1:]
	}
	for _, item := range items {
		if len(here.sizes) > 0 {
			u.out = append(u.out, ',')
		}
		if err := u.value(item.value, z, at.of(len(here.sizes), item)); err != nil {
			return err
		}
		here.sizes = append(here.sizes, int32(len(u.out)-here.start))
	}
	if at != nil {
		at.last = here
	}
	return u.write("]")
}

func repeatCount(v gjson.Result) (int, bool) {
	const opening = "{" + repeatKey + ":"
	if len(v.Raw) <= len(opening) || v.Raw[:len(opening)] != opening {
		return 0, false
	}
	count, err := strconv.Atoi(v.Raw[len(opening) : len(v.Raw)-1])
	return count, err == nil
}

func (u *unpacker) write(text string) error {
	if len(u.out)+len(text) > MaxSize {
		return ErrTooLarge
	}
	u.out = append(u.out, text...)
	return nil
}

func misused(key string) error { return fmt.Errorf("%s is malformed or out of place", key) }
