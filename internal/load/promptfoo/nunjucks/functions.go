package nunjucks

import (
	"math"
	"strings"
)

// A function is a filter, a test or a method. Its first argument is what it applies to.
type function func(arguments) value

type arguments []value

func (a arguments) at(i int) value {
	if i < len(a) {
		return a[i]
	}
	return undefined
}

// or returns an argument, or fallback if it was left out.
func (a arguments) or(i int, fallback value) value {
	if a.at(i) == undefined {
		return fallback
	}
	return a[i]
}

// count returns an argument as a whole number, or fallback if it is not true.
func (a arguments) count(i, fallback int) int {
	if !truthy(a.at(i)) {
		return fallback
	}
	return toInt(a[i])
}

func (a arguments) text() string { return string(want[text](a[0], "text")) }

// optionalText is like text, but takes null, undefined and false as empty.
func (a arguments) optionalText() string {
	if isNothing(a[0]) || a[0] == boolean(false) {
		return ""
	}
	return a.text()
}

func (a arguments) list() *list { return want[*list](a[0], "a list") }

func want[T value](v value, kind string) T {
	t, ok := v.(T)
	if !ok {
		got := "a list or an object"
		if is[text](v) {
			got = "text" // it may be a secret
		} else if !isComposite(v) {
			got = v.String()
		}
		panic(failf("a filter or method that needs %s was given %s", kind, got))
	}
	return t
}

func toInt(v value) int {
	f := toNumber(v)
	if math.IsNaN(f) {
		return 0
	}
	return int(max(math.MinInt32, min(f, math.MaxInt32)))
}

var tests = map[string]function{
	"defined":     func(a arguments) value { return boolean(a[0] != undefined) },
	"undefined":   func(a arguments) value { return boolean(a[0] == undefined) },
	"none":        func(a arguments) value { return boolean(a[0] == null) },
	"null":        func(a arguments) value { return boolean(a[0] == null) },
	"string":      func(a arguments) value { return boolean(is[text](a[0])) },
	"number":      func(a arguments) value { return boolean(is[number](a[0])) },
	"mapping":     func(a arguments) value { return boolean(is[*object](a[0])) },
	"iterable":    func(a arguments) value { return boolean(is[text](a[0]) || is[*list](a[0])) },
	"truthy":      func(a arguments) value { return boolean(truthy(a[0])) },
	"falsy":       not,
	"odd":         func(a arguments) value { return boolean(operate("%", a[0], number(2)) == number(1)) },
	"even":        func(a arguments) value { return boolean(operate("%", a[0], number(2)) == number(0)) },
	"divisibleby": func(a arguments) value { return boolean(operate("%", a[0], a.at(1)) == number(0)) },
}

var methods = map[string]function{
	"trim":        func(a arguments) value { return text(Trim(a.text())) },
	"toUpperCase": func(a arguments) value { return text(upper(a.text())) },
	"toLowerCase": func(a arguments) value { return text(lower(a.text())) },
	"startsWith":  unary(func(a arguments) value { return boolean(strings.HasPrefix(a.text(), a[1].String())) }),
	"endsWith":    unary(func(a arguments) value { return boolean(strings.HasSuffix(a.text(), a[1].String())) }),
	"includes":    unary(func(a arguments) value { return boolean(contains(a[0], a[1])) }),
	"split":       unary(func(a arguments) value { return split(a.text(), a[1].String()) }),
	"join":        func(a arguments) value { return text(a.list().join(a.or(1, text(",")).String())) },
	"slice": func(a arguments) value {
		if l, ok := a[0].(*list); ok {
			return newList(slice(l.items, a))
		}
		return fromUnits(slice(units(a.text()), a))
	},
}

// unary refuses the optional arguments that JavaScript's method has.
func unary(method function) function {
	return func(a arguments) value {
		if len(a) != 2 {
			panic(failure("this method is supported only with one argument"))
		}
		return method(a)
	}
}

func slice[T any](items []T, a arguments) []T {
	position := func(v value) int {
		i := toInt(v)
		if i < 0 {
			i += len(items)
		}
		return max(0, min(i, len(items)))
	}
	start := position(a.at(1))
	return items[start:max(start, position(a.or(2, number(len(items)))))]
}

func not(a arguments) value { return boolean(!truthy(a[0])) }

func floor(a arguments) value { return number(math.Floor(toNumber(a[0]))) }

// numbers is the function range.
func numbers(a arguments) value {
	if a.at(1) == undefined {
		a = arguments{number(0), a.at(0)}
	}
	step := number(1)
	if truthy(a.at(2)) {
		step = want[number](a[2], "a number")
	}
	var items []value
	stop := number(toNumber(a[1]))
	for n := want[number](a[0], "a number"); step > 0 && n < stop || step < 0 && n > stop; n += step {
		items = append(items, n)
		checkSize(len(items) * itemSize)
	}
	return newList(items)
}
