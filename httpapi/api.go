// Package httpapi is a node's HTTP interface: Eureka's API, the /v1 API, and who may call them.
//
// Call New, add further routes with Handle, then Serve.
package httpapi

import (
	"errors"
	"log/slog"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/labstack/echo/v4"

	"example.com/eurekad/httpapi/access"
	"example.com/eurekad/httpapi/listing"
	"example.com/eurekad/server"
	"example.com/eurekad/server/regions"
)

// Config is the interface's settings.
type Config struct {
	BasePath string // what stands before /eureka; as CleanBasePath returns it
	Guard    *access.Guard
	TLS      *access.Certificates // nil for plain HTTP
	Rates    Rates
	Regions  *regions.Set // nil if the node follows none
	Log      *slog.Logger

	// Observe, if not nil, is told of each request that matched a route, when it has been answered.
	Observe func(operation string, status int, took time.Duration)
}

// CleanBasePath returns a base path with one leading slash and no trailing one, or "".
func CleanBasePath(path string) (string, error) {
	path = strings.Trim(strings.TrimSpace(path), "/")
	if strings.ContainsFunc(path, func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune(`?#%*:\"<>`, r) }) {
		return "", errors.New("a base path is plain segments, such as /registry")
	}
	return strings.TrimSuffix("/"+path, "/"), nil
}

// API answers the requests of one node.
type API struct {
	config  Config
	server  *server.Server
	echo    *echo.Echo
	lists   listing.Cache
	limiter *limiter
	origins *http.CrossOriginProtection

	closing  chan struct{}
	watchers atomic.Int64
}

// New returns the API of a node.
func New(s *server.Server, config Config) *API {
	a := &API{
		config: config, server: s, echo: echo.New(), limiter: newLimiter(config.Rates),
		origins: http.NewCrossOriginProtection(), closing: make(chan struct{}),
	}
	// Eureka's paths are taken apart by hand: ids hold slashes, and slashes come doubled.
	a.echo.Any("/*", func(c echo.Context) error {
		call := a.newCall(c)
		a.serve(&call, a.findEurekaRoute(&call))
		return nil
	})
	a.handleNodeRoutes()
	a.handleAdminRoutes()
	a.handleRegionRoutes()
	return a
}

// Route is one kind of request.
type Route struct {
	Operation string      // its name in metrics
	Role      access.Role // the least that may call it
	Handler   func(*Call) error

	priority   priority
	silentFail bool // errors have no body
}

// Handle adds a route, both below the base path and without it. The path is echo's: it may hold :name and a final *.
func (a *API) Handle(method, path string, route Route) {
	handler := func(c echo.Context) error {
		call := a.newCall(c)
		a.serve(&call, &route)
		return nil
	}
	methods := []string{method}
	if method == http.MethodGet {
		methods = append(methods, http.MethodHead)
	}
	a.echo.Match(methods, path, handler)
	if a.config.BasePath != "" {
		a.echo.Match(methods, a.config.BasePath+path, handler)
	}
}

func (a *API) serve(c *Call, route *Route) {
	var start time.Time
	if a.config.Observe != nil {
		start = time.Now()
	}
	if err := a.run(c, route); err != nil {
		a.fail(c, route, err)
	}
	if a.config.Observe != nil {
		a.config.Observe(route.Operation, c.status, time.Since(start))
	}
}

func (a *API) run(c *Call, route *Route) (err error) {
	if route.priority != unlimited {
		defer a.limiter.leave()
		if !a.limiter.enter(route.priority) {
			return errOverloaded
		}
	}
	if err := a.origins.Check(c.Request); err != nil {
		return Errorf(http.StatusForbidden, "a browser may not write from another origin")
	}
	if c.User, err = a.config.Guard.Admit(c.Request, route.Role, c.key.App); err != nil {
		return err
	}
	return route.Handler(c)
}

// Watchers returns how many watch streams are open.
func (a *API) Watchers() int { return int(a.watchers.Load()) }
