// Package actuator answers the health probes that were written for a Spring Boot server.
package actuator

import (
	"net/http"

	"example.com/eurekad/httpapi"
	"example.com/eurekad/httpapi/access"
	"example.com/eurekad/server"
)

type health struct {
	Status string   `json:"status"`
	Groups []string `json:"groups,omitempty"`
}

// Attach adds the routes. As in Spring, the whole is as well as its worst group.
func Attach(node *server.Server, api *httpapi.API) {
	probe := func(path string, check func() error, groups ...string) {
		api.Handle(http.MethodGet, "/actuator/health"+path, httpapi.Route{Operation: "actuator", Role: access.Public, Handler: func(c *httpapi.Call) error {
			if check() != nil {
				return c.JSON(http.StatusServiceUnavailable, health{"OUT_OF_SERVICE", groups})
			}
			return c.JSON(http.StatusOK, health{"UP", groups})
		}}.Vital())
	}
	probe("", node.Ready, "liveness", "readiness")
	probe("/liveness", func() error { return nil })
	probe("/readiness", node.Ready)
}
