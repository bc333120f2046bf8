package cli

import (
	"github.com/spf13/pflag"

	"example.com/eurekad/httpapi"
	"example.com/eurekad/httpapi/actuator"
	"example.com/eurekad/httpapi/dashboard"
	"example.com/eurekad/httpapi/history"
	"example.com/eurekad/httpapi/metrics"
	"example.com/eurekad/httpapi/openapi"
	"example.com/eurekad/httpapi/profile"
	"example.com/eurekad/httpapi/targets"
	"example.com/eurekad/server"
)

// observeAddition is all that shows what the node is doing.
func observeAddition(f *pflag.FlagSet) addition {
	pprof := f.Bool("pprof", false, "serve Go's profiles at /debug/pprof/, to the operate role")
	var meters *metrics.Metrics
	var settings *httpapi.Config // which later additions complete
	return addition{
		configure: func(node *server.Config, api *httpapi.Config) error {
			meters, settings = metrics.New(), api
			meters.Configure(node, api)
			return nil
		},
		attach: func(node *server.Server, api *httpapi.API) error {
			meters.Attach(node, api, settings.Regions)
			dashboard.Attach(node, api, settings.BasePath)
			actuator.Attach(node, api)
			history.Attach(api)
			targets.Attach(api)
			openapi.Attach(api)
			if *pprof {
				profile.Attach(api)
			}
			return nil
		},
	}
}
