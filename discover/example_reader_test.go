package discover_test

import (
	"fmt"
	"log"
	"path"
	"strings"

	"github.com/evals/evals/discover"
)

// quiz reads *.quiz, whose lines are "name | prompt | check | value".
type quiz struct{}

func (quiz) Recognize(file string) bool { return path.Ext(file) == ".quiz" }

func (quiz) Read(file *discover.File) ([]discover.Suite, error) {
	var suite discover.Suite
	for i, line := range strings.Split(strings.TrimRight(file.Text, "\n"), "\n") {
		cells := strings.SplitN(line, " | ", 4)
		if len(cells) < 4 {
			return nil, fmt.Errorf("line %d needs four cells", i+1)
		}
		c := discover.Case{Name: cells[0], Prompt: cells[1], Line: i + 1}
		file.Expect(&c, c.Line, cells[2], cells[3])
		suite.Cases = append(suite.Cases, c)
	}
	return []discover.Suite{suite}, nil
}

func ExampleReader() {
	catalog, err := discover.Load("testdata/test_data/prices.quiz", discover.Options{Readers: []discover.Reader{quiz{}}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(catalog.Suites[0].Cases[0].Checks[0].Matcher)
	fmt.Println(catalog.AllProblems())
	// Output:
	// contains "$34"
	// [prices.quiz:2: error: unknown check "contians"; did you mean "contains"?]
}
