package nunjucks

import (
	"slices"
	"strings"
)

type frame map[string]value

type renderer struct {
	scope  Scope
	at     *int
	vars   frame   // those of the scope that were used so far
	frames []frame // the template's own, and one for each loop in progress
	out    *strings.Builder
	steps  int
}

// spend counts an operation on so many bytes.
func (r *renderer) spend(size int) {
	checkSize(size)
	if r.steps += 1 + size/stepSize; r.steps > maxSteps {
		panic(failf("the template takes more than the limit of %d steps", maxSteps))
	}
}

func (r *renderer) write(s string) {
	r.spend(len(s))
	checkSize(r.out.Len() + len(s))
	r.out.WriteString(s)
}

func (r *renderer) run(body []statement) {
	for _, s := range body {
		*r.at = s.at
		r.spend(0)
		s.run(r)
	}
}

func (r *renderer) capture(body []statement) string {
	outer := r.out
	defer func() { r.out = outer }()
	r.out = new(strings.Builder)
	r.run(body)
	return r.out.String()
}

// holder returns the innermost frame that has name, or else the innermost.
func (r *renderer) holder(name string) frame {
	for _, f := range slices.Backward(r.frames) {
		if f[name] != nil {
			return f
		}
	}
	return r.frames[len(r.frames)-1]
}

func (r *renderer) set(names []string, v value) {
	for _, name := range names {
		r.spend(0)
		r.holder(name)[name] = v
	}
}

// variable returns nil if there is none of that name.
func (r *renderer) variable(name string) value {
	if v := r.holder(name)[name]; v != nil {
		return v
	}
	v, ok := r.vars[name]
	if !ok {
		for key, item := range r.scope.Vars.Pairs() {
			if key.Value == name {
				v = fromNode(item)
			}
		}
		r.vars[name] = v
	}
	return v
}

func (r *renderer) loop(names []string, over value, body, otherwise []statement) {
	var items []value
	switch over := over.(type) {
	case *list:
		items = over.items
	case text:
		items = characters(over)
	case *object:
		if len(names) > 1 {
			for _, key := range over.keys {
				items = append(items, newList([]value{text(key), over.fields[key]}))
			}
		}
	}
	f := frame{}
	r.frames = append(r.frames, f)
	for i, item := range items {
		f[names[0]] = item
		for j := 0; len(names) > 1 && j < len(names); j++ {
			r.spend(0)
			f[names[j]] = member(item, number(j))
		}
		left := len(items) - i
		f["loop"] = newObject(
			text("index"), number(i+1), text("index0"), number(i),
			text("revindex"), number(left), text("revindex0"), number(left-1),
			text("first"), boolean(i == 0), text("last"), boolean(left == 1),
			text("length"), number(len(items)))
		r.spend(size(f["loop"]))
		r.run(body)
	}
	if len(items) == 0 {
		r.run(otherwise)
	}
	r.frames = r.frames[:len(r.frames)-1]
}

func (r *renderer) eval(e *expr) value {
	r.spend(0)
	switch e.op {
	case opLiteral:
		return e.value
	case opGroup:
		return r.eval(e.args[0])
	case opVariable:
		if v := r.variable(e.name); v != nil {
			return v
		}
		if e.name == "env" {
			panic(failure("env is supported only as env.NAME"))
		}
		return undefined
	case opMember:
		return r.member(e.args[0], r.operand(e.args[1]))
	case "if":
		if truthy(r.eval(e.args[0])) {
			return r.eval(e.args[1])
		}
		return r.eval(e.args[2])
	case "and", "or":
		if v := r.eval(e.args[0]); truthy(v) == (e.op == "or") {
			return v
		}
		return r.eval(e.args[1])
	}
	args := make(arguments, len(e.args))
	for i, arg := range e.args {
		args[i] = r.operand(arg)
	}
	var v value
	if e.op == opCall {
		v = e.apply(args)
	} else {
		v = operate(e.op, args[0], args[1])
	}
	r.spend(size(v))
	return v
}

// operand evaluates e for an operation that may read all of it.
func (r *renderer) operand(e *expr) value {
	v := r.eval(e)
	r.spend(size(v))
	return v
}

func (r *renderer) member(of *expr, key value) value {
	if of.name != "env" || r.variable("env") != nil {
		v := r.eval(of)
		if s, ok := v.(text); ok {
			r.spend(len(s))
		}
		return member(v, key)
	}
	if r.scope.Env == nil {
		return undefined
	}
	s, ok, err := r.scope.Env(key.String())
	if err != nil {
		panic(failure(err.Error()))
	}
	if !ok {
		return undefined
	}
	return text(s)
}
