package nunjucks

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/evals/evals/internal/text/lazyregexp"
)

var decimal = lazyregexp.New(`^[-+]?(Infinity|(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?)`)

func operate(op string, a, b value) value {
	switch op {
	case "===", "!==":
		return boolean((a == b) == (op == "==="))
	case "==", "!=":
		return boolean(looselyEqual(a, b) == (op == "=="))
	case "<", ">", "<=", ">=":
		order, ok := compare(a, b)
		return boolean(ok && (order < 0 && op[0] == '<' || order > 0 && op[0] == '>' || order == 0 && len(op) == 2))
	case "in":
		return boolean(contains(b, a))
	}
	if op == "~" || op == "+" && (isTextual(a) || isTextual(b)) {
		return text(a.String() + b.String())
	}
	switch x, y := toNumber(a), toNumber(b); op {
	case "+":
		return number(x + y)
	case "-":
		return number(x - y)
	case "*":
		return number(x * y)
	case "/":
		return number(x / y)
	case "//":
		return number(math.Floor(x / y))
	case "%":
		return number(math.Mod(x, y))
	default:
		return number(math.Pow(x, y))
	}
}

func is[T value](v value) bool {
	_, ok := v.(T)
	return ok
}

func isComposite(v value) bool { return is[*list](v) || is[*object](v) }

// isTextual reports whether an operator takes v as text.
func isTextual(v value) bool { return is[text](v) || isComposite(v) }

func looselyEqual(a, b value) bool {
	switch {
	case isNothing(a) || isNothing(b):
		return isNothing(a) && isNothing(b)
	case isComposite(a) && isComposite(b):
		return a == b
	case isTextual(a) && isTextual(b):
		return a.String() == b.String()
	}
	return toNumber(a) == toNumber(b)
}

// compare orders two values, if they have an order.
func compare(a, b value) (order int, ok bool) {
	if isTextual(a) && isTextual(b) {
		return slices.Compare(units(a.String()), units(b.String())), true
	}
	x, y := toNumber(a), toNumber(b)
	return cmp.Compare(x, y), !math.IsNaN(x) && !math.IsNaN(y)
}

func contains(whole, part value) bool {
	switch whole := whole.(type) {
	case text:
		return strings.Contains(string(whole), part.String())
	case *list:
		return slices.Contains(whole.items, part)
	case *object:
		return whole.fields[part.String()] != nil
	}
	panic(failf("nothing can be looked for in %s", whole))
}

// toNumber is JavaScript's Number(v).
func toNumber(v value) float64 {
	if n, ok := v.(number); ok {
		return float64(n)
	}
	s := Trim(v.String())
	switch {
	case v == boolean(true):
		return 1
	case v == boolean(false) || v == null || s == "":
		return 0
	case decimal.FindString(s) == s:
		f, _ := strconv.ParseFloat(s, 64) // out of range is infinite, as it should be
		return f
	}
	if n, err := strconv.ParseUint(s, 0, 64); err == nil && !strings.Contains(s, "_") {
		return float64(n)
	}
	return math.NaN()
}
