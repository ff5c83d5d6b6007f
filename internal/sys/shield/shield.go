// Package shield keeps a panic in the host's code from ending the run.
package shield

import (
	"fmt"
	"runtime/debug"
	"strings"
)

// Call returns a panic in call as an error that names who, with the host's frames.
func Call[T any](who string, call func() (T, error)) (value T, err error) {
	defer func() {
		if thrown := recover(); thrown != nil {
			err = fmt.Errorf("%s panicked: %v\n%s", who, thrown, hostFrames(debug.Stack()))
		}
	}()
	return call()
}

// hostFrames cuts a stack down to the frames between the panic and Call.
func hostFrames(stack []byte) string {
	_, frames, _ := strings.Cut(string(stack), "\npanic(")
	frames, _, _ = strings.Cut(frames, "\ngithub.com/evals/evals/internal/sys/shield.")
	if lines := strings.SplitN(frames, "\n", 3); len(lines) == 3 {
		return lines[2]
	}
	return ""
}
