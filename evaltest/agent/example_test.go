package agent_test

import (
	"context"
	"fmt"
	"net/http"
	"regexp"
	"time"

	"github.com/evals/evals/evaltest/agent"
)

// Requests that differ only in a UUID or a ticket's number get the same recorded answer.
func ExampleIgnore() {
	client := agent.HTTPClient(agent.Ignore(agent.UUIDs, regexp.MustCompile(`TICKET-\d+`)))
	_ = client // hand it to your model's SDK
}

// A replay gets the date of its recording, so the prompt is not stale tomorrow.
func ExampleNow() {
	instructions := func(ctx context.Context) string {
		return fmt.Sprintf("Today is %s.", agent.Now(ctx).Format(time.DateOnly))
	}
	_ = instructions // call it with the context of the case or the test
}

// Live requests go through your own transport, and replayed ones never reach it.
func ExampleTransport() {
	own := &http.Transport{Proxy: http.ProxyFromEnvironment, MaxConnsPerHost: 4}
	client := &http.Client{Transport: agent.Transport(own), Timeout: time.Minute}
	_ = client // hand it to your model's SDK
}
