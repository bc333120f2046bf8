package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"example.com/eurekad/client"
	"example.com/eurekad/eureka"
)

// healthProbe returns a sidecar's health check, by which a program is STARTING until it first passes.
func healthProbe(healthURL string, in *eureka.Instance, log *slog.Logger) (func(context.Context) (eureka.Status, error), error) {
	address, secure := client.Address(in)
	probe := func(ctx context.Context) error {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
		if err == nil {
			conn.Close()
		}
		return err
	}
	if healthURL != "" {
		base := &url.URL{Scheme: "http", Host: address}
		if secure {
			base.Scheme = "https"
		}
		u, err := base.Parse(strings.TrimSpace(healthURL))
		if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
			return nil, errors.New("--health-url must be an http or https URL, or a path such as /health")
		}
		if u.Hostname() == base.Hostname() && u.User == nil && u.RawQuery == "" { // Others can use it, and it holds no secret.
			in.HealthCheckURL = u.String()
		}
		probe = func(ctx context.Context) error { return getHealth(ctx, u) }
	}
	started, waiting := false, new(sync.Once)
	return func(ctx context.Context) (eureka.Status, error) {
		err := probe(ctx)
		if started = started || err == nil; !started {
			waiting.Do(func() { log.Info("waiting for the program", "error", err) })
			return eureka.Starting, nil
		}
		return eureka.Up, err
	}, nil
}

// healthHTTP uses no proxy, follows no redirect to a login page, and connects anew, as a consumer would.
var healthHTTP = &http.Client{
	Transport:     &http.Transport{DisableKeepAlives: true},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

func getHealth(ctx context.Context, u *url.URL) error {
	response, err := healthHTTP.Do((&http.Request{URL: u, Header: http.Header{}}).WithContext(ctx))
	if err != nil {
		return errors.Unwrap(err) // without the URL, which may hold a secret
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("the health URL answered %d", response.StatusCode)
	}
	return nil
}
