package httpapi

import (
	"net/http"

	"example.com/eurekad/eureka"
	"example.com/eurekad/httpapi/access"
	"example.com/eurekad/httpapi/listing"
	"example.com/eurekad/server/regions"
)

func (a *API) handleRegionRoutes() {
	if set := a.config.Regions; set != nil {
		a.Handle(http.MethodGet, "/v1/regions", Route{Operation: "regions", Role: access.Read,
			Handler: func(c *Call) error { return c.JSON(http.StatusOK, set.Status()) }})
	}
}

// regions returns the view that a list is of, or nil for the local registry alone.
func (c *Call) regions() *regions.View {
	if c.api.config.Regions == nil {
		return nil
	}
	if names := c.Query("regions"); names != "" {
		return c.api.config.Regions.Named(c.Server.State(), names)
	}
	return c.fallback()
}

// fallback returns the view for a read that names no region, or nil. A Eureka server that follows this region
// cannot ask for it alone, and must not get its own instances back.
func (c *Call) fallback() *regions.View {
	if c.api.config.Regions == nil || c.header(agentHeader) == eureka.ServerIdentity || c.Query("regions") != "" {
		return nil
	}
	return c.api.config.Regions.Unnamed(c.Server.State())
}

func (c *Call) sendMerged(key listing.Key, view *regions.View, read func() (regions.List, error)) error {
	list, err := read()
	if err != nil {
		return err
	}
	// Given a revision, a client that named no region would go on with the watch, and never hear of the others again.
	if c.Query("regions") != "" {
		c.SetRevision(list.Revision)
	}
	key.List = view.Name + key.List
	return c.sendList(key, listing.Head{Version: list.Version, Counts: list.Counts}, list.Pages)
}
