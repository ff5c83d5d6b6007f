package httptape

import (
	"errors"
	"net/http"
	"net/url"

	"github.com/tidwall/gjson"

	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/text/secret"
)

// isSignIn reports whether a request's body asks for an OAuth token.
func isSignIn(body []byte) bool {
	const longest = 1 << 16
	if len(body) > longest {
		return false
	}
	if doc := gjson.ParseBytes(body); doc.IsObject() {
		return doc.Get("grant_type").Exists()
	}
	form, _ := url.ParseQuery(string(body)) // what it could read is enough
	return form.Has("grant_type")
}

// signIn passes on a request for a token, which is free and all secret, so is
// never recorded. Behind a closed gate any token will do, if it expires before
// a live call could use it.
func (t Transport) signIn(req *http.Request, body []byte) (*http.Response, error) {
	if errors.Is(tape.Check(req.Context()), tape.ErrClosed) {
		token := map[string]any{"access_token": secret.Masked, "token_type": "Bearer", "expires_in": 1}
		return jsonResponse(http.StatusOK, token).to(req), nil
	}
	answer, err := send(t.Base, req, body)
	if err != nil {
		return nil, err
	}
	return answer.to(req), nil
}
