package digest

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzOfStream(f *testing.F) {
	for _, seed := range []string{"", "a", "a\r\nb\r\r\n\r", "\r\n\r\nbinary\x00\r\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		require.Equal(t, Of(text), OfBytes([]byte(text)))
		for size := 2; size < 20; size++ {
			got, err := OfStream(strings.NewReader(text), make([]byte, size))
			require.NoError(t, err)
			require.Equal(t, Of(text), got, "in pieces of %d", size)
		}
	})
}
