package secret

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMaskFileSeesIntoCompressedFiles(t *testing.T) {
	const key = "sk-scripted-in-an-archive"
	Add(key)
	pack := func(format, text string) string {
		var b bytes.Buffer
		var w io.Writer
		var end io.Closer
		switch format {
		case "zip":
			archive := zip.NewWriter(&b)
			file, err := archive.Create("word/document.xml")
			require.NoError(t, err)
			w, end = file, archive
		case "gzip":
			z := gzip.NewWriter(&b)
			w, end = z, z
		default:
			b.WriteString("%PDF-1.7\nstream" + format)
			z := zlib.NewWriter(&b)
			w, end = z, z
		}
		_, err := io.WriteString(w, strings.Repeat("a scripted archive ", 50)+text)
		require.NoError(t, err)
		require.NoError(t, end.Close())
		return b.String()
	}
	for _, format := range []string{"zip", "gzip", "\n", "\r\n"} {
		require.NotContains(t, pack(format, key), key)
		assert.Equal(t, Masked, string(MaskFile([]byte(pack(format, key)))), "%q", format)
		assert.Equal(t, Masked, string(MaskFile([]byte(pack("gzip", pack(format, key))))), "%q in gzip", format)
		harmless := pack(format, "no key")
		assert.Equal(t, harmless, string(MaskFile([]byte(harmless))), "%q", format)
	}
	assert.Equal(t, "\xffPK\x03\x04 "+Masked, string(MaskFile([]byte("\xffPK\x03\x04 "+key))))
}
