package httpapi

import (
	"net/http"

	"example.com/eurekad/httpapi/access"
)

func (a *API) handleNodeRoutes() {
	a.Handle(http.MethodGet, "/healthz", Route{Operation: "healthz", Role: access.Public, priority: unlimited,
		Handler: func(c *Call) error { return c.Text(http.StatusOK, "ok") }})
	a.Handle(http.MethodGet, "/readyz", Route{Operation: "readyz", Role: access.Public, priority: heartbeats, Handler: getReady})
	a.Handle(http.MethodGet, "/v1/cluster", Route{Operation: "cluster", Role: access.Read, priority: unlimited,
		Handler: func(c *Call) error { return c.JSON(http.StatusOK, c.Server.Cluster().Status()) }})
	a.Handle(http.MethodGet, "/v1/expiry", Route{Operation: "expiry", Role: access.Read, Handler: getExpiry})
	a.Handle(http.MethodGet, "/v1/watch", Route{Operation: "watch", Role: access.Read, priority: unlimited, Handler: watch})
}

func getReady(c *Call) error {
	ready := c.Server.Ready
	if c.Request.URL.Query().Has("reads") {
		ready = c.Server.ReadyForReads
	}
	if err := ready(); err != nil {
		return err
	}
	return c.Text(http.StatusOK, "ready")
}

func getExpiry(c *Call) error {
	expiry, err := c.Server.Expiry(c.Request.Context())
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, expiry)
}
