// Package discover finds the skills, commands, agents and hooks in a folder,
// and reads their eval files, whatever the format, into one [Case] type.
//
// [Load] only reads: it writes nothing, runs nothing and calls no model. A file
// that is wrong does not stop it. Each mistake becomes a [Problem], with a path
// and a line, on the case, suite or target that it touches, and
// [Catalog.AllProblems] lists them all.
//
// The formats are markdown evals, *.eval.yaml, and the JSON, JSONL and YAML
// files that other tools keep beside skills: evals.json, trigger sets, golden
// and adversarial cases, and their relatives. docs/formats.md says what each of
// their fields does, which skill owns a file, and what the limits are. A
// [Reader] adds a format of your own.
package discover
