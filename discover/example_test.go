package discover_test

import (
	"fmt"
	"log"

	"github.com/evals/evals/discover"
)

func ExampleLoad() {
	catalog, err := discover.Load("testdata/test_data", discover.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, suite := range catalog.Suites {
		for _, c := range suite.Cases {
			fmt.Printf("%s %s: %s\n", suite.Target.ID, c.Name, c.Prompt)
		}
	}
	// Output:
	// skill:pdf merge: Merge the two invoices.
	// skill:pdf fill: Fill in the form.
}

func ExampleCatalog_AllProblems() {
	catalog, err := discover.Load("testdata/test_data", discover.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, problem := range catalog.AllProblems() {
		fmt.Println(problem)
	}
	// Output:
	// pdf/evals/evals.json:5: error: unknown key "expectaions"; did you mean "expectations"?
}
