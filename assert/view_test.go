package assert_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	testify "github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evals/evals/assert"
	"github.com/evals/evals/internal/testutil/testenv"
)

func whole(_ context.Context, out assert.Output) (assert.Output, error) { return out, nil }

func onFirstWord(m assert.Matcher) assert.Matcher {
	return assert.On("the first word", func(_ context.Context, out assert.Output) (assert.Output, error) {
		word, _, _ := strings.Cut(out.Reply, " ")
		return reply(word), nil
	}, m)
}

func TestOn(t *testing.T) {
	out := reply("red fox")
	expect(t, out, row{onFirstWord(assert.Equals("red")), pass, `equals "red", on the first word`, `"red"`})
	expectMoot(t, out, onFirstWord(assert.JSONEquals("1")), "red")
	verdicts(t, out, pass, assert.Score(onFirstWord(assert.Rouge1("red").As("m"))).AtLeast(1))
	testify.True(t, assert.OnlyMeasures(onFirstWord(assert.Rouge1("red").As("m"))))

	expectError(t, out, assert.On("a part", nil, assert.ValidJSON()), "the view is nil")
	expectError(t, out, assert.On(" ", whole, assert.ValidJSON()), "the description is empty")
	expectError(t, out, assert.On("a part", func(context.Context, assert.Output) (assert.Output, error) {
		return assert.Output{}, errors.New("no such part")
	}, assert.ValidJSON()), "no such part")
}

func TestAViewKeepsTheDoubtsOfTheWhole(t *testing.T) {
	out := assert.Output{Reply: "red", TextOnly: true, Traffic: assert.Traffic{Unfinished: "cut short"}}
	expectError(t, out, onFirstWord(assert.Not(assert.Contains("fox"))), "cut short")
	expectError(t, out, onFirstWord(assert.SkillLoaded("pdf")), "tool calls")
}

func TestAViewMayAskForTheFolder(t *testing.T) {
	m := assert.On("a.txt", func(_ context.Context, out assert.Output) (assert.Output, error) {
		if out.Dir == "" {
			return out, assert.ErrNoDir
		}
		text, err := os.ReadFile(filepath.Join(out.Dir, "a.txt"))
		return reply(string(text)), err
	}, assert.Equals("red"))
	verdicts(t, assert.Output{Dir: testenv.Dir(t, testenv.Files{"a.txt": "red"})}, pass, m, onFirstWord(assert.FileExists("a.txt")))
	_, err := m.Match(t.Context(), reply("red"))
	require.ErrorIs(t, err, assert.ErrNoDir)
}
