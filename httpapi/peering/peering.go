// Package peering is the bridge's routes: the one that Eureka replicates to, and those that report on it.
package peering

import (
	"net/http"

	"example.com/eurekad/eureka"
	"example.com/eurekad/httpapi"
	"example.com/eurekad/httpapi/access"
	"example.com/eurekad/server/bridge"
)

// Handle adds the routes. Without a bridge there are none.
func Handle(api *httpapi.API, b *bridge.Bridge) {
	// The role is checked for each item, since a user may be allowed only some applications.
	batch := httpapi.Route{Operation: "replication", Role: access.Read, Handler: func(c *httpapi.Call) error { return receive(c, b) }}
	for _, service := range []string{"/eureka/", "/eureka/v2/"} {
		path := service + eureka.BatchPath
		api.Handle(http.MethodPost, path, batch)
		api.Handle(http.MethodPost, path[:len(path)-1], batch)
	}
	api.Handle(http.MethodGet, "/v1/bridge", httpapi.Route{Operation: "bridge", Role: access.Read, Handler: getStatus})
	api.Handle(http.MethodGet, "/v1/bridge/instances", httpapi.Route{Operation: "bridge-instances", Role: access.Read,
		Handler: func(c *httpapi.Call) error { return getInstances(c, b) }})
}

func receive(c *httpapi.Call, b *bridge.Bridge) error {
	if c.User.Role < access.Register {
		return httpapi.Errorf(http.StatusForbidden, "replication needs the register role, and %q has the %s role", c.User.Name, c.User.Role)
	}
	if c.Request.Header.Get(bridge.IdentityHeader) == bridge.Identity {
		return httpapi.Errorf(http.StatusConflict, "this is a eurekad, and --bridge must name only Eureka servers")
	}
	body, err := c.ReadBody(bridge.MaxBatchBytes)
	if err != nil {
		return err
	}
	items, err := eureka.DecodeBatch(body)
	if err != nil {
		return httpapi.Errorf(http.StatusBadRequest, "bad batch: %w", err)
	}
	results, err := b.Receive(c.Request.Context(), c.Actor(), c.User.MayWrite, items)
	if err != nil {
		return err
	}
	return c.Send(http.StatusOK, eureka.JSON.MediaType(), eureka.AppendBatchResults(nil, results))
}

func getStatus(c *httpapi.Call) error {
	status, err := bridge.Ask(c.Request.Context(), c.Server)
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, status)
}

func getInstances(c *httpapi.Call, b *bridge.Bridge) error {
	if err := c.Read(); err != nil {
		return err
	}
	return c.JSON(http.StatusOK, map[string]any{"instances": b.Instances()})
}
