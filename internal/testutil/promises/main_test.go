// Package promises holds the library's promises to generated inputs. A plain
// run tries a hundred from a fixed seed; for more, and other seeds:
//
//	go test ./internal/testutil/promises -timeout 0 -rapid.checks 10000 -rapid.seed 0
package promises

import (
	"context"
	"flag"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/evals/evals/internal/engine"
	"github.com/evals/evals/internal/engine/runner"
	"github.com/evals/evals/internal/project"
	"github.com/evals/evals/internal/project/config"
	"github.com/evals/evals/internal/result"
	"github.com/evals/evals/internal/tape"
	"github.com/evals/evals/internal/testutil/testenv"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line is parsed later, and wins
	_ = flag.Set("rapid.nofailfile", "true")
	testenv.Main(m)
}

// A folder holds one generated eval.
type folder struct {
	t   *rapid.T
	dir string
}

func newFolder(t *rapid.T) folder {
	dir, err := os.MkdirTemp("", "promises-")
	require.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return folder{t, dir}
}

func (f folder) write(name, text string) {
	path := filepath.Join(f.dir, name)
	require.NoError(f.t, os.MkdirAll(filepath.Dir(path), 0o777))
	require.NoError(f.t, os.WriteFile(path, []byte(text), 0o666))
}

// run returns the folder's one case. With save, it stores the results too.
func (f folder) run(mode tape.Mode, model string, options engine.Options, save bool) *result.Case {
	p, err := project.Open(f.dir, project.Options{Configure: func(c *config.Config) {
		if c.Model = model; mode == tape.RecordMissing {
			c.Record = config.RecordMissing
		}
	}})
	require.NoError(f.t, err)
	r, err := runner.New(p, runner.Options{Options: options})
	require.NoError(f.t, err)
	run := r.Run(tape.WithLive(context.Background(), mode != tape.Replay), engine.Silent)
	if save {
		_, err = r.Save(run)
		require.NoError(f.t, err)
	}
	require.Len(f.t, run.Cases, 1)
	require.NotEqual(f.t, result.Invalid, run.Cases[0].Cause, describe(run.Cases[0]))
	return run.Cases[0]
}

func describe(c *result.Case) string { return c.Describe(func(file string) string { return file }) }

// An endpoint is a scripted model that needs no socket.
type endpoint func(request string) (contentType, answer string)

func (e endpoint) RoundTrip(req *http.Request) (*http.Response, error) {
	body, err := io.ReadAll(req.Body)
	contentType, answer := e(string(body))
	return &http.Response{StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {contentType}}, Body: io.NopCloser(strings.NewReader(answer))}, err
}

func post(ctx context.Context, transport http.RoundTripper, body string) (string, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://127.0.0.1:1/v1/chat/completions", strings.NewReader(body))
	if err != nil {
		return "", err
	}
	resp, err := transport.RoundTrip(req)
	if err != nil {
		return "", err
	}
	defer resp.Body.Close()
	answer, err := io.ReadAll(resp.Body)
	return string(answer), err
}
