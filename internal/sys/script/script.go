// Package script calls JavaScript and Python from eval files, in the user's own
// node and python3.
package script

import (
	"context"
	"encoding/json"
	"errors"
)

// A Language is one that code may be in.
type Language string

// The languages. TypeScript files count as JavaScript.
const (
	JavaScript Language = "javascript"
	Python     Language = "python"
)

// A Func is a function in a file, or one whose body is written inline.
type Func struct {
	Language Language
	// Dir is the absolute folder that it runs in.
	Dir string
	// File is absolute. Name is the function in it; empty means JavaScript's default export.
	File, Name string
	// Params and Body are an inline function's.
	Params []string
	Body   string
}

// A Thrown is an exception that the code raised, as against a failure to run it.
type Thrown struct{ Message, Stack string }

func (t *Thrown) Error() string { return t.Message }

// Call passes args, which are JSON, as data, and returns the function's value.
// That is nil for JavaScript's undefined.
func (f Func) Call(ctx context.Context, args ...json.RawMessage) (json.RawMessage, error) {
	return nil, errors.ErrUnsupported
}
