package nunjucks

import "slices"

// An expr is an operator with its operands. Beside the operators of the language, op
// is one of the constants below.
type expr struct {
	op    string
	args  []*expr
	name  string   // of a variable
	value value    // of a literal
	apply function // of a call
}

const (
	opLiteral  = "literal"
	opVariable = "variable"
	opMember   = "member"
	opCall     = "call" // of a filter, a test, a method or a constructor
	opGroup    = "group"
)

// levels holds the binary operators, loosest first. Nunjucks writes most of them out
// with no parentheses, so the order is JavaScript's and not that of its own grammar.
var levels = [][]token{{"==", "===", "!=", "!=="}, {"<", ">", "<=", ">="}, {"~", "+", "-"}, {"*", "/"}, {"//"}, {"%"}, {"**"}}

func literal(v value) *expr { return &expr{op: opLiteral, value: v} }

func operation(op string, args ...*expr) *expr { return &expr{op: op, args: args} }

func call(f function, args ...*expr) *expr { return &expr{op: opCall, apply: f, args: args} }

func (p *parser) expression() *expr {
	e := p.or()
	if !p.skip("if") {
		return e
	}
	when, otherwise := p.or(), literal(text(""))
	if p.skip("else") {
		otherwise = p.or()
	}
	return operation("if", when, e, otherwise)
}

func (p *parser) or() *expr { return p.chain(p.and, "or") }

func (p *parser) and() *expr { return p.chain(p.not, "and") }

func (p *parser) chain(operand func() *expr, ops ...token) *expr {
	e := operand()
	for slices.Contains(ops, p.peek()) {
		op := p.next()
		e = join(op, e, operand())
	}
	return e
}

// join returns a op b. JavaScript reads a * b % c from the left.
func join(op token, a, b *expr) *expr {
	if (op == "*" || op == "/" || op == "//") && b.op == "%" {
		if op == "//" {
			return call(floor, join("/", a, b))
		}
		return operation("%", join(op, a, b.args[0]), b.args[1])
	}
	return operation(op, a, b)
}

func (p *parser) not() *expr {
	if p.skip("not") {
		return negate(p.not())
	}
	e := p.test()
	for {
		switch {
		case p.skip("in"):
			e = operation("in", e, p.test())
		case p.skip("not"):
			p.expect("in")
			e = negate(operation("in", e, p.test()))
		default:
			return e
		}
	}
}

// negate puts JavaScript's ! before e, where it binds to the first operand:
// "not a == b" is "(not a) == b".
func negate(e *expr) *expr {
	if e.op != "//" && e.op != "**" && slices.ContainsFunc(levels, func(ops []token) bool { return slices.Contains(ops, e.op) }) {
		return operation(e.op, negate(e.args[0]), e.args[1])
	}
	return call(not, e)
}

func (p *parser) test() *expr {
	e := p.binary(0)
	if !p.skip("is") {
		return e
	}
	if p.skip("not") {
		return negate(p.named("test", tests, e))
	}
	return p.named("test", tests, e)
}

func (p *parser) binary(level int) *expr {
	if level < len(levels) {
		return p.chain(func() *expr { return p.binary(level + 1) }, levels[level]...)
	}
	e := p.unary()
	for p.skip("|") {
		e = p.named("filter", filters, e)
	}
	return e
}

// named parses the name and arguments of a filter, a test or a method of e.
func (p *parser) named(kind string, table map[string]function, e *expr) *expr {
	name := p.name()
	f := table[name]
	if f == nil {
		panic(failf("the %s %.40q is not supported", kind, name))
	}
	if p.skip("(") {
		return call(f, append([]*expr{e}, p.items(")")...)...)
	}
	return call(f, e)
}

func (p *parser) unary() *expr {
	switch {
	case p.skip("-"):
		return operation(opGroup, operation("*", literal(number(-1)), p.unary()))
	case p.skip("+"):
		return operation(opGroup, operation("*", literal(number(1)), p.unary()))
	}
	e := p.primary()
	for {
		switch {
		case p.skip("["):
			e = operation(opMember, e, p.expression())
			p.expect("]")
		case p.skip("."):
			if len(p.tokens) > 1 && p.tokens[1] == "(" {
				e = p.named("method", methods, e)
			} else {
				e = operation(opMember, e, literal(text(p.name())))
			}
		default:
			return e
		}
	}
}

func (p *parser) primary() *expr {
	switch t := p.peek(); {
	case t == "":
	case isQuoted(t):
		return literal(text(unquote(p.next())))
	case isNumeral(t):
		return literal(number(toNumber(text(p.next()))))
	case p.skip("true"), p.skip("false"):
		return literal(boolean(t == "true"))
	case p.skip("none"), p.skip("null"):
		return literal(null)
	case p.skip("("):
		e := p.expression()
		p.expect(")")
		return operation(opGroup, e)
	case p.skip("["):
		return call(func(a arguments) value { return newList(a) }, p.items("]")...)
	case p.skip("{"):
		return call(func(a arguments) value { return newObject(a...) }, p.pairs()...)
	}
	name := p.name()
	switch {
	case name == "r" && p.peek() == "/":
		panic(failure("regular expressions are not supported in templates"))
	case !p.skip("("):
		return &expr{op: opVariable, name: name}
	case name != "range":
		panic(failf("the function %.40q is not supported", name))
	}
	return call(numbers, p.items(")")...)
}

func (p *parser) items(end token) (items []*expr) {
	for !p.skip(end) {
		if items != nil {
			p.expect(",")
		}
		if items = append(items, p.expression()); p.peek() == "=" {
			panic(failure("keyword arguments are not supported"))
		}
	}
	return items
}

func (p *parser) pairs() (pairs []*expr) {
	for !p.skip("}") {
		if pairs != nil {
			p.expect(",")
		}
		key := p.primary()
		if key.op == opVariable {
			key = literal(text(key.name))
		}
		p.expect(":")
		pairs = append(pairs, key, p.expression())
	}
	return pairs
}
