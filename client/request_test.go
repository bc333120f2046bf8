package client

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"example.com/eurekad/eureka"
	"example.com/eurekad/test/harness"
)

func TestServerURLs(t *testing.T) {
	for text, want := range map[string]string{
		"http://h:1":               "{http://h:1 http://h:1/eureka/}",
		"h:1/":                     "{http://h:1 http://h:1/eureka/}",
		"HTTPS://u:p@H/eureka":     "{https://h https://h/eureka/}",
		"http://h/base/eureka/v2/": "{http://h/base http://h/base/eureka/v2/}",
		"http://h/base":            "{http://h/base http://h/base/eureka/}",
		"http://eureka":            "{http://eureka http://eureka/eureka/}",
		"http://[::1]:1/eureka//":  "{http://[::1]:1 http://[::1]:1/eureka/}",
	} {
		s, err := parseServer(" "+text+"\n", false)
		harness.Check(t, err)
		expect(t, s.endpoint, want)
	}
	s, err := parseServer("http://eureka/", true)
	harness.Check(t, err)
	expect(t, s.endpoint, "{http://eureka http://eureka/}")

	for _, text := range []string{"", "ftp://u:secret@h", "http://u:secret/x@h", "http://u:1/secret@h", "http://u:1#secret@h"} {
		if _, err := New(Config{Servers: []string{text}}); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q gave %v", text, err)
		}
	}
}

func TestEachFaultMovesToTheNextServerAndStaysThere(t *testing.T) {
	for name, fault := range map[string]http.HandlerFunc{
		"503": answer(503), "429": answer(429), "403": answer(403), "404": answer(404), "silence": hang,
		"nonsense": func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "{}") },
		"too long": func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintf(w, "%9000s", document()) },
		"a stalled body": func(w http.ResponseWriter, r *http.Request) {
			w.(http.Flusher).Flush()
			hang(w, r)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			bad, good := newMock(t, fault), newMock(t, listing(harness.Instance("orders", "a")))
			var attempts []string
			c := newClient(t, Config{Timeout: 2 * time.Second, MaxReplyBytes: 8000, OnAttempt: func(a Attempt) {
				attempts = append(attempts, fmt.Sprint(a.Call, " ", a.Err == nil))
			}}, nobody(), bad.URL, good.URL)
			for range 2 {
				list, err := c.Applications(t.Context())
				harness.Check(t, err)
				expect(t, list.Hash, "UP_1_")
			}
			expect(t, attempts, "[full false full false full true full true]")
		})
	}
}

func TestAnAnswerIsNotAskedAgain(t *testing.T) {
	first, second := newMock(t, answer(404)), newMock(t, answer(200))
	expect(t, errors.Is(newClient(t, Config{}, first.URL, second.URL).Cancel(t.Context(), someKey), ErrNotFound), "true")
	first.set(answer(500))
	_, err := newClient(t, Config{}, nobody(), first.URL, second.URL).Do(t.Context(), Request{Path: "/v1/x", Once: true}) //nolint:bodyclose // It fails.
	expect(t, errors.Is(err, ErrUnavailable), "true")
	expect(t, first.seen(), "[DELETE /eureka/apps/ORDERS/a GET /v1/x]")
	expect(t, second.seen(), "[]")
}

func TestACallersDeadlineLeavesAFrozenServer(t *testing.T) {
	c := newClient(t, Config{Timeout: time.Hour}, newMock(t, hang).URL, newMock(t, answer(200)).URL)
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	expect(t, errors.Is(c.Cancel(ctx, someKey), context.DeadlineExceeded), "true")
	harness.Check(t, c.Cancel(t.Context(), someKey))
}

func TestOwnZoneFirstAndBackAfterRebalance(t *testing.T) {
	near, far := newMock(t, answer(200)), newMock(t, answer(200))
	c, err := New(Config{
		Zone: "B", ZoneServers: map[string][]string{"a": {far.URL}, "b": {near.URL}},
		Quarantine: time.Millisecond, Rebalance: 10 * time.Millisecond,
	})
	harness.Check(t, err)
	for range 20 {
		harness.Check(t, c.Cancel(t.Context(), someKey))
	}
	expect(t, far.seen(), "[]")
	near.set(answer(503))
	harness.Check(t, c.Cancel(t.Context(), someKey))
	expect(t, len(far.seen()), "1")
	harness.Eventually(t, func() error {
		roots, _ := c.Servers(t.Context())
		return differs(roots[0], near.URL)
	})
}

func TestRedirects(t *testing.T) {
	var sent []string
	credentials := func(r *http.Request) { _, password, _ := r.BasicAuth(); sent = append(sent, "<"+password+">") }
	to := newMock(t, func(_ http.ResponseWriter, r *http.Request) { credentials(r) })
	from := newMock(t, func(w http.ResponseWriter, r *http.Request) {
		credentials(r)
		http.Redirect(w, r, to.URL+"/other/v2"+strings.TrimPrefix(r.RequestURI, "/eureka"), http.StatusFound)
	})
	c := newClient(t, Config{Username: "u", Password: "secret"}, from.URL)
	harness.Check(t, c.Cancel(t.Context(), eureka.NewKey("orders", "a/b c")))
	harness.Check(t, c.Cancel(t.Context(), someKey))
	expect(t, to.seen(), "[DELETE /other/v2/apps/ORDERS/a%2Fb%20c DELETE /other/v2/apps/ORDERS/a]")
	expect(t, sent, "[<secret> <> <>]")

	harness.Check(t, newClient(t, Config{Header: http.Header{"authorization": {"Basic dTpw"}}}, from.URL).Cancel(t.Context(), someKey))
	expect(t, sent[3:], "[<p> <>]")

	for _, location := range []string{"/login", "/eureka/apps/ORDERS/a"} {
		from.set(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path != "/login" {
				http.Redirect(w, r, location, http.StatusFound)
			}
		})
		expect(t, errors.Is(newClient(t, Config{}, from.URL).Cancel(t.Context(), someKey), ErrUnavailable), "true")
	}
}

func TestAWebPageIsNoAcknowledgement(t *testing.T) {
	c := newClient(t, Config{}, newMock(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>hello") }).URL)
	expect(t, errors.Is(c.Register(t.Context(), new(harness.Instance("orders", "a"))), ErrUnavailable), "true")
	expect(t, errors.Is(c.Cancel(t.Context(), someKey), ErrUnavailable), "true")
}

func TestANameThatWouldChangeThePathIsRefused(t *testing.T) {
	m := newMock(t, answer(200))
	for _, id := range []string{"", " ", ".", ".."} {
		expect(t, newClient(t, Config{}, m.URL).Cancel(t.Context(), eureka.Key{App: "A", ID: id}) != nil, "true")
	}
	expect(t, m.seen(), "[]")
}

func TestTLSAndCredentialsInTheURL(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); user != "u" || password != "p@ss" {
			w.WriteHeader(http.StatusUnauthorized)
		}
	}))
	defer server.Close()
	config := Config{TLS: &tls.Config{RootCAs: x509.NewCertPool()}}
	config.TLS.RootCAs.AddCert(server.Certificate())
	as := func(user string) string { return strings.Replace(server.URL, "//", "//"+user+"@", 1) }
	harness.Check(t, newClient(t, config, as("u:p%40ss")).Cancel(t.Context(), someKey))
	expect(t, newClient(t, config, as("u:wrong")).Cancel(t.Context(), someKey), server.URL+": 401 Unauthorized")
}
