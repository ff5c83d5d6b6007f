package agent

import (
	"net/http"

	"github.com/evals/evals/internal/tape/httptape"
)

// HTTPClient returns a client to hand to the host's own model SDK. It sends a
// request only in a live run. Otherwise it answers from the case's recording,
// matched on the request's method, path and body, so an edited prompt shows as
// stale by itself.
//
// It finds the case through the request's context: pass on the one that the
// agent was given. A request that is refused, or that fails for good, decides
// the case's outcome even if the host swallows the error.
//
// A streamed answer is read to its end before the SDK sees any of it.
func HTTPClient() *http.Client {
	return &http.Client{Transport: httptape.Transport{Base: http.DefaultTransport}}
}
