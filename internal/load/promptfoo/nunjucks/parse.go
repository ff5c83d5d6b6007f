package nunjucks

import (
	"slices"

	"github.com/evals/evals/internal/load/node"
)

// A statement writes its part of the output.
type statement struct {
	at  int
	run func(*renderer)
}

type parser struct {
	lexer
	depth int
}

// block parses up to one of the tags in ends, and returns which. The last of them
// is the one that closes the block. With none, it parses the whole template.
func (p *parser) block(ends ...string) (body []statement, end string) {
	start := *p.at
	if p.depth++; p.depth > node.MaxDepth {
		panic(failf("tags are nested deeper than the limit of %d levels", node.MaxDepth))
	}
	defer func() { p.depth-- }()
	for {
		before, open := p.advance()
		at := *p.at
		if before != "" {
			body = append(body, statement{at, func(r *renderer) { r.write(before) }})
		}
		switch open {
		case "":
			if len(ends) > 0 {
				*p.at = start
				panic(failf("{%% %s %%} is missing", ends[len(ends)-1]))
			}
			return body, ""
		case "{{":
			e := p.lastExpression()
			body = append(body, statement{at, func(r *renderer) { r.write(printed(r.eval(e))) }})
		case "{%":
			name := p.name()
			if slices.Contains(ends, name) {
				return body, name
			}
			body = append(body, statement{at, p.tag(name)})
		}
	}
}

// closedBlock parses a block that only end may follow.
func (p *parser) closedBlock(end string) []statement {
	p.endTag()
	body, _ := p.block(end)
	p.endTag()
	return body
}

// elseBlock parses what follows a block that stopped at the tag end.
func (p *parser) elseBlock(end, closing string) []statement {
	if end == closing {
		p.endTag()
		return nil
	}
	return p.closedBlock(closing)
}

func (p *parser) lastExpression() *expr {
	e := p.expression()
	p.endTag()
	return e
}

func (p *parser) tag(name string) func(*renderer) {
	switch name {
	case "if":
		return p.ifTag()
	case "for":
		return p.forTag()
	case "set":
		return p.setTag()
	case "raw", "verbatim":
		p.endTag()
		body := p.raw(name)
		return func(r *renderer) { r.write(body) }
	case "else", "elif", "elseif", "endif", "endfor", "endset", "endraw", "endverbatim":
		panic(failf("{%% %s %%} is out of place", name))
	}
	panic(failf("the tag {%% %.40s %%} is not supported", name))
}

func (p *parser) ifTag() func(*renderer) {
	type branch struct {
		at   int
		when *expr
		body []statement
	}
	var branches []branch
	var end string
	for end != "else" && end != "endif" {
		b := branch{at: *p.at, when: p.lastExpression()}
		b.body, end = p.block("elif", "elseif", "else", "endif")
		branches = append(branches, b)
	}
	otherwise := p.elseBlock(end, "endif")
	return func(r *renderer) {
		for _, b := range branches {
			if *r.at = b.at; truthy(r.eval(b.when)) {
				r.run(b.body)
				return
			}
		}
		r.run(otherwise)
	}
}

func (p *parser) forTag() func(*renderer) {
	names := p.names()
	p.expect("in")
	over := p.lastExpression()
	body, end := p.block("else", "endfor")
	otherwise := p.elseBlock(end, "endfor")
	return func(r *renderer) { r.loop(names, r.eval(over), body, otherwise) }
}

func (p *parser) setTag() func(*renderer) {
	names := p.names()
	if p.skip("=") {
		e := p.lastExpression()
		return func(r *renderer) { r.set(names, r.eval(e)) }
	}
	body := p.closedBlock("endset")
	return func(r *renderer) { r.set(names, text(r.capture(body))) }
}

func (p *parser) names() []string {
	names := []string{p.name()}
	for p.skip(",") {
		names = append(names, p.name())
	}
	return names
}
