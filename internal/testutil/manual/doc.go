// Package manual has the tests of README.md and docs/: their snippets, links,
// length and tutorials, and the workflows that the tutorials end in.
//
// A fenced block may have one mark after its language, which readers do not see.
//
//	```go                 is type-checked: a file, declarations or statements, with
//	                      the free names of testdata/names.go and no need of imports
//	```yaml               is loaded as an eval, or as the checks of one; so are
//	                      markdown, json and jsonl
//	```yaml settings      is loaded as .evals/config.yml
//	```csv file=a/b.csv   is written at that path, for the page's other blocks
//	```yaml fragment      is not tested
//
// Files that evals name and pages do not show are in testdata/project.
//
// In a tutorial, each sh block is run, and must succeed unless it is marked
// "fails". A text block has lines that the last one printed, in order.
// The tutorials and the action's build run only with EVALS_TEST_SLOW=1.
package manual
