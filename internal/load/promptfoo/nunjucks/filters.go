package nunjucks

import (
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"

	"github.com/evals/evals/internal/text/lazyregexp"
)

var filters = map[string]function{
	"abs":        func(a arguments) value { return number(math.Abs(toNumber(a[0]))) },
	"capitalize": func(a arguments) value { return text(capitalize(a.optionalText())) },
	"d":          orDefault,
	"default":    orDefault,
	"dump":       dump,
	"e":          escape,
	"escape":     escape,
	"first":      func(a arguments) value { return member(present(a[0]), number(0)) },
	"float":      parseFloat,
	"indent":     indent,
	"int":        parseInt,
	"join":       func(a arguments) value { return text(pluck(a.list(), a.at(2)).join(printed(a.at(1)))) },
	"last":       last,
	"length":     length,
	"list":       toList,
	"load":       load,
	"lower":      func(a arguments) value { return text(lower(a.optionalText())) },
	"rejectattr": func(a arguments) value { return selectBy(a, false) },
	"replace":    replace,
	"reverse":    reverse,
	"round":      round,
	"safe":       func(a arguments) value { return text(printed(a[0])) },
	"selectattr": func(a arguments) value { return selectBy(a, true) },
	"sort":       sorted,
	"string":     func(a arguments) value { return text(present(a[0]).String()) },
	"sum":        sum,
	"title":      title,
	"trim":       methods["trim"],
	"truncate":   truncate,
	"upper":      func(a arguments) value { return text(upper(a.optionalText())) },
	"urlencode":  func(a arguments) value { return text(uriMarks.Replace(url.QueryEscape(a.text()))) },
}

