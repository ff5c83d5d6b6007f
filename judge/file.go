package judge

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"

	"github.com/evals/evals/internal/model/chat"
	"github.com/evals/evals/internal/text/secret"
)

// The limits on the images of one request.
const (
	maxImages     = 10
	maxImageBytes = 5 << 20
	maxImageTotal = 20 << 20
)

// A File is a file that is not text. The built-in judges show their model a PNG,
// JPEG, GIF or WebP image where they can, and list any other as omitted.
//
// An omitted file counts as a cut in the work: a criterion about the text is
// still graded, if the judge quotes it or says that the file has no bearing. A
// recording holds only a file's digest.
type File struct {
	Name string
	// Data is empty if the file could not be read, or is too large.
	Data []byte
	// Given is set if the agent was given the file, and did not make it.
	Given bool

	ofCase, heldKey bool
}

// masked returns files with no key in them, since a host's judge may send on any.
func masked(files []File) []File {
	files = slices.Clone(files)
	for i := range files {
		f := &files[i]
		f.Name = secret.Mask(f.Name)
		if data := secret.Mask(string(f.Data)); data != string(f.Data) {
			f.Data, f.heldKey = []byte(data), true
		}
	}
	return files
}

// attach sorts files into images and the unseen, and returns a section on each.
func (m *material) attach(files []File, blind string) []section {
	var sections []section
	room := maxImageTotal
	for _, f := range files {
		about := "the file " + quote(f.Name) + ", which is the agent's work"
		if f.Given {
			about = "the file " + quote(f.Name) + ", which the agent was given"
		}
		why := cmp.Or(f.unfit(), blind)
		if why == "" && (len(m.images) == maxImages || len(f.Data) > room) {
			why = fmt.Sprintf("the limit is %d images, and %d MB in all", maxImages, maxImageTotal>>20)
		}
		if why != "" {
			m.unseen, m.omitted = append(m.unseen, secret.Mask(f.Name)), append(m.omitted, fmt.Sprintf("the file %s (%s)", quote(f.Name), why))
			sections = append(sections, section{"a file that is not shown", about, true})
			continue
		}
		if !f.Given {
			m.seen = append(m.seen, secret.Mask(f.Name))
		}
		label := fmt.Sprintf("image %d", len(m.images)+1)
		m.images, room = append(m.images, chat.Image{Label: label, Data: f.Data}), room-len(f.Data)
		sections = append(sections, section{title: label, text: about})
	}
	return sections
}

// isImage is true of any given file, since one may be too large to have been read.
func (f File) isImage() bool { return f.Given || chat.ImageType(f.Data) != "" }

// unfit says why no model can be shown f, if that is so.
func (f File) unfit() string {
	switch {
	case len(f.Data) == 0:
		return "it is too large, or cannot be read"
	case chat.ImageType(f.Data) == "":
		return "it is neither short text nor a PNG, JPEG, GIF or WebP image"
	case len(f.Data) > maxImageBytes:
		return fmt.Sprintf("the limit for an image is %d MB", maxImageBytes>>20)
	case f.heldKey || secret.Mask(string(f.Data)) != string(f.Data):
		return "it holds a key"
	}
	return ""
}

// unseenIn returns an unseen file that criterion names, or "". A name with no
// extension may be a plain word, and does not count.
func (m *material) unseenIn(criterion string) string {
	i := slices.IndexFunc(m.unseen, func(name string) bool {
		named, err := regexp.MatchString(`(?i)(^|[^\w.-])`+regexp.QuoteMeta(path.Base(name))+`($|\W)`, criterion)
		return err == nil && named && path.Ext(name) != ""
	})
	if i < 0 {
		return ""
	}
	return m.unseen[i]
}
