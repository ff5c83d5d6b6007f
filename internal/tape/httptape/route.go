package httptape

import (
	"cmp"
	"net/url"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/evals/evals/internal/model/wire"
	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/text/lazyregexp"
)

// naming matches the segments of a path that choose a model.
var naming = lazyregexp.New(`/(?:models?|tunedModels|deployments|engines|(?:serving-)?endpoints|agents)/([^/]+)`)

// route returns the model asked for, and the path without a gateway's prefix,
// so that a recording made with OPENAI_BASE_URL replays where that is not set.
// Where nothing else names the model the prefix may, so it stays.
func (r storedRequest) route() (model, route string) {
	model = gjson.GetBytes(r.Body.JSON, "model").Str
	path, _, _ := strings.Cut(r.Path, "?")
	if start, end := modelIn(path); start < end {
		name, _ := url.PathUnescape(path[start:end]) // it was escaped by net/url
		return cmp.Or(model, name), r.Path[strings.LastIndexByte(path[:start-1], '/'):]
	}
	if op := wire.Operation(path); op != "" && model != "" {
		return model, r.Path[len(path)-len(op):]
	}
	return model, r.Path
}

// modelIn returns the span of the segment that names a model, which is empty if none does.
func modelIn(path string) (start, end int) {
	if op := wire.Operation(path); op != "" {
		if named := naming.FindStringSubmatchIndex(path[:len(path)-len(op)]); named != nil {
			return named[2], named[3]
		}
	}
	return 0, 0
}

// routeInVersion1 is the route as that format had it.
func (r storedRequest) routeInVersion1() string {
	at := strings.Index(r.Path, "/chat/completions")
	if at >= 0 && !strings.Contains(r.Path, "/deployments/") && gjson.GetBytes(r.Body.JSON, "model").Exists() {
		return r.Path[at:]
	}
	return r.Path
}

// sideJob matches the operations in which a model gives no reply.
var sideJob = lazyregexp.New(`(?i)embed|moderat|rerank|tokens|images|audio`)

func purposeOf(path, model string) tape.Purpose {
	op := wire.Operation(path)
	if op == "" && model == "" {
		return tape.Tool
	}
	return tape.Purpose(strings.ToLower(sideJob.FindString(op)))
}
