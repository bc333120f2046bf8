// Package openapi serves the description of a node's HTTP interface.
package openapi

import (
	_ "embed"
	"encoding/json"
	"net/http"
	"sync"

	"go.yaml.in/yaml/v3"

	"example.com/eurekad/httpapi"
	"example.com/eurekad/httpapi/access"
)

//go:embed openapi.yaml
var document []byte

// Attach adds the routes.
func Attach(api *httpapi.API) {
	api.Handle(http.MethodGet, "/v1/openapi.yaml", httpapi.Route{Operation: "openapi", Role: access.Read, Handler: func(c *httpapi.Call) error {
		return c.Send(http.StatusOK, "application/yaml", document)
	}})
	api.Handle(http.MethodGet, "/v1/openapi.json", httpapi.Route{Operation: "openapi", Role: access.Read, Handler: func(c *httpapi.Call) error {
		text, err := asJSON()
		if err != nil {
			return err
		}
		return c.Send(http.StatusOK, "application/json", text)
	}})
}

var asJSON = sync.OnceValues(func() ([]byte, error) {
	var tree any
	if err := yaml.Unmarshal(document, &tree); err != nil {
		return nil, err
	}
	return json.Marshal(tree)
})
