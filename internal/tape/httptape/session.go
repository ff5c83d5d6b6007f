package httptape

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/aymanbagabas/go-udiff"

	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/text/plain"
)

// FolderMark stands for the workspace's path in whatever is stored or compared.
const FolderMark = "$WORKSPACE"

// A Source is the case that a [Session] belongs to.
type Source interface {
	// Recorded returns the exchanges that may be replayed, and whether the case
	// has a recording at all. It is called at the first request.
	Recorded() (exchanges []Exchange, exists bool, err error)
	// Folder returns the workspace's path, or "" while there is none.
	Folder() string
	// MaySave says why a new answer could not be stored, before it is paid for.
	MaySave() error
	// Save stores what the session has seen. It is called after each new answer.
	Save() error
}

// A Session follows the requests of one trial. The zero Session replays nothing.
type Session struct {
	Source Source

	mu       sync.Mutex
	loaded   bool
	exists   bool
	unused   []Exchange
	seen     Seen
	refusal  error
	failures map[string]error // by request, until a retry of it succeeds
}

// Seen lists the exchanges that a [Session] has served, and the recorded ones
// that it has not.
type Seen struct {
	Replayed, Made, Unused []Exchange
}

type sessionKey struct{}

// WithSession makes the requests sent under ctx part of s.
func WithSession(ctx context.Context, s *Session) context.Context {
	return context.WithValue(ctx, sessionKey{}, s)
}

// A Mismatch is a request that the case's recording has no answer to.
type Mismatch struct {
	// Diff compares it with the nearest recorded request, if one is left.
	Diff string
}

func (m *Mismatch) Error() string {
	if m.Diff == "" {
		return "a model request is not in the recording"
	}
	return "a model request differs from the recorded one"
}

// Err returns why the trial cannot be trusted, whatever the host made of the
// error that it was given: a request was refused, or failed and never succeeded.
func (s *Session) Err() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.refusal != nil || len(s.failures) == 0 {
		return s.refusal
	}
	return fmt.Errorf("a model request failed: %w", s.failures[slices.Min(slices.Collect(maps.Keys(s.failures)))])
}

// Seen returns the exchanges so far.
func (s *Session) Seen() Seen {
	s.mu.Lock()
	defer s.mu.Unlock()
	return Seen{slices.Clone(s.seen.Replayed), slices.Clone(s.seen.Made), slices.Clone(s.unused)}
}

// replay returns the recorded answer to req. With none, it returns nil if the
// request should go to the gate, and an error if the recording is stale.
func (s *Session) replay(ctx context.Context, req Request) (*Exchange, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.loaded && s.Source != nil {
		recorded, exists, err := s.Source.Recorded()
		if err != nil {
			return nil, err
		}
		s.loaded, s.exists, s.unused = true, exists, slices.Clone(recorded)
	}
	text := req.text()
	if i := slices.IndexFunc(s.unused, func(e Exchange) bool { return e.Request.text() == text }); i >= 0 {
		match := s.unused[i]
		s.unused = slices.Delete(s.unused, i, i+1)
		s.seen.Replayed = append(s.seen.Replayed, match)
		return &match, nil
	}
	if s.exists && tape.Check(ctx) != nil {
		return nil, &Mismatch{nearestDiff(s.unused, text)}
	}
	return nil, nil
}

func nearestDiff(candidates []Exchange, text string) string {
	const limit = 4000
	// A prompt is one JSON string; its lines are what a reader wants compared.
	unfold := func(s string) string { return strings.ReplaceAll(s, `\n`, "\\n\n") }
	nearest := ""
	for _, e := range candidates {
		diff := udiff.Unified("recorded", "now", unfold(e.Request.text()), unfold(text))
		if nearest == "" || len(diff) < len(nearest) {
			nearest = diff
		}
	}
	if len(nearest) > limit {
		return plain.Cut(nearest, limit) + fmt.Sprintf("\n(and %d more bytes)", len(nearest)-limit)
	}
	return nearest
}

func (s *Session) refuse(err error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.refusal == nil {
		s.refusal = err
	}
	return err
}

func (s *Session) fail(req Request, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.failures == nil {
		s.failures = map[string]error{}
	}
	s.failures[req.text()] = err
}

// admit asks to pay for a request.
func (s *Session) admit(ctx context.Context) error {
	if s.Source != nil {
		if err := s.Source.MaySave(); err != nil {
			return err
		}
	}
	return tape.Enter(ctx)
}

func (s *Session) keep(e Exchange) error {
	s.mu.Lock()
	delete(s.failures, e.Request.text())
	s.seen.Made = append(s.seen.Made, e)
	s.mu.Unlock()
	if s.Source == nil {
		return nil
	}
	return s.Source.Save()
}

func (s *Session) hideFolder(body []byte) []byte {
	if folder := s.folder(); folder != "" {
		return bytes.ReplaceAll(body, []byte(folder), []byte(FolderMark))
	}
	return body
}

func (s *Session) showFolder(body []byte) []byte {
	if folder := s.folder(); folder != "" {
		return bytes.ReplaceAll(body, []byte(FolderMark), []byte(folder))
	}
	return body
}

// folder returns the workspace's path as it is spelled inside a JSON string.
func (s *Session) folder() string {
	if s.Source == nil {
		return ""
	}
	return strings.ReplaceAll(s.Source.Folder(), `\`, `\\`)
}
