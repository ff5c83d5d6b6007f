package report

import (
	"context"
	"encoding/json"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evals/evals/internal/result"
)

// browse runs the browser that EVALS_TEST_BROWSER names, such as "chromium".
func browse(t *testing.T, args ...string) string {
	args = append([]string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--user-data-dir=" + t.TempDir(),
	}, args...)
	if os.Geteuid() == 0 { // it refuses to start as root otherwise
		args = append(args, "--no-sandbox")
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, os.Getenv("EVALS_TEST_BROWSER"), args...)
	cmd.Stderr, cmd.WaitDelay = &stderr, 5*time.Second
	out, err := cmd.Output()
	require.NoError(t, err, stderr.String())
	return string(out)
}

func serve(t *testing.T, page string) (url string) {
	if os.Getenv("EVALS_TEST_BROWSER") == "" {
		t.Skip("set EVALS_TEST_BROWSER=chromium to run this")
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/report":
			_, _ = io.WriteString(w, page)
		case "/drive", "/mark":
			http.ServeFile(w, r, filepath.Join("testdata", r.URL.Path+".html"))
		case "/favicon.ico": // of the page that drives
		default:
			t.Errorf("the report loaded %s", r.URL)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestBrowser(t *testing.T) {
	r := largeReport(hostileRun().Cases...)
	dom := browse(t, "--dump-dom", serve(t, render(t, r, "html"))+"/drive")

	observed := regexp.MustCompile(`<pre id="observed">(.+)</pre>`).FindStringSubmatch(dom)
	require.NotNil(t, observed, "the script that drives the page did not finish")
	var seen map[string]string
	require.NoError(t, json.Unmarshal([]byte(html.UnescapeString(observed[1])), &seen))

	failed, failedContent := result.Total(r.Cases).Failed, 0
	for _, c := range r.Cases {
		if c.Outcome == result.Fail && c.Stage == result.Content {
			failedContent++
		}
	}
	assert.Equal(t, map[string]string{
		"at first": fmt.Sprint(len(r.blamed())), "opens on": "fail, open", "scroll boxes": "0", "after Escape": "401", "one skill": "50", "searched": "1", "says nothing matches": "true",
		"failed": fmt.Sprint(failed), "status": fmt.Sprint(failed, " of 401"), "failed content": fmt.Sprint(failedContent),

		"/ focuses": "text", "j can be typed": "true", "Enter focuses": "0", "j j k focuses": "1", "focus is on": "SUMMARY",
		"a finding opens": "invoice/content/task_2", "the theme switches": "true", "fits a phone": "true",

		"hostile reply":      strings.NewReplacer("##[", `##\[`, "\x1b", `\x1b`, "\x00", `\x00`, "\u009b", `\u009b`, "\u202e", `\u202e`).Replace(hostile),
		"elements from text": "0", "title": "Evals in skills: failed",
	}, seen)
}

// TestScreenshot takes the picture in the manual, when -update is given.
func TestScreenshot(t *testing.T) {
	if !*update {
		t.Skip("-update takes the screenshot again")
	}
	r := largeReport()
	r.Findings = nil
	page := render(t, r, "html")
	path, err := filepath.Abs(filepath.Join("..", "..", "..", "..", "docs", "report.png"))
	require.NoError(t, err)
	browse(t, "--hide-scrollbars", "--window-size=1240,1790", "--screenshot="+path, serve(t, page)+"/report")
}
