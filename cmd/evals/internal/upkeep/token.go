package upkeep

import (
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/evals/evals/internal/text/digest"
)

const tokenLife = time.Hour

// Token returns the proof that this plan was shown at that time. It holds the
// time and a digest of the plan, so that showing a plan stores nothing.
func (pr *Pruning) Token(at time.Time) string {
	issued := strconv.FormatInt(at.Unix(), 36)
	parts := []string{issued}
	for _, e := range pr.Edits {
		parts = append(parts, e.Path, string(e.Action), string(e.before), string(e.after))
	}
	return issued + "-" + digest.Of(parts...)
}

// Admit returns nil if token is this plan's, and is at most an hour old.
func (pr *Pruning) Admit(token string, now time.Time) error {
	const again = "; run evals prune to see the plan and get its token"
	token = strings.TrimSpace(token)
	stamp, _, found := strings.Cut(token, "-")
	seconds, err := strconv.ParseInt(stamp, 36, 64)
	issued := time.Unix(seconds, 0)
	switch {
	case err != nil || !found || issued.After(now.Add(time.Minute)):
		return errors.New("that is not a token" + again)
	case now.Sub(issued) > tokenLife:
		return errors.New("the token is more than an hour old" + again)
	case token != pr.Token(issued):
		return errors.New("the plan has changed since that token was given" + again)
	}
	return nil
}
