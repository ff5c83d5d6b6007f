package wire

import (
	"net/http"

	"github.com/evals/evals/internal/text/lazyregexp"
)

// A sideJob is a model's work that is no turn of a conversation.
type sideJob struct {
	path *lazyregexp.Regexp
	// fields are the answer's members, of which it has one. With none, it need not be JSON.
	fields []string
	// free is set if it need report no tokens, and counts if those that it reports were not used.
	free, counts bool
}

var sideJobs = []sideJob{
	{
		path:   lazyregexp.New(`(?:/count[_-]tokens(?::rawPredict)?|/responses/input_tokens|:(?:count|compute)Tokens)$`),
		fields: []string{"input_tokens", "inputTokens", "totalTokens", "tokensInfo"}, free: true, counts: true,
	},
	{path: lazyregexp.New(`/moderations$`), fields: []string{"results"}, free: true},
	{
		path:   lazyregexp.New(`(?:/embed|/embeddings|/invoke|:predict|:\w*[eE]mbedContents?)$`),
		fields: []string{"data.0.embedding", "embedding", "embeddings", "embeddingsByType", "predictions.0.embeddings"},
	},
	{path: lazyregexp.New(`/rerank$`), fields: []string{"results", "data"}},
	{path: lazyregexp.New(`/(?:images/(?:generations|edits|variations)|audio/(?:speech|transcriptions|translations))$`)},
}

// sideJobOf returns the one that the path may ask for, and whether the answer is its.
func sideJobOf(q asking, s *stream) (_ sideJob, answered bool) {
	for _, job := range sideJobs {
		if q.Method == http.MethodPost && job.path.MatchString(q.Path) {
			return job, job.fields == nil || len(s.events) == 1 && First(s.events[0].Result, job.fields...).Exists()
		}
	}
	return sideJob{}, false
}
