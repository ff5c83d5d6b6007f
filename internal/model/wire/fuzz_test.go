package wire

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evals/evals/internal/text/jsonenc"
)

// FuzzFrames holds that frames read as they were written, and not at all if cut short.
func FuzzFrames(f *testing.F) {
	f.Add([]byte("\x0b:event-type\x07\x00\x05chunk"), []byte(`{"bytes":"e30="}`))
	f.Add([]byte(":event-type\x07\xff"), Frame{}.Bytes())
	f.Fuzz(func(t *testing.T, headers, payload []byte) {
		_ = Frames(payload) // as a stream, it need only not panic
		one := Frame{headers, payload}.Bytes()
		frames := Frames(slices.Concat(one, one))
		require.Len(t, frames, 2)
		assert.Equal(t, one, frames[1].WithText(frames[1].Text()).Bytes())
		assert.Contains(t, string(headers), frames[1].header(":event-type"))
		assert.Nil(t, Frames(slices.Concat(one, one[:len(one)-1])))
	})
}

// FuzzSplitThinking holds that a reply with no tag, or in JSON, is left whole, and that none grows.
func FuzzSplitThinking(f *testing.F) {
	for _, seed := range []string{"<think>a</think>b", "a</think>\n\n{}", "Use `<think>`.\n```\n[THINK]", "◁think▷a◁/think▷", "<reasoning>a"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		reply, thinking := SplitThinking(text, "")
		assert.LessOrEqual(t, len(reply)+len(thinking), len(text))
		if !strings.ContainsAny(text, "<[◁") {
			assert.Equal(t, text, reply)
		}
		answer := jsonenc.Compact([]string{text})
		reply, _ = SplitThinking("<think>Hm.</think>"+answer, "")
		assert.Equal(t, answer, reply)
	})
}
