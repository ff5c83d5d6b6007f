package chat

import (
	"encoding/base64"
	"errors"
	"net/http"
	"slices"

	"github.com/evals/evals/internal/text/lazyregexp"
)

// ErrNoImages matches the refusal of a request that may do without its images.
var ErrNoImages = errors.New("the endpoint refused the images")

// An Image is a picture in a message, after a line that labels it.
type Image struct {
	Label string
	Data  []byte
}

// ImageType returns the media type of data, if it starts as an image that
// endpoints take, and otherwise "".
func ImageType(data []byte) string {
	switch kind := http.DetectContentType(data); kind {
	case "image/png", "image/jpeg", "image/gif", "image/webp":
		return kind
	}
	return ""
}

// parts returns m's content as a list, in an API's own words for a text and an image.
func (m Message) parts(textType string, image func(url string) any) []any {
	text := func(text string) any { return map[string]string{"type": textType, "text": text} }
	var parts []any
	for _, i := range m.Images {
		parts = append(parts, text(i.Label), image("data:"+ImageType(i.Data)+";base64,"+base64.StdEncoding.EncodeToString(i.Data)))
	}
	return append(parts, text(m.Text))
}

// llama.cpp and vLLM refuse images with a 500, and OpenRouter with a 404.
var noImageSigns = lazyregexp.New(`(?i)support.{0,40}\b(image|vision)|\b(image|vision).{0,40}support|multi-?modal|mmproj`)

// blameImages takes any refusal of this one request for a refusal of its
// images, since endpoints word that in too many ways. Another cause shows again without them.
func blameImages(req Request, failed *failure) *failure {
	if failed == nil || !slices.ContainsFunc(req.Messages, func(m Message) bool { return len(m.Images) > 0 }) {
		return failed
	}
	if failed.kind == permanent || (failed.kind == unusable || failed.kind == transient) && noImageSigns.MatchString(failed.message) {
		return &failure{kind: noImages, message: failed.message}
	}
	return failed
}