var (
	htmlMarks = strings.NewReplacer("&", "&amp;", `"`, "&quot;", "'", "&#39;", "<", "&lt;", ">", "&gt;", `\`, "&#92;")
	uriMarks  = strings.NewReplacer("+", "%20", "%21", "!", "%27", "'", "%28", "(", "%29", ")", "%2A", "*")
	integer   = lazyregexp.New(`^[-+]?\d+`)
)

func present(v value) value {
	if isNothing(v) {
		panic(failf("a filter that needs a value was given %s", v))
	}
	return v
}

func upper(s string) string { return cases.Upper(language.Und).String(s) }

func lower(s string) string { return cases.Lower(language.Und).String(s) }

func capitalize(s string) string {
	s = lower(s)
	for i := range s {
		if i > 0 {
			return upper(s[:i]) + s[i:]
		}
	}
	return upper(s)
}

func title(a arguments) value {
	words := split(a.optionalText(), " ")
	for i, word := range words.items {
		words.items[i] = text(capitalize(word.String()))
	}
	return text(words.join(" "))
}

func escape(a arguments) value { return text(htmlMarks.Replace(printed(a[0]))) }

func orDefault(a arguments) value {
	if a[0] == undefined || truthy(a.at(2)) && !truthy(a[0]) {
		return a.at(1)
	}
	return a[0]
}

func indent(a arguments) value {
	s, width := a.optionalText(), max(0, a.count(1, 4))
	if s == "" {
		return text("")
	}
	checkSize(width)
	margin := strings.Repeat(" ", width)
	if s = split(s, "\n").join("\n" + margin); truthy(a.at(2)) {
		s = margin + s
	}
	return text(s)
}

func replace(a arguments) value {
	if !is[text](a[0]) && !is[number](a[0]) || !is[text](a.at(1)) && !is[number](a.at(1)) {
		return a[0]
	}
	s, old, with, limit := a[0].String(), a[1].String(), a.at(2).String(), toInt(a.or(3, number(-1)))
	if old == "" {
		limit = -1
	}
	n := strings.Count(s, old)
	if limit >= 0 {
		n = min(n, limit)
	}
	checkSize(int(min(int64(n)*int64(len(with)), maxSize+1)))
	return text(strings.Replace(s, old, with, n))
}

func truncate(a arguments) value {
	u, n := units(a.optionalText()), max(0, a.count(1, 255))
	if len(u) <= n {
		return fromUnits(u)
	}
	for i := n; i >= 0 && !truthy(a.at(2)); i-- {
		if u[i] == ' ' {
			n = i
			break
		}
	}
	if isNothing(a.at(3)) {
		return fromUnits(u[:n]) + "..."
	}
	return fromUnits(u[:n]) + text(a[3].String())
}

func length(a arguments) value {
	if o, ok := a[0].(*object); ok {
		return number(len(o.keys))
	}
	if isNothing(a[0]) || a[0] == boolean(false) {
		return number(0)
	}
	return member(a[0], text("length"))
}

func last(a arguments) value {
	return member(a[0], operate("-", member(present(a[0]), text("length")), number(1)))
}

func toList(a arguments) value {
	switch v := a[0].(type) {
	case text:
		return newList(characters(v))
	case *object:
		var items []value
		for _, key := range v.keys {
			items = append(items, newObject(text("key"), text(key), text("value"), v.fields[key]))
		}
		return newList(items)
	}
	return a.list()
}

func reverse(a arguments) value {
	if s, ok := a[0].(text); ok {
		u := units(string(s))
		slices.Reverse(u)
		return fromUnits(u)
	}
	items := slices.Clone(a.list().items)
	slices.Reverse(items)
	return newList(items)
}

// pluck returns a field of each item, if one is named.
func pluck(l *list, field value) *list {
	if !truthy(field) {
		return l
	}
	items := make([]value, len(l.items))
	for i, item := range l.items {
		items[i] = member(item, field)
	}
	return newList(items)
}

func selectBy(a arguments, keep bool) value {
	return newList(slices.DeleteFunc(slices.Clone(a.list().items), func(item value) bool {
		return truthy(member(item, a.at(1))) != keep
	}))
}

func sorted(a arguments) value {
	type entry struct{ key, item value }
	var entries []*entry
	for _, item := range a.list().items {
		key := item
		if truthy(a.at(3)) {
			for field := range strings.SplitSeq(a[3].String(), ".") {
				if key = member(key, text(field)); key == undefined {
					break
				}
			}
		}
		if s, ok := key.(text); ok && !truthy(a.at(2)) {
			key = text(lower(string(s)))
		}
		entries = append(entries, &entry{key, item})
	}
	slices.SortStableFunc(entries, func(x, y *entry) int {
		if truthy(a.at(1)) {
			x, y = y, x
		}
		if order, ok := compare(x.key, y.key); ok {
			return order
		}
		return 0
	})
	items := make([]value, len(entries))
	for i, e := range entries {
		items[i] = e.item
	}
	return newList(items)
}

func sum(a arguments) value {
	var total number
	for _, item := range pluck(a.list(), a.at(1)).items {
		total += want[number](item, "numbers")
	}
	return operate("+", a.or(2, number(0)), total)
}

func round(a arguments) value {
	factor := math.Pow10(a.count(1, 0))
	f := float64(toNumber(a[0]) * factor) // the conversion keeps the product from being fused
	switch a.at(2) {
	case text("ceil"):
		f = math.Ceil(f)
	case text("floor"):
		f = math.Floor(f)
	default:
		f = math.Floor(f + 0.5)
	}
	return number(f / factor)
}

func parseFloat(a arguments) value { return leadingNumber(decimal, a) }

func parseInt(a arguments) value {
	if a.count(2, 10) != 10 {
		panic(failure("the filter \"int\" is supported only in base 10"))
	}
	return leadingNumber(integer, a)
}

func leadingNumber(form *lazyregexp.Regexp, a arguments) value {
	digits := form.FindString(Trim(a[0].String()))
	if digits == "" {
		return a.at(1)
	}
	f, _ := strconv.ParseFloat(digits, 64) // out of range is infinite, as it should be
	return number(f)
}
