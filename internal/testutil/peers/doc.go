// Package peers holds no code, only the tests that compare our results with those of
// the tools whose files we read. scripts/compare-promptfoo.sh records promptfoo's.
// Every model reply in them is scripted.
package peers
