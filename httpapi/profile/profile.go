// Package profile serves Go's profiles at /debug/pprof/, to the operate role.
package profile

import (
	"net/http"
	"net/http/pprof"
	"runtime"

	"example.com/eurekad/httpapi"
	"example.com/eurekad/httpapi/access"
)

// mutexSampling is the share of waits for a lock that are recorded, as one in so many.
const mutexSampling = 100

// Attach adds the routes. There is none for the command line, which may hold a password.
func Attach(api *httpapi.API) {
	runtime.SetMutexProfileFraction(mutexSampling)
	api.Handle(http.MethodGet, "/debug/pprof/*", httpapi.Route{Operation: "pprof", Role: access.Operate, Handler: func(c *httpapi.Call) error {
		handler(c.Param("*")).ServeHTTP(c.Writer, c.Request)
		return nil
	}})
}

func handler(name string) http.Handler {
	switch name {
	case "":
		return http.HandlerFunc(pprof.Index)
	case "profile":
		return http.HandlerFunc(pprof.Profile)
	case "trace":
		return http.HandlerFunc(pprof.Trace)
	}
	return pprof.Handler(name)
}
