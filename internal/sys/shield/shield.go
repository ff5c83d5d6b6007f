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

// Apart is [Call] on a goroutine of its own, for a caller whose goroutine must
// outlive the host's t.Fatal or t.Skip.
func Apart(who string, call func() error) error {
	err := fmt.Errorf("%s ended its goroutine, as t.Fatal and t.Skip do; return an error instead", who)
	done := make(chan struct{})
	go func() {
		defer close(done)
		_, err = Call(who, func() (bool, error) { return true, call() })
	}()
	<-done
	return err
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
