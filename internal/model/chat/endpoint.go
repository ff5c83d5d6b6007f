package chat

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/evals/evals/internal/text/secret"
)

// azureAPIVersion is the first stable version that has strict schemas.
const azureAPIVersion = "2024-10-21"

// A vendor is a host that needs something of its own.
type vendor int

const (
	otherVendor vendor = iota
	openAI
	azure
	openRouter
)

var azureDomains = []string{
	".openai.azure.com", ".cognitiveservices.azure.com", ".services.ai.azure.com", ".api.cognitive.microsoft.com",
	".openai.azure.us", ".openai.azure.cn",
}

func vendorOf(host string) vendor {
	host = "." + strings.ToLower(host)
	under := func(domain string) bool { return strings.HasSuffix(host, domain) }
	switch {
	case under(".api.openai.com"):
		return openAI
	case under(".openrouter.ai"):
		return openRouter
	case slices.ContainsFunc(azureDomains, under):
		return azure
	}
	return otherVendor
}

// An endpoint is a config that has been checked.
type endpoint struct {
	config
	base   url.URL
	vendor vendor
}

func newEndpoint(c config) (*endpoint, error) {
	secret.Add(c.key.value)
	if c.baseURL.value == "" && c.key.value == "" {
		return nil, fmt.Errorf("no endpoint is set: set %s for OpenAI, or %s for any compatible endpoint", c.key.name, c.baseURL.name)
	}
	if strings.ContainsFunc(c.key.value, unicode.IsControl) {
		return nil, fmt.Errorf("%s holds a line break or other control character", c.key.name)
	}
	base, err := url.Parse(cmp.Or(c.baseURL.value, defaultBaseURL))
	if err != nil || base.Host == "" || (base.Scheme != "http" && base.Scheme != "https") {
		// The value is not shown, since it may hold a key.
		return nil, fmt.Errorf("%s is not a URL such as http://localhost:11434/v1", c.baseURL.name)
	}
	hideKeysIn(base)
	// Dashboards show the whole address, and people paste it.
	base.Path = strings.TrimSuffix(strings.TrimRight(base.Path, "/"), completionsPath)
	return &endpoint{c, *base, vendorOf(base.Hostname())}, nil
}

func hideKeysIn(u *url.URL) {
	password, _ := u.User.Password()
	secret.Add(cmp.Or(password, u.User.Username()))
	for name, values := range u.Query() {
		if secret.Named(name) {
			secret.Add(values[0])
			secret.Add(url.QueryEscape(values[0]))
		}
	}
}

const completionsPath = "/chat/completions"

// url returns the address to which a request for model is posted.
func (e *endpoint) url(model string) *url.URL {
	u := e.base
	if e.vendor == azure && !strings.HasSuffix(u.Path, "/v1") {
		if u.Path == "" || u.Path == "/openai" {
			u.Path = "/openai/deployments/" + model
		}
		if query := u.Query(); !query.Has("api-version") {
			query.Set("api-version", azureAPIVersion)
			u.RawQuery = query.Encode()
		}
	}
	u.Path += completionsPath
	return &u
}

// String returns the base URL without the parts that can hold a key.
func (e *endpoint) String() string {
	return secret.Mask(e.base.Scheme + "://" + e.base.Host + e.base.Path)
}
