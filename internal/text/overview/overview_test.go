package overview

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"
)

func TestARepeatedCauseIsShownOnce(t *testing.T) {
	page := &Page{}
	for i := range 57 {
		page.List("warning").Add(Entry{Text: fmt.Sprint("warning ", i), Cause: "shell", Place: fmt.Sprint("skill\n", i)})
	}
	page.List("error").Add(Entry{Text: "error\n  why"})
	page.Linef("total\n::error::")
	assert.Equal(t, `warning 0
    and 56 more like it; the last is skill\n56
error
  why
total\n::error::
-v shows everything
`, page.String())

	page.Verbose = true
	assert.Equal(t, 60, strings.Count(page.String(), "\n"))
}

func TestFewFoldsMessagesThatDifferInPlaceAndQuotation(t *testing.T) {
	var messages []string
	for i := range 6 {
		messages = append(messages, fmt.Sprintf(`f:%d: warning: unknown key "k%[1]d"`, i), "other: once")
	}
	assert.Equal(t, []string{
		`f:0: warning: unknown key "k0"`, "    and 5 more like it; the last is f:5", "other: once", "-v shows everything",
	}, Few("warning", messages, false))
	assert.Len(t, Few("warning", messages, true), 7)
	assert.Empty(t, Few("warning", nil, false))
}

func TestBadEntriesAreTheLastToGo(t *testing.T) {
	page := &Page{}
	for i := range 100 {
		page.List("row").Add(Entry{Text: fmt.Sprint("row ", i), Bad: i == 99})
	}
	assert.Regexp(t, `^row 99\nrow 0\n(?s:.*)\nand 78 more rows\n`, page.String())
}

func TestEveryEntryIsShownOrCountedOnAScreen(t *testing.T) {
	counted := regexp.MustCompile(`and (\d+) more`)
	rapid.Check(t, func(t *rapid.T) {
		page, want := &Page{}, 0
		for range rapid.IntRange(0, 5).Draw(t, "lists") {
			list, causes := page.NewList("item"), rapid.IntRange(1, 40).Draw(t, "causes")
			for i := range rapid.IntRange(0, 60).Draw(t, "entries") {
				list.Add(Entry{Text: "entry" + strings.Repeat("\n  detail", rapid.IntRange(0, 8).Draw(t, "details")), Cause: strconv.Itoa(i % causes)})
				want++
			}
			page.Linef("a line")
		}
		text := page.String()
		got := strings.Count(text, "entry")
		for _, match := range counted.FindAllStringSubmatch(text, -1) {
			n, _ := strconv.Atoi(match[1])
			got += n
		}
		assert.Equal(t, want, got, text)
		assert.LessOrEqual(t, strings.Count(text, "\n"), screen+screen/8, text)
	})
}

func TestGist(t *testing.T) {
	assert.Equal(t, Gist(`pdf has 3 links to "a\"b"`, "pdf"), Gist(`csv has 12 links to "c"`, "csv"))
	assert.NotEqual(t, Gist(`the link "a" is dead`), Gist(`the label "a" is dead`))
}
