// Package assert checks what an agent did.
//
// An [Output] holds the replies, tool calls and file changes of one run, and a
// [Matcher] checks one thing about it. Eval files name the same matchers, and
// [That] applies them in a hand-written test:
//
//	assert.That(t, assert.Output{Reply: reply},
//		assert.ContainsFold("$34"),
//		assert.Not(assert.Matches(`(?i)\bleverage\b`)),
//	)
//
// A matcher passes, fails, or returns an error because it could not tell. No
// combination of [Not], [All] and [Any] makes a pass of an error. Constructors
// do not panic: a mistake such as a bad pattern is reported by [Validate], and
// again by Match.
//
// Text matchers read every reply of a conversation, and JSON matchers the last.
//
// File matchers take a path from [Output.Dir] with forward slashes, or a glob
// in which ** spans folders. A path that leaves Dir, by ".." or by a symbolic
// link, is an error. Wildcards pass over .git and staged skills.
package assert
