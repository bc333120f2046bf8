// Package dashboard serves the page at /, and below /v1/dashboard/ the summaries and searches that spare it
// downloading the registry. The page's source is in the folder page, and is served as it stands.
package dashboard

import (
	"context"
	"net/http"
	"time"

	"example.com/eurekad/cluster"
	"example.com/eurekad/httpapi"
	"example.com/eurekad/httpapi/access"
	"example.com/eurekad/server"
)

// Attach adds the routes, and starts sampling for the charts when the node runs.
func Attach(node *server.Server, api *httpapi.API, basePath string) {
	apps, searches, charts := new(catalog), new(searches), newCharts(node)
	node.Attach(server.Extension{Name: "dashboard", Changed: charts.countExpiries, Run: func(ctx context.Context) {
		for tick := time.Tick(sampleInterval); ; {
			select {
			case <-tick:
			case <-ctx.Done():
				return
			}
			charts.sample(ctx)
			apps.summaries.dropIfIdle()
			searches.dropIdle()
		}
	}})

	route := func(handler func(*httpapi.Call) error) httpapi.Route {
		return httpapi.Route{Operation: "dashboard", Role: access.Read, Handler: handler}
	}
	api.Handle(http.MethodGet, "", route(index(basePath)).Vital())
	api.Handle(http.MethodGet, "/", route(index(basePath)).Vital())
	api.Handle(http.MethodGet, "/ui/*", route(func(c *httpapi.Call) error { return sendFile(c, c.Param("*")) }).Vital())
	api.Handle(http.MethodGet, "/v1/dashboard/node", route(getNode).Vital())
	api.Handle(http.MethodGet, "/v1/dashboard/charts", route(charts.get))
	api.Handle(http.MethodGet, "/v1/dashboard/apps", route(apps.get))
	api.Handle(http.MethodGet, "/v1/dashboard/instances", route(searches.get))
	api.Handle(http.MethodGet, "/v1/dashboard/instance", route(getInstance))
}

// getNode answers from what the node knows, so that it does so without a quorum too.
func getNode(c *httpapi.Call) error {
	type user struct {
		Name string   `json:"name"`
		Role string   `json:"role"`
		Apps []string `json:"apps,omitempty"`
	}
	node := c.Server.Cluster()
	return c.JSON(http.StatusOK, struct {
		Time        int64          `json:"time"`
		Cluster     cluster.Status `json:"cluster"`
		Consistency server.Mode    `json:"consistency"`
		HasState    bool           `json:"hasState"`
		Counts      counts         `json:"counts"`
		User        user           `json:"user"`
	}{
		time.Now().UnixMilli(), node.Status(), c.Server.Config().Consistency, node.HasState(),
		counts(c.Server.State().Summary().Counts), user{c.User.Name, c.User.Role.String(), c.User.Apps},
	})
}
