package access

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestAnOpenNodeRefusesBrowsersUnderAStrangersName(t *testing.T) {
	hosts, err := ParseHosts([]string{" Eureka.Example.com.:8761 "})
	if err != nil {
		t.Fatal(err)
	}
	guard, browser := Guard{Hosts: hosts}, http.Header{"Accept-Language": {""}}
	for _, c := range []struct {
		url     string
		header  http.Header
		refused bool
	}{
		{"http://other.example.com:8761", browser, true},
		{"http://other.EXAMPLE.com.", browser, true},
		{"http://localhost.example.co.za", browser, true},
		{"http://anybody.duckdns.org", browser, true},
		{"http://other.example.com", http.Header{"Origin": {"http://other.example.com"}}, true},
		{"http://other.example.com", http.Header{}, false},
		{"http://other.example.com", http.Header{"Accept-Language": {"en"}, "Sec-Fetch-Mode": {"navigate"}}, false},
		{"https://other.example.com", browser, false},
		{"http://eureka.example.com", browser, false},
		{"http://127.0.0.1:8761", browser, false},
		{"http://[::1]:8761", browser, false},
		{"http://dev:8761", browser, false},
		{"http://eureka.internal", browser, false},
		{"http://eurekad.default.svc.cluster.local", browser, false},
	} {
		r := httptest.NewRequest(http.MethodGet, c.url, nil)
		r.Header = c.header
		if _, err := guard.Admit(r, Read, ""); errors.Is(err, ErrForbidden) != c.refused {
			t.Errorf("%s with %v: got %v", c.url, c.header, err)
		}
	}
}

func TestAnAllowedHostIsOnlyAName(t *testing.T) {
	for _, name := range []string{"", "*.example.com", "http://eureka.example.com", "eureka.example.com/path"} {
		if _, err := ParseHosts([]string{name}); err == nil {
			t.Errorf("%q was taken", name)
		}
	}
}
