package client

import (
	"errors"
	"net/url"
	"strings"
	"time"
)

// endpoint is where a server answers.
type endpoint struct {
	root    string // above /v1, with no final slash
	service string // above apps/, with a final slash
}

// server is one registry server.
type server struct {
	endpoint
	origin string
	user   *url.Userinfo
	zone   string

	// Guarded by servers.mu.
	redirected endpoint // where it last sent us, if it did
	failedAt   time.Time
}

// parseServer never quotes the URL in an error, because it may hold a password.
func parseServer(text string, exact bool) (*server, error) {
	if text = strings.TrimSpace(text); !strings.Contains(text, "://") {
		text = "http://" + text
	}
	u, err := url.Parse(text)
	switch {
	case err != nil, u.Hostname() == "", u.Scheme != "http" && u.Scheme != "https":
		return nil, errors.New("want a URL such as http://host:8761/eureka/, with any password percent-encoded")
	case u.RawQuery != "", u.Fragment != "", strings.Contains(u.Path, "@"):
		return nil, errors.New("the URL has a ?, # or @ after its host; percent-encode a password")
	}
	base := origin(u) + strings.TrimRight(u.EscapedPath(), "/")
	if path := strings.TrimRight(u.Path, "/"); !exact && !strings.HasSuffix(path, "/eureka") && !strings.HasSuffix(path, "/v2") {
		base += "/eureka"
	}
	return &server{endpoint: serviceEndpoint(base + "/"), origin: origin(u), user: u.User}, nil
}

func serviceEndpoint(service string) endpoint {
	root := strings.TrimSuffix(service, "/")
	for _, suffix := range []string{"/v2", "/eureka"} {
		if rest, found := strings.CutSuffix(root, suffix); found && !strings.HasSuffix(rest, ":/") { // not a host's name
			root = rest
		}
	}
	return endpoint{root, service}
}

func origin(u *url.URL) string {
	return (&url.URL{Scheme: u.Scheme, Host: strings.ToLower(u.Host)}).String()
}
