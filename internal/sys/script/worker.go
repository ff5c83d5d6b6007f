package script

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/evals/evals/internal/sys/proc"
)

// lifetime stands in for no deadline: each call has its own.
const lifetime = 365 * 24 * time.Hour

// A worker is a running worker.js or worker.py. Each kills itself and its
// children when its stdin closes, as it does when this process ends.
type worker struct {
	command proc.Command
	stdin   *os.File
	stop    context.CancelCauseFunc
	expiry  *time.Timer
	answers chan []byte
	done    chan struct{}
	err     error // why it ended, once done

	mu             sync.Mutex
	token          []byte // the current call's
	stdout, stderr bytes.Buffer
	line           int // where the last line of stdout starts
}

func start(command proc.Command, name string) (*worker, error) {
	in, stdin, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancelCause(context.Background())
	w := &worker{command: command, stdin: stdin, stop: stop, answers: make(chan []byte, 1), done: make(chan struct{})}
	command.In, command.Out, command.Err = in, stream{w, &w.stdout}, stream{w, &w.stderr}
	go func() {
		defer close(w.done)
		defer stdin.Close()
		defer in.Close()
		ctx, cancel := context.WithTimeout(ctx, lifetime)
		defer cancel()
		ran, err := proc.Run(ctx, command)
		w.mu.Lock()
		defer w.mu.Unlock()
		w.err = noAnswer(name, ran.ExitCode, w.stderr.String(), err)
	}()
	return w, nil
}

func (w *worker) alive() bool {
	select {
	case <-w.done:
		return false
	default:
		return true
	}
}

func (w *worker) end() {
	w.stop(nil)
	<-w.done
}

func (w *worker) call(ctx context.Context, r request) (got answer, err error) {
	r.Token = rand.Text()
	line, err := json.Marshal(r)
	if err != nil {
		return got, err
	}
	w.mu.Lock()
	w.token, w.line = []byte(r.Token), 0
	w.stdout.Reset()
	w.stderr.Reset()
	w.mu.Unlock()
	go w.stdin.Write(append(line, '\n')) //nolint:errcheck // it fails only if the worker ends, which is seen below

	select {
	case line = <-w.answers:
	case <-ctx.Done():
		w.stop(context.Cause(ctx))
		<-w.done
		return got, w.err
	case <-w.done:
		if len(w.answers) == 0 {
			return got, w.err
		}
		line = <-w.answers
	}
	if err := json.Unmarshal(line, &got); err != nil {
		return got, fmt.Errorf("the code's value cannot be read: %w", err)
	}
	return got, nil
}

// A stream keeps what a worker writes during one call, and picks the answer out of stdout.
type stream struct {
	*worker
	kept *bytes.Buffer
}

func (s stream) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.kept.Len()+len(p) > proc.MaxOutput {
		s.token = nil
		s.stop(proc.ErrOutputLimit)
		return len(p), nil
	}
	for piece := range bytes.Lines(p) {
		s.kept.Write(piece)
		if s.kept != &s.stdout || piece[len(piece)-1] != '\n' {
			continue
		}
		if rest, ok := bytes.CutPrefix(s.stdout.Bytes()[s.line:], s.token); ok && s.token != nil {
			s.token = nil
			s.answers <- bytes.Clone(rest)
		}
		s.line = s.stdout.Len()
	}
	return len(p), nil
}
